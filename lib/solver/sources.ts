import { packageFile } from "../base/package.js";

/** The text of a file in lib/solver, which ships beside the built code. */
export function readSource(path: string): string {
  return packageFile(`lib/solver/${path}`);
}

let assembled: Promise<Uint8Array<ArrayBuffer>> | undefined;

/** kernel.wat as a WebAssembly binary, assembled on first use. */
export function kernelBinary(): Promise<Uint8Array<ArrayBuffer>> {
  return (assembled ??= import("watr").then(({ compile }) => new Uint8Array(compile(readSource("kernel.wat")))));
}
