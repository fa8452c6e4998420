import type { Files } from "../../sandbox/program.js";
import { byRank } from "../population/archive.js";
import type { Candidate } from "../program/candidate.js";
import type { Draft } from "../history/entries.js";
import type { History } from "../history/history.js";
import { confirm, isNoisy, measureAfresh } from "../generation/recheck.js";
import { type Code, hashFiles, toFiles } from "../program/source.js";
import type { Workshop } from "../generation/context.js";

/** The new text of the entry file, a function from the old text to the new, or new texts by path. */
export type Change = Code | ((code: string) => string);

/** A program that a person adds: an edit of `parent`, or else an injection. */
export interface Contribution {
  readonly files: Files;
  readonly parent?: string;
  readonly island: number;
  readonly note: string | null;
}

/** The files of `parent` after a change. Throws if nothing changes. */
export function applyChange(parent: Candidate, change: Change, entry: string): Files {
  if (!(entry in parent.files)) throw new Error(`Candidate ${parent.id} has no program to edit (${parent.status}).`);
  const changed = typeof change === "function" ? change(parent.code) : change;
  if (typeof changed !== "string" && (typeof change === "function" || typeof changed !== "object")) {
    throw new Error(`An edit must give the new code as a string, but gave ${typeof changed}.`);
  }
  const files = toFiles(
    { ...parent.files, ...(typeof changed === "string" ? { [entry]: changed } : changed) },
    entry,
    "The edit",
  );
  if (hashFiles(files) === hashFiles(parent.files)) {
    throw new Error(
      `The edit changes nothing in candidate ${parent.id}. If it replaces some text, is that text there?`,
    );
  }
  return files;
}

/** The id of the candidate that the same contribution made before. */
export function findContribution(history: History, { files, parent }: Contribution): string | undefined {
  return history.madeBy("human", hashFiles(files)).find(({ parents }) => parents[0] === parent)?.id;
}

export async function evaluateContribution(
  workshop: Workshop,
  { files, parent, island, note }: Contribution,
  signal: AbortSignal,
): Promise<Draft> {
  const { engine, scorer } = workshop;
  const outcome = await scorer.score(files, "train", signal);
  if (outcome.score !== null) await scorer.holdOut(files, signal);
  if (outcome.score !== null && outcome.score >= engine.population.best!.score && isNoisy(workshop)) {
    await measureAfresh(workshop, files, signal);
  }
  const [parents, operator] = parent === undefined ? [[], "inject"] : [[parent], "edit"];
  return { island, parents, origin: "human", proposer: "human", operator, note, files, outcome };
}

/** Pins, bans or undoes either. What is so already is not recorded again. */
export async function mark(
  workshop: Workshop,
  kind: "pin" | "unpin" | "ban" | "unban",
  id: string,
  { note = null, descendants = false }: { readonly note?: string | null; readonly descendants?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { engine } = workshop;
  const { history } = engine.nursery;
  const { pinned, banned, head } = engine.population;
  const { score, status, duplicateOf } = history.entry(id);
  if (kind === "pin" && score === null) throw new Error(`Candidate ${id} failed (${status}), so it cannot be pinned.`);
  if (kind === "pin" && banned.has(id)) throw new Error(`Candidate ${id} is banned. Unban it to pin it.`);

  let ids = [id];
  if (kind === "ban" || kind === "unban") {
    // A ban is on the text, so it covers every candidate that has it.
    const briefs = history.briefs(0, head.upto);
    const family = new Set([duplicateOf ?? id]);
    for (const brief of briefs) {
      const isKin = descendants && brief.parents.some((parent) => family.has(parent));
      if (isKin || family.has(brief.duplicateOf!)) family.add(brief.id);
    }
    const [best] = briefs
      .filter((brief): brief is typeof brief & { score: number } => brief.score !== null && !brief.duplicateOf)
      .filter((brief) => (family.has(brief.id) ? kind === "unban" : !banned.has(brief.id)))
      .sort(byRank);
    if (!best) throw new Error(`Banning ${id} would leave no working program to breed from.`);
    if (best.id !== engine.population.best!.id) await confirm(workshop, best.id, signal);
    ids = [...family];
  }
  const marks = kind.endsWith("pin") ? pinned : banned;
  const changed = ids.filter((each) => marks.has(each) === kind.startsWith("un"));
  if (changed.length > 0) engine.record({ kind, ids: changed, note });
}

/** The longest hint, in characters. */
const MAX_HINT = 4000;

/** Adds a hint or withdraws one; withdrawing with no text withdraws all. What is so already is not recorded again. */
export function changeHints({ engine }: Workshop, text: string | undefined, add: boolean): void {
  if ((add || text !== undefined) && (typeof text !== "string" || !text.trim() || text.length > MAX_HINT)) {
    throw new Error(`A hint must be text of 1 to ${MAX_HINT} characters.`);
  }
  const old = engine.population.hints;
  const hint = text?.trim();
  const hints = add ? [...new Set([...old, hint!])] : old.filter((each) => hint !== undefined && each !== hint);
  if (hints.length !== old.length) engine.record({ kind: "hints", hints });
}
