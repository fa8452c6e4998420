import { availableParallelism } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Isolation, ISOLATIONS } from "../sandbox/program.js";
import { bestOf as reportedBest } from "../evolution/population/best.js";
import { type Executor, localExecutor } from "../evolution/evaluation/executor.js";
import { marked, type RunEvent, type TaskRecord } from "../evolution/history/events.js";
import { HISTORY_FILE } from "../evolution/history/format.js";
import type { History } from "../evolution/history/history.js";
import { recordOf } from "../evolution/evaluation/identity.js";
import { interruptible } from "../base/interrupt.js";
import { parseOptions } from "../base/options.js";
import { Population } from "../evolution/population/population.js";
import { isFile, withCopy } from "./replay-copy.js";
import {
  checkEvents,
  checkProgram,
  type Claim,
  type Finding,
  finding,
  readClaims,
  storedProgram,
} from "./replay-record.js";
import { Examiner } from "./replay-score.js";
import { hashFiles } from "../evolution/program/source.js";
import type { Task } from "../evolution/task/task.js";

export interface ReplayOptions {
  /** The run's task. Default: the built-in task that the history names. */
  readonly task?: Task;
  /** `best` evaluates only the best program and its lineage. Default `all`. */
  readonly check?: "all" | "best";
  /** Also use the task's final test. Default false. */
  readonly finalTest?: boolean;
  /** Sandbox processes. Default: one per core, up to 8. */
  readonly workers?: number;
  /** Default: the best available. */
  readonly isolation?: Isolation;
}

/** What a replay found. */
export interface Replay {
  /** There are no `differences`, and the best program still has a score. */
  readonly ok: boolean;
  readonly task: string;
  /** How many candidates were checked, distinct programs evaluated, replies applied and human actions followed. */
  readonly checked: Readonly<Record<"candidates" | "programs" | "replies" | "actions", number>>;
  /** The program that the run gives as its best. `now` is null if it fails. */
  readonly best: { readonly id: string; readonly recorded: number; readonly now: number | null };
  readonly differences: readonly Finding[];
  /** Scores that differ for a cause that proves nothing: a limit of time or memory, luck, or the machine's speed. */
  readonly unconfirmed: readonly Finding[];
}

/** @internal A replay, with what it was made from. */
export interface Inquiry {
  readonly replay: Replay;
  readonly claims: ReadonlyMap<string, Claim>;
  /** The program that scores highest now, among those checked and not banned. */
  readonly winner?: Claim;
}

const ACTIONS = ["edit", "inject", "simplify", "tune", "pin", "unpin", "ban", "unban", "hints", "recalled", "look"];

const schema = z.strictObject({
  task: z.custom<Task>((task) => typeof (task as Task)?.try === "function", "expected a task").optional(),
  check: z.enum(["all", "best"]).default("all"),
  finalTest: z.boolean().default(false),
  workers: z.int().min(1).max(256).default(Math.min(8, availableParallelism())),
  isolation: z.enum(ISOLATIONS).optional(),
});

/** @internal */
export type Checks = z.output<typeof schema>;

