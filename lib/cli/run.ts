import type { Command } from "commander";
import { type EvolveOptions, evolve, type Run } from "../index.js";
import type { BudgetLimits } from "../models/budget.js";
import type { Price } from "../models/model.js";
import { parseBudget, parsePrice, wholeNumber } from "./arguments.js";
import { loadTask, logToStandardError } from "./task.js";

interface Flags extends Pick<
  EvolveOptions,
  "dir" | "seed" | "batch" | "workers" | "islands" | "lag" | "concurrency" | "selection"
> {
  readonly generations: number;
  readonly model?: string;
  readonly baseUrl?: string;
  readonly apiKeyEnv?: string;
  readonly price?: Price;
  readonly budget?: BudgetLimits;
  readonly json?: boolean;
}

export function addRun(program: Command): void {
  program
    .command("run")
    .description("evolve a task up to a generation, starting a run or going on with one")
    .argument("<task>", "a built-in task (cfr, psro), or a module that exports a task")
    .requiredOption("--dir <folder>", "the run's folder")
    .requiredOption("--generations <n>", "the generation to reach", wholeNumber(0))
    .option("--seed <n>", "fixes all randomness (default 1)", wholeNumber(-Infinity))
    .option("--batch <n>", "candidates per generation (default 20)", wholeNumber(1))
    .option("--workers <n>", "sandbox processes (default: one per core, up to 8)", wholeNumber(1))
    .option("--islands <n>", "separate populations (default 4)", wholeNumber(1))
    .option("--lag <n>", "more than 1 lets generations overlap (default 1)", wholeNumber(1))
    .option("--model <name>", "such as openai:<id> (default: EVOSAGE_MODEL, or else the built-in mutator)")
    .option("--base-url <url>", "the address of the server that has the model")
    .option("--api-key-env <variable>", "the environment variable with the key to send to that address")
    .option("--budget <limits>", "hard limits, kept across resumes, such as usd=5,calls=200", parseBudget)
    .option("--price <in,out>", "the model's price in dollars per million tokens, such as 2,10", parsePrice)
    .option("--concurrency <n>", "model calls in flight (default 8)", wholeNumber(1))
    .option("--selection <name>", "how parents are chosen (default power-law)")
    .option("--json", "print one JSON object")
    .action(runTask);
}

async function runTask(name: string, flags: Flags): Promise<void> {
  const { generations, model, baseUrl, apiKeyEnv, price, json, ...options } = flags;
  if (json) logToStandardError();
  const run = await evolve(await loadTask(name), { ...options, model: modelOf(flags) });
  try {
    reportProgress(run);
    const before = run.summary();
    await run.until({ generation: generations });
    const summary = run.summary();
    const { generation, candidates, failures, best } = summary;
    const text = `Generation ${generation}, ${candidates} candidates (${failures} failed). The best, ${best.id}, scores ${best.score}:\n\n${best.code}`;
    process.stdout.write(`${json ? JSON.stringify({ ...summary, spent: run.spent }) : text}\n`);
    const proposed = candidates - before.candidates;
    if (proposed > 0 && failures - before.failures === proposed) throw new Error(`All ${proposed} proposals failed.`);
  } finally {
    await run.close();
  }
}

function modelOf({ model, baseUrl, apiKeyEnv, price }: Flags): EvolveOptions["model"] {
  if (apiKeyEnv !== undefined && baseUrl === undefined) throw new Error("--api-key-env goes with --base-url.");
  if (baseUrl === undefined && price === undefined) return model;
  const name = model ?? process.env.EVOSAGE_MODEL;
  if (!name) throw new Error(`${price ? "--price" : "--base-url"} needs --model.`);
  if (apiKeyEnv !== undefined && !process.env[apiKeyEnv])
    throw new Error("The variable named by --api-key-env is not set.");
  return { name, baseURL: baseUrl, apiKey: apiKeyEnv && process.env[apiKeyEnv], price };
}

/** A line on standard error for each generation that sets a record, and at least every few seconds. */
function reportProgress(run: Run): void {
  let shown = { generation: run.generation, best: run.best().id, at: performance.now() };
  run.on("change", () => {
    const { generation, candidates, best } = run.summary();
    const at = performance.now();
    if (generation === shown.generation || (best.id === shown.best && at - shown.at < 3000)) return;
    shown = { generation, best: best.id, at };
    console.error(`generation ${generation}: ${candidates} candidates, best ${best.score!.toPrecision(6)}`);
  });
}
