import { rmSync, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Command } from "commander";
import { writeWhole } from "../base/files.js";
import { counted } from "../base/printing.js";
import { readTextFile } from "../base/text-file.js";
import { attempt } from "../base/values.js";
import { findRecord, type RecordSearch } from "../tasks/gallery/records/find.js";
import { costOf, type Recipe, RECIPES, recipeName } from "../tasks/gallery/records/recipes.js";
import { type RecordRow, records } from "../tasks/gallery/records/shipped.js";
import { verify } from "../tasks/gallery/verify/verify.js";
import { positiveNumber, wholeNumber } from "./arguments.js";
import { addCircuit } from "./circuit.js";
import { progressLines } from "./progress.js";

interface Flags {
  readonly seed?: number;
  readonly seconds?: number;
  readonly workers?: number;
  readonly out?: string;
  readonly json?: boolean;
}

export function addRecords(program: Command): void {
  // The options belong to the subcommands, since a parent would take those of the same name from them.
  const command = program
    .command("records")
    .description("list AlphaEvolve's records beside ours, or search for one from nothing");
  addCircuit(command);
  command
    .command("find", { isDefault: true })
    .description("search for the named record on every core, or with no name print the table; find may be left out")
    .argument("[name]", Object.keys(RECIPES).join(", "))
    .option("--seed <number>", "it fixes the result, whatever the number of cores (default: 1)", wholeNumber(-Infinity))
    .option("--seconds <number>", "stop after this time (default: at the record)", positiveNumber)
    .option("--workers <number>", "threads (default: one for each core)", wholeNumber(1))
    .option("--out <file>", "write the best construction here; the same command then goes on after an interrupt")
    .option("--json", "print one JSON object")
    .action(async (name: string | undefined, { json, ...flags }: Flags) => {
      if (name !== undefined) {
        const found = await search(recipeName(name), flags);
        return console.log(json ? JSON.stringify(found) : describe(found, flags));
      }
      const [stray] = Object.keys(flags);
      if (stray) throw new Error(`--${stray} needs the name of a record: ${Object.keys(RECIPES).join(", ")}.`);
      const rows = records();
      console.log(
        json ? JSON.stringify({ records: rows.map((row) => ({ ...row, construction: undefined })) }) : table(rows),
      );
    });
}

/** Searches, and keeps `out` up to date. The result's `better` is the value of what was left in that file instead. */
async function search(name: string, { out, seed = 1, ...limits }: Flags): Promise<RecordSearch & { better?: number }> {
  const old = out ? statSync(out, { throwIfNoEntry: false }) : undefined;
  if (out === "" || old?.isDirectory()) throw new Error(`--out must name a file${out && `, and ${out} is a folder`}.`);
  const isFile = !old || old.isFile();
  const checkpoint = out && isFile ? `${out}.${name}.${seed}.checkpoint` : undefined;
  const recipe = RECIPES[name];
  const held = old?.isFile() ? valueIn(out!, recipe) : undefined;
  const isWorse = ({ value, reached }: RecordSearch): boolean =>
    !reached && held !== undefined && costOf(recipe, held) < costOf(recipe, value!);
  const save = (found: RecordSearch | undefined): void => {
    if (!out || !found?.construction || isWorse(found)) return;
    writeWhole(out, `${JSON.stringify({ version: 1, ...found.construction })}\n`);
  };
  const report = progressLines();
  let latest: RecordSearch | undefined;
  const onProgress = (progress: RecordSearch): void => {
    if (isFile && progress.value !== latest?.value) save(progress);
    latest = progress;
    report(`${digits(progress.value)}, and AlphaEvolve has ${digits(progress.alphaEvolve)}`, progress);
  };
  try {
    latest = await findRecord(name, { ...limits, seed, checkpoint, onProgress });
  } finally {
    save(latest);
  }
  if (latest.value === null) throw new Error(`No attempt ended within ${limits.seconds} s. Give it more --seconds.`);
  if (checkpoint && latest.reached) rmSync(checkpoint, { force: true });
  return isWorse(latest) ? { ...latest, better: held } : latest;
}

/** The value of the file's construction, if it has a valid one for the recipe's problem and size. */
function valueIn(path: string, { problem, best }: Recipe): number | undefined {
  const checked = attempt(() => verify(problem, JSON.parse(readTextFile(path, 1))));
  return checked?.exact && isDeepStrictEqual(checked.best, best) ? checked.value! : undefined;
}

const digits = (value: number | null): string => (value === null ? "nothing" : `${Number(value.toPrecision(8))}`);

function describe({ better, ...found }: RecordSearch & { better?: number }, { out }: Flags): string {
  const { name, value, alphaEvolve, reached, attempts, work, unit, seconds, cpuSeconds } = found;
  const place =
    better === undefined ? `It is in ${out}.` : `${out} holds ${better}, which is better, and stays as it is.`;
  const lines = [
    `${name}: ${value}, verified exactly. That ${reached ? "reaches" : "falls short of"} AlphaEvolve's ${alphaEvolve}.`,
    `It took ${counted(attempts, "attempt")}, ${work.toLocaleString("en-US")} ${unit}, ` +
      `${seconds.toFixed(1)} s by the clock and ${cpuSeconds.toFixed(1)} s of CPU time.`,
    out ? `${place}${reached ? "" : " The same command goes on from here."}` : "Add --out <file> to keep it.",
  ];
  return lines.join("\n");
}

function table(rows: readonly RecordRow[]): string {
  const cells = [
    ["Problem", "Better", "AlphaEvolve", "Best known", "Ours", "Result", "Seeds", "Cost"],
    ...rows.map(({ name, direction, alphaEvolve, best, ours, result, reached, trials, cpuSeconds }) => [
      name,
      direction === "max" ? "higher" : "lower",
      ...[alphaEvolve, best.value, ours].map(digits),
      result,
      `${reached} of ${trials.length}`,
      `${cpuSeconds.toFixed(1)} s`,
    ]),
  ];
  const widths = cells[0].map((_, k) => Math.max(...cells.map((row) => row[k].length)));
  return [
    ...cells.map((row) =>
      row
        .map((cell, k) => cell.padEnd(widths[k]))
        .join("  ")
        .trimEnd(),
    ),
    "",
    "Ours ship with evosage, and have just been verified exactly. Seeds counts our searches that reached AlphaEvolve's",
    "value, and the cost is the median CPU time of all. To search from nothing: evosage records <problem> --out <file>",
  ].join("\n");
}
