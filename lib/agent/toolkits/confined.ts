import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isWithin } from "../../base/files.js";
import { isSecretFile } from "../../base/secrets.js";
import { isGitProtected } from "../../sandbox/personal/git.js";
import { isLiveDatabase } from "../permissions/rights.js";
import { mountOf } from "../../sandbox/profile.js";
import { type Access, granted } from "../permissions/access.js";
import { attempt } from "../../base/values.js";

const { O_RDONLY, O_WRONLY, O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
const BY_DESCRIPTOR = existsSync("/proc/self/fd");
const MAX_FILE_MB = 16;

/** The folders that nobody means to list or search, unless they name one. */
const SKIPPED = /^(\.git|\.hg|\.evosage|node_modules|__pycache__|\.venv.*|\.ipynb_checkpoints)$/;

export interface Entry {
  /** Real. */
  readonly path: string;
  readonly kind: "file" | "folder" | "link" | "other";
}

/** The files that an agent may use: its workspace and mounts, and nothing that `..` or a link leads to beyond them. */
export class Confined {
  constructor(private readonly access: Access) {}

  /** The real path of a file, which need not exist. */
  resolve(path: string, use: "read" | "write" = "read"): string {
    if (path.includes("\0")) throw new Error("A path cannot hold a null character.");
    const real = realOf(resolve(this.access.workspace!, path));
    const mount = mountOf(granted(this.access), real);
    if (!mount) throw new Error(`${path} is outside the workspace and the mounts.`);
    if (use === "write" && !mount.write) throw new Error(`${path} is read-only for you.`);
    if (use === "write" && isGitProtected(this.writable(), real))
      throw new Error(`${path} belongs to git, or git would run it outside the sandbox, so agents cannot change it.`);
    return real;
  }

  /** A real path as the agent would write it. */
  show(real: string): string {
    return isWithin(this.access.workspace!, real) ? relative(this.access.workspace!, real) || "." : real;
  }

  read(path: string): Buffer {
    return this.withFile(path, "read", (file) => {
      if (fstatSync(file).size <= MAX_FILE_MB * 2 ** 20) return readFileSync(file);
      throw new Error(`${path} is over ${MAX_FILE_MB} MB. Read a part of it with the shell.`);
    });
  }

  /** Makes the folders on the way. */
  write(path: string, content: string | Buffer): void {
    this.withFile(path, "write", (file) => {
      ftruncateSync(file);
      writeFileSync(file, content);
    });
  }

  /** A file itself, or what is in a folder, depth first by name. Links are listed and not followed. */
  *walk(path: string, depth = Infinity): Generator<Entry> {
    const real = this.resolve(path);
    const stats = lstatSync(real, { throwIfNoEntry: false });
    if (!stats) throw new Error(`There is no ${path}.`);
    if (!stats.isDirectory()) return yield { path: real, kind: stats.isFile() ? "file" : "other" };
    const entries = this.inFolder(real, false, (folder) => readdirSync(folder, { withFileTypes: true }));
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const kind = entry.isFile() ? "file" : entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "other";
      yield { path: join(real, entry.name), kind };
      if (kind === "folder" && depth > 1 && !SKIPPED.test(entry.name))
        yield* this.walk(join(real, entry.name), depth - 1);
    }
  }

  private writable(): string[] {
    return granted(this.access).flatMap(({ path, write }) => (write ? [path] : []));
  }

  private withFile<T>(path: string, use: "read" | "write", work: (file: number) => T): T {
    const real = this.resolve(path, use);
    if (isLiveDatabase(real)) throw new Error(`${path} is part of a database that is in use.`);
    if ([path, real].some(isSecretFile) && lstatSync(real, { throwIfNoEntry: false })?.isFile())
      throw new Error(`${path} holds secrets, so agents can neither read nor change it.`);
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    const flags = (use === "write" ? O_WRONLY | O_CREAT : O_RDONLY) | O_NOFOLLOW | O_NONBLOCK;
    let file: number;
    try {
      file = granted(this.access).some((mount) => mount.path === real)
        ? openSync(real, flags)
        : this.inFolder(dirname(real), use === "write", (folder) => openSync(join(folder, basename(real)), flags));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const reason = code === "EISDIR" ? `${path} is a folder.` : `${path} cannot be opened (${code}).`;
      throw new Error(code === "ENOENT" ? `There is no file ${path}.` : reason, { cause: error });
    }
    try {
      const stats = fstatSync(file);
      if (!stats.isFile()) throw new Error(`${path} is ${stats.isDirectory() ? "a folder" : "not a plain file"}.`);
      return work(file);
    } finally {
      closeSync(file);
    }
  }

  /**
   * Goes down from the mount one open folder at a time, through no link. A background job that swaps a folder for a
   * link after the path was checked then causes an error, not an escape.
   */
  private inFolder<T>(real: string, create: boolean, work: (folder: string) => T): T {
    let folder = mountOf(granted(this.access), real)!.path;
    const open: number[] = [];
    try {
      for (const name of relative(folder, real).split(sep).filter(Boolean)) {
        const next = join(folder, name);
        if (create && !lstatSync(next, { throwIfNoEntry: false })) mkdirSync(next);
        open.push(openSync(next, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
        folder = BY_DESCRIPTOR ? `/proc/self/fd/${open.at(-1)}` : next;
      }
      return work(folder);
    } finally {
      open.forEach((descriptor) => closeSync(descriptor));
    }
  }
}

/** Like `realpath`, but the end of the path, or of a link, may be missing. */
function realOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (links > 40) throw new Error("The path leads through too many links.");
    const last = join(realOf(dirname(path), links), basename(path));
    const target = attempt(() => readlinkSync(last));
    return target === undefined
      ? last
      : realOf(isAbsolute(target) ? target : resolve(dirname(last), target), links + 1);
  }
}
