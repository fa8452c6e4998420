import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import { packagePath } from "../base/package.js";
import { frame } from "./protocol.js";

/** Given to `node -e`: runs the first message on standard input. So a worker needs leave to read no file at all. */
export const BOOTSTRAP = `
const read = (length) => {
  const data = Buffer.alloc(length);
  for (let at = 0; at < length; ) at += require("fs").readSync(0, data, at, length - at) || process.exit(1);
  return data;
};
require("vm").runInThisContext(read(read(4).readUInt32LE()).toString(), "worker");`;

let cached: Uint8Array | undefined;

/** The worker's whole program as that first message, built from the TypeScript text that ships in lib/. */
export function workerProgram(): Uint8Array {
  return (cached ??= frame(Buffer.from(`${link("typescript/child/main.ts")}.serve(${JSON.stringify(link("typescript/child/realm.ts"))})`)));
}

/** A module of lib/sandbox/ and what it imports, as one expression. */
export function link(name: string): string {
  return bundle(sourcePath(name));
}

let stripper: { strip(file: string): string } | undefined;

/** A TypeScript module as the body of a function of `exports` and `require`, by the code that a worker uses. */
export function stripTypes(file: string): string {
  stripper ??= compileFunction(`return ${link("typescript/child/strip.ts")}`, ["require"])(createRequire(import.meta.url));
  return stripper!.strip(file);
}

export function sourcePath(name: string): string {
  return packagePath(`lib/sandbox/${name}`);
}

/** One expression whose value is the exports of `entry`. Only `node:` modules are left to the `require` around it. */
function bundle(entry: string): string {
  const { transform } = createRequire(import.meta.url)("sucrase") as typeof import("sucrase");
  const paths = [entry];
  const modules: string[] = [];
  for (const path of paths) {
    let code = readFileSync(path, "utf8");
    if (path.endsWith(".ts")) {
      code = transform(code, { transforms: ["typescript", "imports"], disableESTransforms: true }).code;
    }
    const linked = code.replace(/\brequire\((["'])([\w@./-]+)\1\)/g, (call, _quote, name: string) => {
      const target = resolve(name, path);
      if (!target) return call;
      if (!paths.includes(target)) paths.push(target);
      return `__load(${paths.indexOf(target)})`;
    });
    modules.push(`function (module, exports) {${linked}\n}`);
  }
  return `(() => {
    "use strict";
    const modules = [${modules.join(",\n")}], loaded = [];
    function __load(id) {
      if (!loaded[id]) {
        const module = (loaded[id] = { exports: {} });
        modules[id].call(module.exports, module, module.exports);
      }
      return loaded[id].exports;
    }
    return __load(0);
  })()`;
}

function resolve(name: string, from: string): string | undefined {
  if (from.endsWith(".ts") && name.startsWith(".")) return join(dirname(from), name.replace(/\.js$/, ".ts"));
  try {
    const path = createRequire(from).resolve(name);
    return path.endsWith("js") ? path : undefined;
  } catch {
    // It only looked like an import: sucrase's source holds the text of code that it writes.
    return undefined;
  }
}
