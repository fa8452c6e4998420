import { basename } from "node:path";
import type { Command } from "commander";
import { readConstruction } from "../tasks/gallery/verify/file.js";
import { PROBLEM_NAMES, problemsNamed } from "../tasks/gallery/verify/names.js";
import { examine, type Verification } from "../tasks/gallery/verify/verify.js";

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description("check a mathematical construction exactly, and compute its value; status 1 if it is invalid")
    .argument("<problem>", `${PROBLEM_NAMES.join(", ")}; or heilbronn or autocorr, to take the variant from the file`)
    .argument("<file>", "the construction, as JSON")
    .option("--json", "print one JSON object")
    .action((problem: string, file: string, { json }: { json?: boolean }) => {
      // A mistake in the name comes before any in the file.
      problemsNamed(problem);
      const { verification } = examine(problem, readConstruction(file), basename(file));
      process.stdout.write(`${json ? JSON.stringify(verification) : describe(verification)}\n`);
      if (!verification.valid) process.exitCode = 1;
    });
}

function describe({ problem, valid, value, measure, direction, reason, best }: Verification): string {
  if (!valid) return `${problem}: invalid: ${reason}.`;
  const lines = [
    `${problem}: ${value} (${measure}; ${direction === "max" ? "higher" : "lower"} is better)`,
    reason ? `${reason[0].toUpperCase()}${reason.slice(1)}.` : "Valid, checked exactly.",
    best && `Best known: ${best.value} (${best.source}).`,
  ];
  return lines.filter(Boolean).join("\n");
}
