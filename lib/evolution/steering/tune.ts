import { parseOptions } from "../../base/options.js";
import { counted } from "../../base/printing.js";
import { Random } from "../../base/random.js";
import type { Files } from "../../sandbox/program.js";
import type { RunContext } from "../generation/context.js";
import { isNoisy, measureAfresh, recheckIfDue } from "../generation/recheck.js";
import type { Draft } from "../history/entries.js";
import type { Candidate } from "../program/candidate.js";
import { hashFiles } from "../program/source.js";
import { type TuneOptions, tuneSchema, Untunable } from "../proposers/tuning/options.js";

export interface Tuning {
  readonly original: Candidate;
  /** A child of the original, or the original itself if nothing scored higher. */
  readonly candidate: Candidate;
  /** The constants that were searched. */
  readonly constants: readonly {
    readonly name: string | null;
    readonly path: string;
    readonly line: number;
    readonly before: number;
    readonly after: number;
  }[];
  /** How many programs were tried. */
  readonly evaluations: number;
}

const ORIGIN = "tuner";

/** Tunes a candidate and records the result, between two generations. Each score is stored, so a repeat is free. */
export async function tune(
  context: RunContext,
  id: string,
  options: TuneOptions,
  inTurn: (change: () => string) => Promise<string>,
  signal: AbortSignal,
): Promise<Tuning> {
  const { scorer, engine, history } = context;
  const { evaluations, ranges, seed = engine.population.settings.seed } = parseOptions(tuneSchema, options, "tune");
  const original = history.candidate(history.entry(id));
  if (original.score === null) throw new Error(`Candidate ${id} failed (${original.status}), so it cannot be tuned.`);
  // The parser is loaded on first use, to keep importing the package quick.
  const { searchConstants } = await import("../proposers/tuning/search.js");
  await recheckIfDue(context, signal);

  const score = async (files: Files): Promise<number | null> => (await scorer.score(files, "train", signal)).score;
  const search = {
    evaluations,
    ranges,
    score,
    declaredOnly: !!context.task.tree,
    random: new Random(seed, id, "tune"),
  };
  const found = await searchConstants(original.files, original.score, search).catch((error) => {
    if (!(error instanceof Untunable)) throw error;
    throw new Error(`Candidate ${id} cannot be tuned: ${error.message}.`, { cause: error });
  });

  let result = id;
  if (found.score > original.score) {
    const { files } = found;
    await scorer.holdOut(files, signal);
    if (isNoisy(context)) await measureAfresh(context, files, signal);
    const note = `tuned ${counted(found.constants.length, "constant")} in ${counted(found.evaluations, "evaluation")}`;
    const made = { origin: ORIGIN, proposer: ORIGIN, operator: "tune", note, island: original.island };
    const draft: Draft = { ...made, parents: [id], files, outcome: await scorer.score(files, "train", signal) };
    result = await inTurn(() => {
      const earlier = history.madeBy(ORIGIN, hashFiles(files)).find(({ parents }) => parents[0] === id);
      return (earlier ?? engine.record({ kind: "tune", note }, [draft])[0]).id;
    });
  }
  history.checkpoint();
  return {
    original,
    candidate: history.candidate(result),
    constants: found.constants.map(({ name, path, line, value, tuned }) => ({
      name,
      path,
      line,
      before: value,
      after: tuned,
    })),
    evaluations: found.evaluations,
  };
}
