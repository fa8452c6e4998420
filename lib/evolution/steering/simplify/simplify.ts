import { z } from "zod";
import type { Candidate, Outcome } from "../../program/candidate.js";
import type { Draft } from "../../history/entries.js";
import { parseOptions } from "../../../base/options.js";
import { hashFiles } from "../../program/source.js";
import { recheckIfDue } from "../../generation/recheck.js";
import type { RunContext } from "../../generation/context.js";
import type { Part, Trial } from "./prune.js";

export interface SimplifyOptions {
  /** The most training score that may be given up, in all. Default 0. */
  readonly tolerance?: number;
  /** The most programs to try. Those whose score the run already has count too. Default 1,000. */
  readonly evaluations?: number;
}

/** A program without the parts that do not pay. */
export interface Simplification {
  readonly original: Candidate;
  /** A child of the original, or the original itself if nothing could go. */
  readonly candidate: Candidate;
  /** In the order in which they went. */
  readonly removed: readonly Part[];
  /** What is left, in the order of the text. Parts overlap and interact, so their worths do not add up. */
  readonly parts: readonly Part[];
  /** How many programs were tried. */
  readonly evaluations: number;
  /** False if the limit on evaluations came first, so that more might go. */
  readonly complete: boolean;
}

const ORIGIN = "simplifier";

const schema = z.strictObject({ tolerance: z.number().min(0).default(0), evaluations: z.int().min(1).default(1000) });

/** Simplifies a candidate and records the result, between two generations. Each score is stored, so a repeat is free. */
export async function simplify(
  context: RunContext,
  id: string,
  options: SimplifyOptions,
  inTurn: <T>(change: () => T) => Promise<T>,
  signal: AbortSignal,
): Promise<Simplification> {
  const { tolerance, evaluations } = parseOptions(schema, options, "simplify");
  const { scorer, engine, history } = context;
  const original = history.candidate(history.entry(id));
  if (original.score === null)
    throw new Error(`Candidate ${id} failed (${original.status}), so it cannot be simplified.`);
  // The parser is loaded on first use, to keep importing the package quick.
  const [{ findCuts }, { prune }] = await Promise.all([import("./cuts.js"), import("./prune.js")]);
  try {
    findCuts(original.files);
  } catch (error) {
    throw new Error(`Candidate ${id} cannot be simplified: ${(error as Error).message}.`, { cause: error });
  }
  if (context.task.tree) {
    throw new Error("A repository cannot be simplified: that would cut all the code that its tests do not cover.");
  }
  await recheckIfDue(context, signal);

  const tried = new Map<string, Promise<Outcome>>();
  const trial: Trial = async (files) => {
    signal.throwIfAborted();
    const hash = hashFiles(files);
    if (!tried.has(hash) && tried.size < evaluations) tried.set(hash, scorer.score(files, "train", signal));
    return tried.get(hash);
  };
  const { files, removed, parts } = await prune(original.files, original.score, tolerance, trial);

  // Held-out cases are looked at only now, when every choice has been made.
  await Promise.all([original.files, files].map((each) => scorer.holdOut(each, signal)));
  let result = id;
  if (removed.length > 0) {
    const note = `removed ${removed.length} part${removed.length === 1 ? "" : "s"}`;
    const made = { origin: ORIGIN, proposer: ORIGIN, operator: "simplify", note };
    const draft: Draft = { ...made, island: original.island, parents: [id], files, outcome: (await trial(files))! };
    result = await inTurn(() => {
      const earlier = history.madeBy(ORIGIN, hashFiles(files)).find(({ parents }) => parents[0] === id);
      return (earlier ?? engine.record({ kind: "simplify", note }, [draft])[0]).id;
    });
    history.checkpoint();
  }
  return {
    original: history.candidate(id),
    candidate: history.candidate(result),
    removed,
    parts,
    evaluations: tried.size,
    complete: parts.every(({ without }) => without !== "unmeasured"),
  };
}
