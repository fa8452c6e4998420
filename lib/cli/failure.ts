/** What the system's codes mean for a path. */
const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "part of that path is a file, not a folder",
  EISDIR: "it is a folder, not a file",
  EEXIST: "there is a file of that name already",
  EACCES: "you lack permission for it or its folder",
  EROFS: "it or its folder is read-only",
  ENOSPC: "the disk is full",
  ENAMETOOLONG: "the name is too long",
};

/** What a command says when it fails. The system's own errors about a path are put into words. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { code = "", path, message } = error as NodeJS.ErrnoException;
  return path && CAUSES[code] && message.startsWith(code) ? `Cannot use ${path}: ${CAUSES[code]}.` : message;
}
