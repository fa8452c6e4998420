import type { Command } from "commander";
import { openRun, report } from "../index.js";

export function addReport(program: Command): void {
  program
    .command("report")
    .description("write a run as one self-contained HTML page")
    .argument("<dir>", "the run's folder")
    .requiredOption("--out <file>", "the page to write, ending in .html")
    .option("--title <text>", "the page's title")
    .option("--json", "print one JSON object")
    .action(async (dir: string, { out, title, json }: { out: string; title?: string; json?: boolean }) => {
      const run = await openRun(dir);
      try {
        report(run, { title }).save(out);
      } finally {
        await run.close();
      }
      console.log(json ? JSON.stringify({ page: out }) : `Wrote ${out}`);
    });
}
