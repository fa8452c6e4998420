import { existsSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../../../base/files.js";
import { readConstruction } from "../verify/file.js";
import { CATALOGUE, type Published } from "./catalogue.js";

/** Where `evosage datasets` keeps what it has fetched. */
export function dataFolder(): string {
  return process.env.EVOSAGE_DATA || cacheFolder("constructions");
}

export const pathOf = ({ name }: Pick<Published, "name">, dir: string): string => join(dir, `${name}.json`);

/** The entries with this name, or else those whose names begin with it as a word: `circles`, `matmul_4x4x4`. */
export function entriesNamed(name: string, catalogue = CATALOGUE): Published[] {
  const wanted = String(name)
    .toLowerCase()
    .replaceAll("-", "_")
    .replace(/\.json$/, "");
  const exact = catalogue.filter((entry) => entry.name === wanted);
  const found = exact.length > 0 ? exact : catalogue.filter((entry) => entry.name.startsWith(`${wanted}_`));
  if (found.length > 0) return found;
  throw new Error(`There is no published construction ${JSON.stringify(name)}. "evosage datasets" lists them.`);
}

/**
 * A published construction that `evosage datasets` has fetched, such as `matmul_4x4x4_rank48`, or null if it has not.
 * It never downloads. `dir` is by default EVOSAGE_DATA, or else ~/.cache/evosage/constructions.
 */
export function published<T = Record<string, unknown>>(
  name: string,
  { dir = dataFolder() }: { dir?: string } = {},
): T | null {
  const entries = entriesNamed(name);
  if (entries.length > 1) throw new Error(`published: name one of ${entries.map((entry) => entry.name).join(", ")}.`);
  const path = pathOf(entries[0], dir);
  return existsSync(path) ? (readConstruction(path) as T) : null;
}
