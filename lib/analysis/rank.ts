import { readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import type { Executor } from "../evolution/evaluation/executor.js";
import type { Purpose } from "../evolution/program/candidate.js";
import { HISTORY_FILE } from "../evolution/history/format.js";
import type { History } from "../evolution/history/history.js";
import { isFile, withCopy } from "./replay-copy.js";
import { storedProgram } from "./replay-record.js";
import { Examiner } from "./replay-score.js";
import { type Checks, inquire, type Replay, type ReplayOptions, taskMismatch, withSandbox } from "./replay.js";
import { hashFiles } from "../evolution/program/source.js";
import type { Task } from "../evolution/task/task.js";
import { attempt } from "../base/values.js";

export interface RankOptions extends ReplayOptions {
  /** The task that every run is scored with. */
  readonly task: Task;
}

/** One run of a folder. What could not be found out is null. */
export interface Ranking {
  /** From 1, by `verified`. Equal scores share a rank. */
  readonly rank: number | null;
  /** Its path within the folder. */
  readonly run: string;
  /** `verified`, `unconfirmed`, `differs`, `rescored`, `foreign` or `damaged`. An open set. */
  readonly status: string;
  /** The best score in its history. */
  readonly claimed: number | null;
  /** The best score that its programs get now, and that program's id and other scores. */
  readonly verified: number | null;
  readonly best: string | null;
  readonly heldOut: number | null;
  readonly finalTest: number | null;
  /** From here on, as the run records them. `edits` counts injected programs too. */
  readonly candidates: number | null;
  readonly edits: number | null;
  readonly looks: number | null;
  readonly usd: number | null;
  readonly tokens: number | null;
  readonly remark: string | null;
}

const BLANK: Ranking = {
  ...{ rank: null, run: "", status: "damaged", claimed: null, verified: null, best: null, heldOut: null },
  ...{ finalTest: null, candidates: null, edits: null, looks: null, usd: null, tokens: null, remark: null },
};

/** How many folders deep a history is looked for, since an unpacked archive often adds some. */
const DEPTH = 4;
const IGNORED = /^(\.|__MACOSX$|node_modules$|Thumbs\.db$)/;
const ARCHIVE = /\.(zip|tar|tgz|gz|7z|rar)$/i;

/** Replays every run in a folder with one task, and ranks them by the scores that they get now. */
export function rank(folder: string, options: RankOptions): Promise<Ranking[]> {
  return withSandbox("rank", options ?? {}, async (checks, executor, signal) => {
    const { task } = checks;
    if (!task) throw new Error("rank: give the task to score the runs with, as in rank(folder, { task }).");
    if (checks.finalTest && !task.finalTest) throw new Error(`rank: the task ${task.name} has no finalTest.`);
    if (!isFolder(folder)) throw new Error(`rank: ${folder} is not a folder.`);
    if (isFile(join(folder, HISTORY_FILE))) throw new Error(`rank: ${folder} is one run. Give the folder above it.`);
    // A fault of this machine or of the evaluator's files is no run's fault, and stops the ranking.
    let fault: unknown;
    const scorer: Executor = {
      ...executor,
      evaluate: (...job) =>
        executor.evaluate(...job).catch((error) => {
          fault ??= error;
          throw error;
        }),
    };
    const rows: Ranking[] = [];
    const origins = new Map<string, string>();
    for (const name of namesIn(folder)) {
      const found = historiesIn(folder, name, DEPTH);
      if (found.length === 0 && (isFolder(join(folder, name)) || ARCHIVE.test(name))) {
        const remark = ARCHIVE.test(name) ? "unpack it first" : `it holds no readable ${HISTORY_FILE}`;
        rows.push({ ...BLANK, run: name, remark });
      }
      for (const { run, file } of found) {
        const judge = (history: History): Promise<Partial<Ranking>> => {
          const origin = history.last("created")!.run;
          const twin = origins.get(origin);
          if (!twin) origins.set(origin, run);
          return judgeRun(history, twin, { ...checks, task }, scorer, signal);
        };
        const row = await withCopy(file, judge).catch((error: Error) => {
          signal.throwIfAborted();
          if (fault) throw fault;
          return { remark: error.message.replaceAll(file, "its history") };
        });
        rows.push({ ...BLANK, run, ...row });
      }
    }
    return ranked(rows);
  });
}

async function judgeRun(
  history: History,
  twin: string | undefined,
  checks: Checks & { readonly task: Task },
  executor: Executor,
  signal: AbortSignal,
): Promise<Partial<Ranking>> {
  const { task } = checks;
  const recorded = history.last("task")!.task;
  const mismatch = taskMismatch(recorded, task);
  if (recorded.name !== task.name || recorded.entry !== task.entry) {
    return { status: "foreign", remark: `a run of another task: ${mismatch}` };
  }
  const examiner = new Examiner(task, executor, signal);
  const { replay, claims, winner } = await inquire(history, examiner, { ...checks, finalTest: false });
  const files = storedProgram(history, winner?.hash);
  const score = async (purpose: Purpose): Promise<number | null> => (files ? examiner.estimate(files, purpose) : null);

  const all = [...claims.values()];
  const events = history.events();
  const costs = [...all, ...events.flatMap((event) => (event.kind === "generation" && event.reflection) || [])];
  const total = (unit: "usd" | "tokens"): number => costs.reduce((sum, cost) => sum + Number(cost[unit]), 0);
  const starts = new Set<string | null>(task.initial.map(hashFiles));
  const { status, remark } = verdictOf(replay, mismatch);
  const remarks = [
    remark,
    all.some(({ origin, hash }) => origin === "initial" && !starts.has(hash)) && "it began from another program",
    twin && `it began as the same run as ${twin}`,
  ];
  return {
    status,
    claimed: replay.best.recorded,
    verified: await score("train"),
    best: winner?.id ?? null,
    heldOut: task.heldOut ? await score("heldOut") : null,
    finalTest: checks.finalTest ? await score("finalTest") : null,
    candidates: all.length,
    edits: all.filter(({ origin }) => origin === "human").length,
    looks: events.filter(({ kind }) => kind === "look").length,
    usd: total("usd"),
    tokens: total("tokens"),
    remark: remarks.filter(Boolean).join("; ") || null,
  };
}

function verdictOf({ differences, unconfirmed, best }: Replay, mismatch?: string): Pick<Ranking, "status" | "remark"> {
  // Another evaluator's scores are bound to differ, but the programs and the record must still be in order.
  const faults = differences.filter(({ what }) => !mismatch || !["score", "measured", "held-out"].includes(what));
  const doubt = unconfirmed.find(({ id }) => id === best.id);
  const fault = faults[0] ?? doubt;
  if (mismatch && faults.length === 0) return { status: "rescored", remark: mismatch };
  if (!fault) return { status: "verified", remark: null };
  const [recorded, now] = [fault.recorded, fault.now].map((x) => (typeof x === "number" ? +x.toPrecision(6) : x));
  const more = faults.length > 1 ? `, and ${faults.length - 1} more` : "";
  return {
    status: faults.length > 0 ? "differs" : "unconfirmed",
    remark: `${fault.what} of ${fault.id}: recorded ${recorded}, now ${now}${more}`,
  };
}

function ranked(rows: readonly Ranking[]): Ranking[] {
  const scored = rows.filter(({ verified }) => verified !== null).sort((a, b) => b.verified! - a.verified!);
  return [
    ...scored.map((row) => ({ ...row, rank: 1 + scored.findIndex(({ verified }) => verified === row.verified) })),
    ...rows.filter(({ verified }) => verified === null),
  ];
}

/** The histories at or under a path: those of runs' folders, and at the top any `.db` file that was handed in alone. */
function historiesIn(folder: string, path: string, depth: number): { run: string; file: string }[] {
  const [run, full] = [path.replaceAll(sep, "/"), join(folder, path)];
  if (!isFolder(full)) return depth === DEPTH && /\.db$/i.test(path) ? [{ run, file: full }] : [];
  if (isFile(join(full, HISTORY_FILE))) return [{ run, file: join(full, HISTORY_FILE) }];
  return (
    attempt(() =>
      depth > 1 ? namesIn(full).flatMap((name) => historiesIn(folder, join(path, name), depth - 1)) : [],
    ) ?? []
  );
}

function namesIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => !IGNORED.test(name));
  return names.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}

function isFolder(path: string): boolean {
  return attempt(() => statSync(path).isDirectory()) ?? false;
}
