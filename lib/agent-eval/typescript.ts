import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { link } from "../sandbox/bundle.js";

const RUNNER = String.raw`
const Module = require("node:module"), fs = require("node:fs"), path = require("node:path");
require.extensions[".ts"] = (module, file) => module._compile(strip(fs.readFileSync(file, "utf8")), file);
const find = Module._resolveFilename;
Module._resolveFilename = function (name, parent, ...rest) {
  const typed = name.startsWith(".") && path.resolve(parent.path, name.replace(/\.js$/, ".ts"));
  return find.call(this, typed && fs.existsSync(typed) ? typed : name, parent, ...rest);
};
process.argv.splice(1, 1);
require(path.resolve(process.argv[1]));
`;

let program: string | undefined;

/** Writes the command `ts`, which runs a TypeScript file, into a folder. Node 20 cannot do that by itself. */
export function installTs(folder: string): void {
  program ??= `#!/usr/bin/env node\nconst { strip } = ${link("strip")};\n${RUNNER}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "ts"), program, { mode: 0o755 });
}