/** @internal Checks the options, and lends `work` a sandbox until it ends or is interrupted. */
export async function withSandbox<T>(
  what: string,
  options: ReplayOptions,
  work: (checks: Checks, executor: Executor, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const checks = parseOptions(schema, options, what);
  const executor = localExecutor({ workers: checks.workers, isolation: checks.isolation });
  return interruptible((signal) => work(checks, executor, signal)).finally(() => executor.close());
}

/** @internal `restore` gives the task of a run for which none was given. */
export async function replayRun(
  dir: string,
  options: ReplayOptions,
  restore: (task: TaskRecord) => Task,
): Promise<Replay> {
  if (typeof dir !== "string") throw new Error("replay needs a run's folder, as in replay(run.dir, { task }).");
  return withSandbox("replay", options, (checks, executor, signal) =>
    withCopy(isFile(dir) ? dir : join(dir, HISTORY_FILE), async (history) => {
      const recorded = history.last("task")!.task;
      const task = checks.task ?? restore(recorded);
      const mismatch = taskMismatch(recorded, task);
      if (mismatch) throw new Error(`The run in ${dir} was scored with another task: ${mismatch}.`);
      return (await inquire(history, new Examiner(task, executor, signal, history), checks)).replay;
    }),
  );
}

/** @internal How a task's identity differs from the recorded one, if it does. */
export function taskMismatch(recorded: TaskRecord, task: Task): string | undefined {
  const parts = ({ name, entry, carry, commands, version, repeats, options }: TaskRecord): Map<string, unknown> =>
    new Map([
      ...Object.entries({ name, entry, carry, commands, version, repeats }),
      ...Object.entries(options).map(([key, value]) => [`option ${key}`, value] as const),
    ]);
  const [stored, given] = [parts(recorded), parts(recordOf(task))];
  const key = [...stored.keys(), ...given.keys()].find((each) => !isDeepStrictEqual(stored.get(each), given.get(each)));
  const quote = (value: unknown): string => JSON.stringify(value)?.slice(0, 200) ?? "unset";
  return key && `its ${key} is ${quote(stored.get(key))}, not ${quote(given.get(key))}`;
}

/** @internal Checks a history with an examiner that has seen no other. */
export async function inquire(history: History, examiner: Examiner, checks: Checks): Promise<Inquiry> {
  const events = history.events();
  const claims = readClaims(history);
  const all = [...claims.values()];
  const banned = marked(events, "ban");
  const allowed = all.filter(({ id }) => !banned.has(id));
  const leader = bestOf(allowed, ({ score }) => score);
  if (!leader) throw new Error("No candidate of the run has a score.");
  const isMeasured = history.measurements.of(leader.hash!).length > 0;
  const reported = isMeasured ? reportedBest(history, Population.replay(history)) : leader;
  const best = claims.get(reported.id)!;
  const chosen = checks.check === "best" ? lineageOf(best, claims) : all;

  const { differences, unconfirmed } = examiner;
  for (const each of checkEvents(events, all)) differences.push(each);
  const scores = new Map<string, number | null>();
  const queue = chosen.values();
  const work = async (): Promise<void> => {
    for (const claim of queue) {
      examiner.signal.throwIfAborted();
      scores.set(claim.id, await checkCandidate(history, examiner, claims, claim));
    }
  };
  await Promise.all(Array.from({ length: 2 * checks.workers }, work));
  if (checks.check === "all") await checkBaselines(history, examiner);
  if (checks.finalTest) await checkLooks(history, examiner, claims, events);
  examiner.conclude();
  const files = storedProgram(history, best.hash);
  const now = files && examiner.noisy ? await examiner.estimate(files, "train") : scores.get(best.id)!;

  const order = new Map(all.map(({ id }, i) => [id, i]));
  const place = ({ id }: Finding): number => order.get(id) ?? all.length;
  for (const list of [differences, unconfirmed]) list.sort((a, b) => place(a) - place(b));
  const replay = {
    ok: differences.length === 0 && now !== null,
    task: examiner.task.name,
    checked: {
      candidates: chosen.length,
      programs: examiner.programs.size,
      replies: chosen.filter(({ origin, hash }) => origin === "model" && hash !== null).length,
      actions: events.filter(({ kind }) => ACTIONS.includes(kind)).length,
    },
    best: { id: best.id, recorded: reported.score!, now },
    differences,
    unconfirmed,
  };
  // The best of many noisy scores would reward a run for its length, so there the run's own choice stands.
  const contenders = examiner.noisy ? [best] : allowed;
  return { replay, claims, winner: bestOf(contenders, ({ id }) => scores.get(id) ?? null) };
}

/** Checks one candidate, and returns its score now. */
async function checkCandidate(
  history: History,
  examiner: Examiner,
  claims: ReadonlyMap<string, Claim>,
  claim: Claim,
): Promise<number | null> {
  if (claim.hash === null && claim.score === null) return null;
  const files = storedProgram(history, claim.hash);
  if (!files) {
    examiner.differences.push(finding(claim, "program", claim.score ?? claim.status, "no readable program"));
    return null;
  }
  examiner.differences.push(...checkProgram(history, claims, claim, files));
  if (claim.status === "near-duplicate" && claim.score === null) return null;
  const mayBeScreened = claim.score === null && claim.origin !== "human" && claim.operator !== "edit";
  const parent = mayBeScreened ? storedProgram(history, claims.get(claim.parents[0])?.hash) : undefined;
  const result = history.results.reading(claim.hash!, "train");
  const now = await (parent ? examiner.screen(files, parent) : examiner.score(files, "train"));
  if (parent && now.score === null) await examiner.compareOnce(claim, "score", claim, now);
  else if (await examiner.compare(claim, "score", [{ ...claim, seconds: result?.seconds }], files, "train")) {
    // The score stands twice: with the candidate, and among the results that later duplicates repeat.
    if (claim.score !== null && result) await examiner.compare(claim, "score", [result], files, "train");
  }
  const measured = history.measurements.of(claim.hash!).filter(({ score }) => score !== null);
  if (measured.length > 0 && claim.duplicateOf === null) {
    // Together they show a small shift, and the highest alone shows one that was forged.
    const highest = measured.reduce((a, b) => (b.score! > a.score! ? b : a));
    if (await examiner.compare(claim, "measured", measured, files, "train")) {
      await examiner.compare(claim, "measured", [highest], files, "train");
    }
  }
  const heldOut = examiner.task.heldOut && history.results.reading(claim.hash!, "heldOut");
  if (heldOut) await examiner.compare(claim, "held-out", [heldOut], files, "heldOut");
  return now.score;
}

async function checkBaselines(history: History, examiner: Examiner): Promise<void> {
  for (const [name, hash] of Object.entries(history.last("baselines")?.hashes ?? {})) {
    const place = { id: `baseline ${name}`, generation: 0 };
    const files = storedProgram(history, hash);
    const [train, heldOut] = [history.results.reading(hash, "train"), history.results.reading(hash, "heldOut")];
    if (!files || !train) examiner.differences.push(finding(place, "program", "a baseline", "no program or result"));
    else await examiner.compare(place, "score", [train], files, "train");
    // A weaker program under a baseline's name would flatter the run.
    const own = Object.hasOwn(examiner.task.baselines, name) ? examiner.task.baselines[name] : undefined;
    if (files && train && own && hashFiles(own) !== hashFiles(files)) {
      await examiner.compare(place, "score", [train], own, "train");
    }
    if (files && heldOut && examiner.task.heldOut) {
      await examiner.compare(place, "held-out", [heldOut], files, "heldOut");
    }
  }
}

/** Repeats the recorded looks, which shows nothing that was not seen before. */
async function checkLooks(
  history: History,
  examiner: Examiner,
  claims: ReadonlyMap<string, Claim>,
  events: readonly RunEvent[],
): Promise<void> {
  // A fork keeps looks that another evaluator scored, and looks at candidates that it left behind.
  const rescored = events.findLast((event) => event.kind === "forked" && event.rescored)?.seq ?? 0;
  const since = events.find(({ kind, seq }) => kind === "task" && seq > rescored)?.seq ?? 0;
  for (const event of events) {
    if (event.kind !== "look" || event.seq < since) continue;
    const files = storedProgram(history, claims.get(event.id)?.hash);
    if (files) await examiner.compare(event, "final test", [event.outcome], files, "finalTest");
  }
}

/** The highest score; of equals the shortest, then the earliest. */
function bestOf(claims: readonly Claim[], scoreOf: (claim: Claim) => number | null): Claim | undefined {
  const beats = (a: Claim, b: Claim): boolean => (scoreOf(a)! - scoreOf(b)! || b.size - a.size) > 0;
  const scored = claims.filter((claim) => typeof scoreOf(claim) === "number");
  return scored.reduce((best, claim) => (beats(claim, best) ? claim : best), scored[0]);
}

/** A line of first parents. A forged one may be a circle. */
function lineageOf(last: Claim, claims: ReadonlyMap<string, Claim>): Claim[] {
  const line = new Set([last]);
  for (const { parents } of line) if (claims.has(parents[0])) line.add(claims.get(parents[0])!);
  return [...line].reverse();
}
