import { once } from "node:events";
import { type Command, Option } from "commander";
import { openRun, type RunReader } from "../index.js";
import { toCsv, toLatex } from "../views/shared/export.js";

const TABLES = { csv: toCsv, latex: toLatex };

interface Flags {
  readonly format: "jsonl" | keyof typeof TABLES;
  readonly json?: boolean;
  readonly patch?: string | true;
}

export function addExport(program: Command): void {
  const format = new Option("--format <name>", "whole candidates as JSON Lines, or a table without their code");
  program
    .command("export")
    .description("print every candidate of a run in order, or the best as a patch")
    .argument("<dir>", "the run's folder")
    .addOption(format.choices(["jsonl", ...Object.keys(TABLES)]).default("jsonl"))
    .option("--json", "the same as --format jsonl")
    .addOption(new Option("--patch [id]", "the best change, or this one, for git apply").conflicts(["format", "json"]))
    .action(async (dir: string, { format, json, patch }: Flags) => {
      if (json && format !== "jsonl") throw new Error(`Give either --json or --format ${format}, not both.`);
      const run = await openRun(dir);
      if (patch) await print(patchIn(run, patch === true ? run.best().id : patch));
      else if (format !== "jsonl") await print(TABLES[format](run.table()));
      else for (const candidate of run.iterate()) await print(`${JSON.stringify(candidate)}\n`);
      await run.close();
    });
}

function patchIn(run: RunReader, id: string): string {
  const patch = run.patch(id);
  if (!patch) throw new Error(`Candidate ${id} is the initial program, so there is no patch.`);
  return patch;
}

async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}
