import { mkdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import pLimit from "p-limit";
import { sha256 } from "../base/hash.js";
import { interruptible } from "../base/interrupt.js";
import { removeTemporary } from "../base/temporary.js";
import type { Budget } from "../models/budget/budget.js";
import type { Model } from "../models/model.js";
import { resolveModel } from "../models/resolve.js";
import type { Spend } from "../models/budget/spend.js";
import { acquireLock } from "../store/lock.js";
import { Account } from "../agent/history/account.js";
import { canonical } from "../agent/skills/json.js";
import { type Attempt, attemptTask } from "./attempt.js";
import { checkEvaluation, type EvaluationOptions, type Plan, type Variant, VARIANTS } from "./options.js";
import { Results } from "./results.js";
import { changesIn, settingsOf, type Setup } from "./setup.js";
import { type AttemptRow, summarise, type VariantRow } from "./summary.js";
import { type LoadedTask, loadTasks } from "./tasks.js";

/** After this many attempts in a row with no reply, the model is taken to be out of reach. */
const MAX_SILENT = 3;

export interface AgentEvaluation {
  /** `budget` and `failed`, which means that the model gave no reply, leave attempts to go on with. */
  readonly status: "done" | "budget" | "failed";
  /** Why it is not done. */
  readonly reason: string;
  /** Attempts that have no verdict yet. */
  readonly remaining: number;
  /** By all that was ever run in `dir`. */
  readonly spent: Spend;
  readonly summary: VariantRow[];
  readonly attempts: AttemptRow[];
}

/** An attempt that is to be made. Its `key` is also its folder. */
interface Slot {
  readonly key: string;
  readonly task: LoadedTask;
  readonly variant: Variant;
  readonly repeat: number;
}

/** Measures an agent, and the same agent without each of its abilities, on tasks with hidden checks. */
export async function evaluateAgent(options: EvaluationOptions): Promise<AgentEvaluation> {
  const plan = checkEvaluation(options);
  const { models = [], fallback } = plan.agent;
  const all = [plan.model, ...models, ...(fallback ? [fallback] : [])].map(resolveModel);
  const slots = slotsOf(loadTasks(plan.tasks), plan);
  const dir = resolve(plan.dir);
  if (statSync(dir, { throwIfNoEntry: false })?.isFile()) throw new Error(`${dir} is a file. Give a folder as dir.`);
  mkdirSync(dir, { recursive: true });
  const unlock = acquireLock(
    join(dir, "evaluation.lock"),
    (holder) => `The evaluation in ${dir} is running in ${holder}.`,
  );
  let account: Account | undefined;
  let results: Results | undefined;
  try {
    account = new Account(join(dir, "budget.db"));
    const budget = account.budget(all, plan.budget);
    results = new Results(join(dir, "results.db"));
    keepSetup(results, plan, all, budget);
    return await work(slots, { ...plan, dir }, { budget, results, isPriced: all.every(({ price }) => price) });
  } finally {
    results?.close();
    account?.close();
    unlock();
  }
}

/** Variants take turns, so that a budget that runs out leaves them comparable. */
function slotsOf(tasks: readonly LoadedTask[], { repeats, variants }: Plan): Slot[] {
  const folders = tasks.map(({ name, instruction, files, setup, earlier, checks }) => {
    const text = canonical({ instruction, files, setup, earlier, checks });
    return `${name}-${sha256(text).slice(0, 12)}`;
  });
  return Array.from({ length: repeats }, (_, index) => index + 1).flatMap((repeat) =>
    tasks.flatMap((task, index) =>
      variants.map((variant) => ({ key: `${folders[index]}/${variant}-${repeat}`, task, variant, repeat })),
    ),
  );
}

/** Results of two agents never mix. Until a model has answered, a mistake can still be put right. */
function keepSetup(results: Results, { agent, dir }: Plan, models: readonly Model[], budget: Budget): void {
  const [model, ...others] = models.map(({ name }) => name);
  const fallback = agent.fallback && others.pop();
  // Attempts without a price have cost $0, which must not enter a mean with others.
  const settings = models.map((one) => ({ ...settingsOf(one), price: Boolean(one.price) }));
  const setup: Setup = { ...agent, model, fallback, models: others };
  const { settings: earlier, ...stored } = results.setup() ?? setup;
  // The first release stored no settings, so its evaluations take those of their next opening.
  const changed = [
    ...changesIn(stored, setup),
    ...((earlier ?? []) as Setup[]).flatMap((before, i) =>
      models[i] ? changesIn(before, settings[i]).map((key) => `${key} for ${models[i].name}`) : [],
    ),
  ];
  if (changed.length > 0) {
    if (budget.spent.tokens > 0 || [...results.attempts().values()].some(({ passed }) => passed !== null)) {
      throw new Error(
        `The evaluation in dir, of ${stored.model}, was begun with another value of ${changed.join(", ")}. ` +
          "Give the same, or a new dir.",
      );
    }
    // These agents have had no reply, and would keep their restrictions and sub-agents.
    removeTemporary(resolve(dir, "attempts"));
  }
  results.setSetup({ ...setup, settings });
}

async function work(
  slots: readonly Slot[],
  { model, agent, dir, variants, concurrency, onAttempt }: Plan,
  { budget, results, isPriced }: { budget: Budget; results: Results; isPriced: boolean },
): Promise<AgentEvaluation> {
  const known = results.attempts();
  const isOpen = ({ key }: Slot): boolean => (known.get(key)?.passed ?? null) === null;
  const hasFailed = ({ key }: Slot): number => Number(known.get(key)?.status === "failed");
  const controller = new AbortController();
  let stop: Attempt | undefined;
  let silent = 0;
  const isSpent = (): boolean => stop?.status === "budget";

  const attempt = async (slot: Slot, signal: AbortSignal): Promise<void> => {
    if (signal.aborted || isSpent() || silent >= MAX_SILENT) return;
    const own = { agent: { ...agent, ...VARIANTS[slot.variant] }, dir: join(dir, "attempts", slot.key) };
    const outcome = await attemptTask(slot.task, { model, budget, signal, ...own });
    results.record(slot.key, outcome);
    known.set(slot.key, outcome);
    silent = outcome.status === "failed" ? silent + 1 : 0;
    if (outcome.passed === null && !isSpent()) stop = outcome;
    onAttempt?.(rowOf(slot, outcome, isPriced));
  };
  // Attempts that a provider rejects every time come last, so that they hold up no others.
  const due = slots.filter(isOpen).sort((a, b) => hasFailed(a) - hasFailed(b));
  await interruptible(async (signal) => {
    const inTurn = pLimit(concurrency);
    await Promise.all(due.map((slot) => inTurn(() => attempt(slot, signal).catch((error) => controller.abort(error)))));
    signal.throwIfAborted();
  }, controller);

  const attempts = slots.flatMap((slot) => (known.has(slot.key) ? [rowOf(slot, known.get(slot.key)!, isPriced)] : []));
  return {
    status: !stop ? "done" : isSpent() ? "budget" : "failed",
    reason: stop?.reason ?? "",
    remaining: slots.filter(isOpen).length,
    spent: budget.spent,
    summary: summarise(attempts, variants),
    attempts,
  };
}

function rowOf({ task, variant, repeat }: Slot, attempt: Attempt, isPriced: boolean): AttemptRow {
  const { passed, status, spent, used, reason } = attempt;
  const about = { task: task.name, split: task.split!, kind: task.kind, variant, repeat };
  return { ...about, passed, status, ...spent, usd: isPriced ? spent.usd : null, ...used, reason };
}
