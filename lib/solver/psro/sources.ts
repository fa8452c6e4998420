import { readSource } from "../sources.js";

const HARNESS = [
  "harness",
  "halved-oracle",
  "loop",
  "meta-game",
  "population",
  "sequence-oracle",
  "tensor-oracle",
  "tensor",
  "vectors",
];

/** The library's own PSRO loop, as text for the sandbox. */
export function psroHarness(): { entry: string; files: Record<string, string> } {
  const paths = [...HARNESS.map((name) => `psro/${name}.ts`), "tree/tuples.ts"];
  return { entry: paths[0], files: Object.fromEntries(paths.map((path) => [path, readSource(path)])) };
}

let assembled: Promise<Uint8Array<ArrayBuffer>> | undefined;

/** combine.wat as a WebAssembly binary, assembled on first use. */
export function combineBinary(): Promise<Uint8Array<ArrayBuffer>> {
  return (assembled ??= import("watr").then(({ compile }) => new Uint8Array(compile(readSource("psro/combine.wat")))));
}
