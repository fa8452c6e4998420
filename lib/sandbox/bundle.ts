import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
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

/** The worker's whole program as that first message. */
export function workerProgram(): Uint8Array {
  return (cached ??= frame(Buffer.from(`${link("main")}.serve(${JSON.stringify(link("realm"))})`)));
}

/** A module of lib/sandbox/ and what it imports, as one expression. The build makes these: see scripts/bundle.js. */
export function link(name: "main" | "realm" | "strip" | "watcher" | "disarm"): string {
  const code = readFileSync(packagePath(`dist/sandbox/bundles/${name}.cjs`), "utf8");
  return `((module) => {"use strict";\n${code}\nreturn module.exports; })({})`;
}

let stripper: { strip(file: string): string } | undefined;

/** A TypeScript module as the body of a function of `exports` and `require`, by the code that a worker uses. */
export function stripTypes(file: string): string {
  stripper ??= compileFunction(`return ${link("strip")}`, ["require"])(createRequire(import.meta.url));
  return stripper!.strip(file);
}

export function sourcePath(name: string): string {
  return packagePath(`lib/sandbox/${name}`);
}
