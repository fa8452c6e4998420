import type { Files } from "../../sandbox/program.js";
import type { Outcome } from "../program/candidate.js";
import type { Shape } from "../program/features.js";
import { fingerprint } from "../program/fingerprint.js";
import { type Entry, type History, TURNED_AWAY } from "./history.js";
import { digest, hashFiles } from "../program/source.js";

/** A candidate that has been evaluated, and not yet recorded. */
export interface Draft
  extends
    Pick<Entry, "island" | "parents" | "origin" | "proposer" | "operator" | "note">,
    Partial<Pick<Entry, "exchanges" | "advice" | "usd" | "tokens">> {
  /** Null for a proposal that produced no program. */
  readonly files: Files | null;
  readonly outcome: Outcome;
}

/** Gives the next drafts of a history their ids, and marks duplicates. The result depends on their order alone. */
export function toEntries(
  history: History,
  generation: number,
  drafts: readonly Draft[],
  shapeOf: (files: Files) => Shape,
): Entry[] {
  const ids = new Set<string>();
  const originals = new Map<string, string>();
  return drafts.map(({ files, outcome, ...fields }, slot) => {
    const hash = files && hashFiles(files);
    let id: string;
    let salt = 0;
    do id = `g${generation}-${digest([slot, hash, fields.parents, salt++]).slice(0, 6)}`;
    while (ids.has(id) || history.has(id));
    ids.add(id);

    const counts = hash !== null && !TURNED_AWAY.includes(outcome.status);
    const duplicateOf = counts ? (history.original(hash) ?? originals.get(hash) ?? null) : null;
    if (counts && !duplicateOf) originals.set(hash, id);
    const gain = gainOf(outcome.score, fields.parents.length > 0 ? history.entry(fields.parents[0]).score : null);
    const shape = files ? shapeOf(files) : { size: 0, novelty: 0 };
    const unpaid = { exchanges: [], advice: null, usd: 0, tokens: 0 };
    return {
      id,
      generation,
      ...unpaid,
      ...fields,
      ...outcome,
      ...shape,
      hash,
      fingerprint: files && fingerprint(files),
      duplicateOf,
      gain,
    };
  });
}

export function gainOf(score: number | null, parentScore: number | null): number | null {
  return score === null || parentScore === null ? null : score - parentScore;
}
