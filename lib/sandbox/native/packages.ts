import { readdirSync, statSync } from "node:fs";
import type { Runtime } from "./runtimes.js";

const INSTALLERS = /^(pip|setuptools|wheel)$/i;

/** The distributions that a Python can import, each as a name and a version. */
export function packagesOf({ importPath = [] }: Runtime): string[] {
  const folders = importPath.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const found = folders
    .flatMap((folder) => readdirSync(folder))
    .map((name) => /^([\w.]+)-(\d[^-]*)(?:-.*)?\.(?:dist|egg)-info$/.exec(name))
    .flatMap((match) => (match && !INSTALLERS.test(match[1]) ? `${match[1]} ${match[2]}` : []));
  return [...new Set(found)].sort();
}
