// The inputs that fuzzing has found for a target. The program under test can write there, so only sandboxes read them.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { writeTree } from "../skills/file-set.js";
import type { Target } from "./native.js";
import type { Bench } from "./toolkit.js";

const [MAX_SEEDS, MAX_SEEDS_MB] = [5000, 64];

export const corpusShape = { corpus: z.array(z.string()).max(500).default([]).describe("Files or folders of input") };

/** A target is known by its sources or its program, whatever the flags and the build. */
export function keptCorpus({ sources, program }: Target, { files, stateDir }: Bench): string {
  const paths = (sources ?? [program ?? "."]).map((path) => files.show(files.resolve(path))).sort();
  const folder = join(stateDir, "corpus-1", sha256(JSON.stringify(paths)).slice(0, 16));
  mkdirSync(folder, { recursive: true });
  return folder;
}

export const sizeOf = (folder: string): number => readdirSync(folder).length;

/** Copies the given inputs into a folder of the scratch, each named by its SHA-1 as libFuzzer names them. */
export function gatherSeeds(paths: readonly string[], { files, scratch }: Bench): string {
  const seeds = new Map<string, Buffer>();
  let bytes = 0;
  for (const entry of paths.flatMap((path) => [...files.walk(path)])) {
    if (entry.kind !== "file") continue;
    const content = files.read(entry.path);
    seeds.set(createHash("sha1").update(content).digest("hex"), content);
    if (seeds.size > MAX_SEEDS || (bytes += content.length) > MAX_SEEDS_MB * 2 ** 20) {
      throw new Error(`The corpus has over ${MAX_SEEDS} files or ${MAX_SEEDS_MB} MB. Give a part of it.`);
    }
  }
  writeTree(join(scratch, "seeds"), seeds);
  return join(scratch, "seeds");
}

const ADD = `to=$1; shift
for folder; do for file in "$folder"/*; do
  [ -f "$file" ] && cp "$file" "$to/$(sha1sum <"$file" | cut -c-40)"
done; done; :`;

/** Copies the inputs of some folders into another. */
export async function addInputs(to: string, from: readonly string[], kept: string, bench: Bench): Promise<void> {
  await bench.run(["/bin/sh", "-c", ADD, "add", to, ...from], { mounts: [{ path: kept, write: true }] });
}
