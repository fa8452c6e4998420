import { existsSync, readFileSync, statSync } from "node:fs";
import type { Command } from "commander";
import { sha256 } from "../base/hash.js";
import { counted } from "../base/printing.js";
import { attempt } from "../base/values.js";
import { parseAiger, saveAiger } from "../tasks/circuit/aiger.js";
import { checkCircuit } from "../tasks/circuit/check.js";
import { type CircuitSearch, findCircuit } from "../tasks/circuit/find.js";
import { readTable } from "../tasks/circuit/table.js";
import { positiveNumber, wholeNumber } from "./arguments.js";
import { progressLines } from "./progress.js";

interface Flags {
  readonly table: string;
  readonly seconds: number;
  readonly seed: number;
  readonly workers?: number;
  readonly out?: string;
  readonly json?: boolean;
}

export function addCircuit(records: Command): void {
  records
    .command("circuit")
    .description("search on every core for the And-inverter graph of a truth table with the fewest gates")
    .requiredOption("--table <file>", "a truth table in the IWLS format")
    .option("--seconds <number>", "stop after this time", positiveNumber, 60)
    .option("--seed <number>", "the seed of the search", wholeNumber(-Infinity), 1)
    .option("--workers <number>", "threads (default: one for each core)", wholeNumber(1))
    .option("--out <file>", "write the circuit here, as AIGER; the same command then goes on from it")
    .option("--json", "print one JSON object")
    .action(async ({ out, json, ...options }: Flags) => {
      const report = progressLines();
      const checkpoint = checkpointOf(out, options);
      const held = checkpoint ? gatesIn(out!, options.table) : undefined;
      const isWorse = ({ gates }: CircuitSearch): boolean => held !== undefined && held < gates;
      const found = await findCircuit({
        ...options,
        checkpoint,
        onProgress(progress) {
          report(counted(progress.gates, "gate"), progress);
          if (checkpoint && !isWorse(progress)) saveAiger(progress.circuit, out!);
        },
      });
      const better = isWorse(found) ? held : undefined;
      if (out && better === undefined) saveAiger(found.circuit, out);
      const place =
        better === undefined
          ? `The circuit is in ${out}.`
          : `${out} holds one of ${counted(better, "gate")}, and stays as it is.`;
      const { gates, depth, attempts, seconds, cpuSeconds } = found;
      const lines = [
        `${counted(gates, "AND gate")} in ${counted(depth, "level")}, checked on every row.`,
        `That is after ${counted(attempts, "attempt")}, ${seconds.toFixed(1)} s by the clock and ${cpuSeconds.toFixed(1)} s of CPU time.`,
        out ? `${place} The same command goes on from here.` : "Add --out <file.aig> to keep it.",
      ];
      console.log(json ? JSON.stringify({ ...found, better }) : lines.join("\n"));
    });
}

/** The gates of the file's circuit, if it has one that computes the table. */
function gatesIn(path: string, table: string): number | undefined {
  return attempt(() => checkCircuit(readTable(table), parseAiger(readFileSync(path))).gates.length);
}

/** The file beside `out` from which the search goes on. A pipe or a device has none. */
function checkpointOf(out: string | undefined, { table, seed }: Pick<Flags, "table" | "seed">): string | undefined {
  if (out === undefined) return undefined;
  const old = out === "" ? undefined : statSync(out, { throwIfNoEntry: false });
  if (out === "" || old?.isDirectory()) throw new Error("--out must name a file, such as circuit.aig.");
  const source = existsSync(table) ? statSync(table) : undefined;
  if (old && old.ino === source?.ino && old.dev === source.dev) throw new Error("--out would overwrite the table.");
  const search = sha256(`${seed} ${readTable(table).lines}`).slice(0, 8);
  return !old || old.isFile() ? `${out}.${search}.checkpoint` : undefined;
}
