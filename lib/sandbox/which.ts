import { delimiter, isAbsolute } from "node:path";
import find from "which";

/** The program `name` on a search path. A relative folder is skipped, since it could be one that an agent writes to. */
export function which(name: string, path: string = process.env.PATH ?? ""): string | undefined {
  return (
    find.sync(name, { path: path.split(delimiter).filter(isAbsolute).join(delimiter) || "/bin", nothrow: true }) ??
    undefined
  );
}
