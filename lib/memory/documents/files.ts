import { readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative, sep } from "node:path";
import type { Ignore } from "ignore";
import { isSecretFile } from "../../base/secrets.js";
import { decodeLoosely } from "../../base/text-file.js";

const [MAX_FILES, MAX_DEPTH] = [100_000, 100];

/** The files below a folder, in order. Hidden and secret ones, links, node_modules and what a .gitignore there names are left out. */
export function filesIn(root: string): string[] {
  const ignore: () => Ignore = createRequire(import.meta.url)("ignore");
  const files: string[] = [];
  const visit = (folder: string, above: readonly { folder: string; rules: Ignore }[], depth: number): void => {
    if (depth > MAX_DEPTH) throw new Error(`${root} is over the limit of ${MAX_DEPTH} levels of folders.`);
    const own = join(folder, ".gitignore");
    const lists = statSync(own, { throwIfNoEntry: false })?.isFile()
      ? [{ folder, rules: ignore().add(decodeLoosely(readFileSync(own))) }, ...above]
      : above;
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const [path, end] = [join(folder, entry.name), entry.isDirectory() ? "/" : ""];
      // The nearest list that speaks of a path decides.
      const verdicts = lists.map((list) => list.rules.test(relative(list.folder, path).replaceAll(sep, "/") + end));
      if (verdicts.find(({ ignored, unignored }) => ignored || unignored)?.ignored) continue;
      if (entry.isDirectory()) visit(path, lists, depth + 1);
      else if (entry.isFile() && !isSecretFile(path) && files.push(path) > MAX_FILES) {
        throw new Error(`${root} is over the limit of ${MAX_FILES} files. Give a smaller folder.`);
      }
    }
  };
  visit(root, [], 0);
  return files;
}
