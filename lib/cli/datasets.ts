import { existsSync, statSync } from "node:fs";
import { type Command, Option } from "commander";
import { CATALOGUE, LICENCES, type Published } from "../tasks/gallery/published/catalogue.js";
import { addressOf, GITHUB, obtain, type Supply } from "../tasks/gallery/published/obtain.js";
import { dataFolder, entriesNamed, pathOf } from "../tasks/gallery/published/published.js";

interface Flags {
  readonly fetch?: boolean;
  readonly from?: string;
  readonly dir?: string;
  readonly json?: boolean;
}

export function addDatasets(program: Command): void {
  program
    .command("datasets")
    .description("list the published constructions, or get them; nothing is downloaded without --fetch or an address")
    .argument("[names...]", "such as binpack_or3, or circles for all of that kind (default: all)")
    .addOption(new Option("--fetch", "download them from their pinned sources on GitHub").conflicts("from"))
    .option("--from <folder or address>", "take them from a local copy, or from a mirror of GitHub's raw files")
    .option("--dir <folder>", "where they are kept (default: EVOSAGE_DATA, or ~/.cache/evosage/constructions)")
    .option("--json", "print one JSON object")
    .action(async (names: string[], { fetch, from, dir = dataFolder(), json }: Flags) => {
      const entries = names.length > 0 ? [...new Set(names.flatMap((name) => entriesNamed(name)))] : CATALOGUE;
      const source = fetch ? GITHUB : from;
      const results = source === undefined ? [] : await obtain(entries, supplyOf(source), dir);
      const datasets = entries.map((entry, i) => ({
        ...describe(entry, dir),
        // Instances have no value of their own.
        value: entry.problem === "binpack" ? undefined : results[i]?.verification?.value,
        error: results[i]?.error,
      }));
      process.stdout.write(`${json ? JSON.stringify({ dir, datasets }) : listing(datasets, dir)}\n`);
      const failed = results.filter(({ error }) => error);
      if (failed.length === 0) return;
      const causes = [...new Set(failed.map(({ error }) => error))].join("\n");
      throw new Error(`${failed.length} of ${entries.length} could not be had.\n${causes}`);
    });
}

function supplyOf(source: string): Supply {
  if (/^https?:\/\//i.test(source)) return { server: source };
  if (statSync(source, { throwIfNoEntry: false })?.isDirectory()) return { folder: source };
  throw new Error(`There is no folder ${source}.`);
}

function describe({ name, problem, origin }: Published, dir: string) {
  const path = existsSync(pathOf({ name }, dir)) ? pathOf({ name }, dir) : null;
  return {
    name,
    problem,
    path,
    source: addressOf(origin),
    sha256: origin.sha256,
    credit: origin.credit,
    licences: LICENCES,
  };
}

type Row = ReturnType<typeof describe> & { readonly value?: number | null; readonly error?: string };

function listing(rows: readonly Row[], dir: string): string {
  const state = ({ error, value, path }: Row): string =>
    error ? "failed" : value !== undefined ? `verified: ${value}` : path ? "here" : "not fetched";
  const groups = [...new Set(rows.map(({ source }) => source))].map((address) => {
    const group = rows.filter(({ source }) => source === address);
    return [group[0].credit, address, ...group.map((row) => `  ${row.name.padEnd(26)}${state(row)}`)].join("\n");
  });
  const hint = rows.some(({ path, error }) => !path && !error) ? " Add --fetch to download them." : "";
  return [...groups, `Licences: ${LICENCES}.\nThey are kept in ${dir}.${hint}`].join("\n\n");
}
