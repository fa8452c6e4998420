import { readFileSync, statSync } from "node:fs";
import type { Command } from "commander";
import { rules, solve } from "../index.js";
import { wholeNumber } from "./arguments.js";

interface Flags {
  readonly rule: string;
  readonly iterations: number;
  readonly json?: boolean;
}

export function addSolve(program: Command): void {
  program
    .command("solve")
    .description("solve a game with a CFR rule, and measure the result exactly")
    .argument("<game>", 'an OpenSpiel game string, such as "leduc_poker(players=2)"')
    .option("--rule <name or file>", `${rules.names.join(", ")}, or a rule's TypeScript file`, "cfr+")
    .option("--iterations <n>", "how many to run", wholeNumber(1), 1000)
    .option("--json", "print one JSON object")
    .action(async (game: string, { rule, iterations, json }: Flags) => {
      const solution = await solve(game, { rule: readRule(rule), iterations });
      const { nodes, infosets, nashConv, exploitability, values, solveSeconds } = solution;
      const lines = [
        `${solution.game}: ${nodes} nodes, information sets ${infosets.join(" + ")}`,
        `${rule}, ${iterations} iterations in ${solveSeconds.toPrecision(3)} s`,
        `exploitability ${exploitability.toExponential(4)}, NashConv ${nashConv.toExponential(4)}`,
        `values ${values.map((value) => value.toFixed(6)).join(", ")}`,
      ];
      console.log(json ? JSON.stringify(solution) : lines.join("\n"));
    });
}

function readRule(rule: string): string | { code: string } {
  if (rules.names.includes(rule.toLowerCase())) return rule;
  if (statSync(rule, { throwIfNoEntry: false })?.isFile()) return { code: readFileSync(rule, "utf8") };
  throw new Error(`"${rule}" is neither a built-in rule (${rules.names.join(", ")}) nor a file.`);
}
