import { once } from "node:events";
import type { Command } from "commander";
import { openRun } from "../index.js";

export function addExport(program: Command): void {
  program
    .command("export")
    .description("print every candidate of a run as JSON Lines, in order")
    .argument("<dir>", "the run's folder")
    .option("--json", "accepted for symmetry: the output is always JSON Lines")
    .action(async (dir: string) => {
      const run = await openRun(dir);
      for (const candidate of run.iterate()) {
        if (!process.stdout.write(`${JSON.stringify(candidate)}\n`)) await once(process.stdout, "drain");
      }
      await run.close();
    });
}
