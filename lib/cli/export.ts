import { once } from "node:events";
import { type Command, Option } from "commander";
import { openRun } from "../index.js";
import { toCsv, toLatex } from "../views/shared/export.js";

const TABLES = { csv: toCsv, latex: toLatex };

export function addExport(program: Command): void {
  const format = new Option("--format <name>", "whole candidates as JSON Lines, or a table without their code");
  program
    .command("export")
    .description("print every candidate of a run, in order")
    .argument("<dir>", "the run's folder")
    .addOption(format.choices(["jsonl", ...Object.keys(TABLES)]).default("jsonl"))
    .option("--json", "the same as --format jsonl")
    .action(async (dir: string, { format, json }: { format: "jsonl" | keyof typeof TABLES; json?: boolean }) => {
      if (json && format !== "jsonl") throw new Error(`Give either --json or --format ${format}, not both.`);
      const run = await openRun(dir);
      if (format !== "jsonl") await print(TABLES[format](run.table()));
      else for (const candidate of run.iterate()) await print(`${JSON.stringify(candidate)}\n`);
      await run.close();
    });
}

async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}
