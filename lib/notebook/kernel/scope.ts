// What the compiler lets a cell see.
import { delimiter } from "node:path";
import { ts } from "./tslab.js";

/** Call it before a converter is made. */
export function setScope(): void {
  const { sys } = ts;
  const { getDirectories } = sys;
  // Every package of types would be global, so that `run` and `it` would be a test runner's. Imports still find them.
  sys.getDirectories = (path) => getDirectories(path).filter((name) => !path.endsWith("/@types") || name === "node");

  // Watching every folder of node_modules would slow the kernel's start. converter.ts finds new packages instead.
  const unwatched = { close() {} };
  const { watchFile } = sys;
  sys.watchDirectory = () => unwatched;
  sys.watchFile = (path, ...rest) => (path.includes("/node_modules/") ? unwatched : watchFile!(path, ...rest));

  // A registered kernel names its own packages in NODE_PATH, for notebooks outside any project. The compiler does not
  // read that, so they are shown to it in the last place where it looks.
  const packages = process.env.NODE_PATH?.split(delimiter)[0];
  if (!packages) return;
  for (const name of ["fileExists", "directoryExists", "readFile", "realpath", "getDirectories"] as const) {
    const original = sys[name] as (path: string, ...rest: unknown[]) => never;
    sys[name] = (path: string, ...rest: unknown[]) =>
      original(
        path.replace(/^\/node_modules(?=\/|$)/, () => packages),
        ...rest,
      );
  }
}
