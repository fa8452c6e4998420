import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { readTextFile } from "../base/text-file.js";
import { rules, solve } from "../index.js";
import type { GameDefinition } from "../solver/tree/game.js";
import type { GameSource } from "../solver/load.js";
import { type Reading, READINGS } from "../solver/readings.js";
import { wholeNumber } from "./arguments.js";
import { importModule, logToStandardError } from "./task.js";

/** As much as the sandbox takes. */
const MAX_RULE_MB = 16;

interface Flags {
  readonly rule: string;
  readonly iterations: number;
  readonly set?: readonly string[];
  readonly reading?: Reading;
  readonly json?: boolean;
}

export function addSolve(program: Command): void {
  program
    .command("solve")
    .description("solve a game with a CFR rule, and measure the result exactly")
    .argument(
      "<game>",
      'an OpenSpiel game string such as "leduc_poker(players=2)", an .efg or .nfg file, or a module that exports a game',
    )
    .option("--rule <name or file>", `${rules.names.join(", ")}, or a rule's TypeScript file`, "cfr+")
    .option("--iterations <n>", "how many to run", wholeNumber(1), 1000)
    .option("--set <name=value...>", "the rule's parameters, such as warmStart=0")
    .addOption(new Option("--reading <name>", "the loop that calls the rule").choices(READINGS))
    .option("--json", "print one JSON object")
    .action(async (game: string, { rule, iterations, set = [], reading, json }: Flags) => {
      if (json) logToStandardError();
      const parameters = Object.fromEntries(set.map(readParameter));
      const solution = await solve(await readGame(game), { rule: readRule(rule), iterations, parameters, reading });
      const { nodes, infosets, nashConv, exploitability, values, solveSeconds } = solution;
      const lines = [
        `${solution.game}: ${nodes} nodes, information sets ${infosets.join(" + ")}`,
        `${rule}, ${iterations} iterations in ${solveSeconds.toPrecision(3)} s`,
        `exploitability ${exploitability.toExponential(4)}, NashConv ${nashConv.toExponential(4)}`,
        `values ${values.map((value) => value.toFixed(6)).join(", ")}`,
      ];
      process.stdout.write(`${json ? JSON.stringify(solution) : lines.join("\n")}\n`);
    });
}

function readRule(rule: string): string | { code: string } {
  if (rules.names.includes(rule.toLowerCase())) return rule;
  if (statSync(rule, { throwIfNoEntry: false })?.isFile()) return { code: readTextFile(rule, MAX_RULE_MB) };
  throw new Error(`"${rule}" is neither a built-in rule (${rules.names.join(", ")}) nor a file.`);
}

function readParameter(text: string): [string, number] {
  const [, name, value] = /^(\w+)=(\S+)$/.exec(text) ?? [];
  if (Number.isNaN(Number(value))) throw new Error(`--set takes name=number (got "${text}").`);
  return [name, Number(value)];
}

/** A module is the user's own code, so it runs unsandboxed, as a task module does. */
async function readGame(game: string): Promise<GameSource> {
  if (!/\.[cm]?[jt]s$/i.test(game)) return game;
  if (!statSync(game, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file ${game}.`);
  const { default: exported } = await importModule(resolve(game));
  // Outside an ES module package, the default export is wrapped once more.
  const definition = (exported?.default ?? exported) as GameDefinition | undefined;
  if (!definition?.expand) throw new Error(`${game} must export default a game: { name, players, root, expand }.`);
  return definition;
}
