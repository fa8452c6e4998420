import type { Command } from "commander";
import type { AttemptRow } from "../agent-eval/summary.js";
import { checkAgentTasks, evaluateAgent, type EvaluationOptions } from "../index.js";
import type { Price } from "../models/model.js";
import { table } from "../views/shared/table.js";
import { printable, shorten } from "../views/shared/text.js";
import { list, modelOf } from "./agent.js";
import { apiKeyEnvOption, baseUrlOption, parseBudget, priceOption, wholeNumber } from "./arguments.js";

interface Flags extends Pick<EvaluationOptions, "budget" | "variants" | "repeats" | "concurrency" | "engine"> {
  readonly dir?: string;
  readonly model?: string;
  readonly baseUrl?: string;
  readonly apiKeyEnv?: string;
  readonly price?: Price;
  readonly instruction?: string;
  readonly maxTurns?: number;
  readonly python?: string;
  readonly check?: boolean;
  readonly json?: boolean;
}

export function addAgentEval(program: Command): void {
  program
    .command("agent-eval")
    .description("measure an agent's success and cost on tasks with hidden checks")
    .argument(
      "[tasks...]",
      "files of tasks, folders of Harbor's, names of built-in ones, train or held-out (default: all built-in ones)",
    )
    .option("--dir <folder>", "the evaluation's folder; one that was begun there goes on")
    .option("--model <name>", "such as openai:<id> (default: EVOSAGE_MODEL)")
    .addOption(baseUrlOption())
    .addOption(apiKeyEnvOption())
    .addOption(priceOption())
    .option(
      "--budget <limits>",
      "hard limits for all attempts together, such as usd=5,calls=2000, or none (default: usd=10)",
      parseBudget,
    )
    .option("--variants <names>", "some of full,no-sub-agents,no-ensemble,no-synthesis,no-memory (default: all)", list)
    .option("--repeats <n>", "attempts of each variant at each task (default 1)", wholeNumber(1))
    .option("--concurrency <n>", "attempts in progress at once (default 1)", wholeNumber(1))
    .option("--instruction <text>", "added to the system prompt")
    .option("--max-turns <n>", "turns of one agent in one task (default 40)", wholeNumber(1))
    .option("--python <path>", "the interpreter or virtual environment for agents and checks (default python3)")
    .option("--engine <program>", "run Harbor's tasks on this container engine, which may download their images")
    .option("--check", "use no model: show that each task fails untouched and passes with its solution")
    .option("--json", "print one JSON object")
    .action((words: string[], flags: Flags) =>
      (flags.check ? check : evaluate)(words.length ? words : undefined, flags),
    );
}

async function evaluate(tasks: string[] | undefined, flags: Flags): Promise<void> {
  const { dir, budget, variants, repeats, concurrency, engine, instruction, maxTurns, python, json } = flags;
  const model = modelOf(flags);
  if (dir === undefined) throw new Error("Give --dir, a folder for the evaluation.");
  const options = {
    model,
    dir,
    budget,
    tasks,
    variants,
    repeats,
    concurrency,
    engine,
    agent: { instruction, maxTurns, python },
  };
  const result = await evaluateAgent({ ...options, onAttempt: reportProgress });
  process.stdout.write(`${json ? JSON.stringify(result) : table(result.summary)}\n`);
  for (const path of result.predictions) console.error(printable(`Predictions are in ${path}.`));
  if (result.status === "done") return;
  throw new Error(printable(`${result.status}: ${result.reason} Attempts left to go on with: ${result.remaining}.`));
}

async function check(tasks: string[] | undefined, { json, python, engine }: Flags): Promise<void> {
  const rows = await checkAgentTasks(tasks, { python, engine });
  const lines = rows.map(({ task, sound, reason }) => printable(`${task}: ${sound ? "sound" : reason}`));
  process.stdout.write(`${json ? JSON.stringify({ tasks: rows }) : lines.join("\n")}\n`);
  const unsound = rows.filter(({ sound }) => !sound).map(({ task }) => task);
  if (unsound.length > 0) throw new Error(`Not sound: ${unsound.join(", ")}.`);
}

function reportProgress({ task, variant, repeat, passed, reason }: AttemptRow): void {
  const outcome = passed ? "passed" : `${passed === null ? "unfinished" : "failed"}. ${reason}`;
  console.error(shorten(`${task}, ${variant}, try ${repeat}: ${outcome}`, 200));
}
