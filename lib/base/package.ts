import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The package's folder, from lib/ and dist/ alike. The text of lib/ ships there beside the built code. */
export const PACKAGE_ROOT = fileURLToPath(new URL("../../", import.meta.url));

export const packagePath = (path: string): string => join(PACKAGE_ROOT, path);

/** The text of a file that ships in the package, with LF line ends however it was checked out. */
export const packageFile = (path: string): string => readFileSync(packagePath(path), "utf8").replaceAll("\r\n", "\n");

export const manifest = (): { version: string; description: string } => JSON.parse(packageFile("package.json"));
