import { lstatSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import type ignore from "ignore";
import { isWithin } from "../../base/files.js";
import { ancestorsOf, textOf } from "../../sandbox/personal/git.js";
import { attempt } from "../../base/values.js";
import { askGit, gitSettingsAt, repositoryOf } from "./repository.js";

/** Whether git would ignore a path of a workspace, which need not exist. */
export type Ignored = (path: string, isFolder: boolean) => boolean;

/** Follows gitignore(5), with or without a repository. What git tracks is never ignored, nor is a folder that holds it. */
export function ignoredIn(workspace: string): Ignored {
  const make = createRequire(import.meta.url)("ignore") as typeof ignore;
  const repository = repositoryOf(workspace);
  const top = repository?.top ?? workspace;
  const files = repository ? askGit(workspace, ["ls-files", "-z"]).map((path) => join(workspace, path)) : [];
  const tracked = new Set(files.flatMap((path) => [path, ...ancestorsOf(path)]));
  const personal = repository
    ? [gitSettingsAt(workspace).ignored, textOf(join(repository.common, "info/exclude"))]
    : [];
  const lists = new Map<string, ignore.Ignore>();
  /** All the rules that hold in a folder, as if written at the top. */
  const rulesAt = (folder: string): ignore.Ignore => {
    if (!lists.has(folder)) {
      const [file, [parent]] = [join(folder, ".gitignore"), ancestorsOf(folder)];
      const own = attempt(() => lstatSync(file).isFile()) ? anchored(textOf(file), relative(top, folder)) : [];
      const fresh = (): ignore.Ignore => make({ ignorecase: false, allowRelativePaths: true });
      const outer = folder === top ? fresh().add(personal.flatMap((text) => anchored(text, ""))) : rulesAt(parent);
      lists.set(folder, own.length > 0 ? fresh().add(outer).add(own) : outer);
    }
    return lists.get(folder)!;
  };
  return (path, isFolder) => {
    const place = join(workspace, path);
    if (tracked.has(place) || !isWithin(workspace, place)) return false;
    return rulesAt(ancestorsOf(place)[0]).ignores(relative(top, place) + (isFolder ? "/" : ""));
  };
}

/** The patterns of a folder's list, as they would be written at the top. */
function anchored(text: string, folder: string): string[] {
  const patterns = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  const prefix = `/${folder.replace(/[\\*?[]/g, "\\$&")}/`;
  return patterns
    .filter((line) => line.trim() && !line.startsWith("#"))
    .map((line) => {
      const [, not, pattern] = /^(!?)(.*)$/s.exec(line)!;
      const isAnchored = pattern.trimEnd().slice(0, -1).includes("/");
      return folder ? `${not}${prefix}${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}` : line;
    });
}
