import type { Files } from "../../sandbox/program.js";
import { byRank } from "../population/archive.js";
import type { Candidate } from "../program/candidate.js";
import type { Draft } from "../history/entries.js";
import { marked } from "../history/events.js";
import type { History } from "../history/history.js";
import { confirm, isNoisy, measureAfresh, recheckIfDue } from "../generation/recheck.js";
import { type Code, hashFiles, toFiles } from "../program/source.js";
import type { RunContext } from "../generation/context.js";

/** The new text of the entry file, a function from the old text to the new, or new texts by path. */
export type Change = Code | ((code: string) => string);

/** A program that is added between generations: an edit of `parent`, or else an injection. */
export interface Contribution {
  readonly by: "human" | "agent";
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

/** Evaluates and records a contribution, unless the same one was made before. Returns its candidate's id. */
export async function contribute(
  context: RunContext,
  { by, files, parent, island, note }: Contribution,
  inTurn: (change: () => string) => Promise<string>,
  signal: AbortSignal,
): Promise<string> {
  const { engine, history, scorer } = context;
  const kind = parent === undefined ? "inject" : "edit";
  const earlier = (): string | undefined =>
    history.madeBy(by, hashFiles(files)).find(({ parents, operator }) => operator === kind && parents[0] === parent)
      ?.id;
  const known = earlier();
  if (known) return known;
  await recheckIfDue(context, signal);
  const outcome = await scorer.score(files, "train", signal);
  if (outcome.score !== null) {
    await scorer.holdOut(files, signal);
    if (outcome.score >= engine.population.best!.score && isNoisy(context)) await measureAfresh(context, files, signal);
  }
  const parents = parent === undefined ? [] : [parent];
  const draft: Draft = { island, parents, origin: by, proposer: by, operator: kind, note, files, outcome };
  const id = await inTurn(() => earlier() ?? engine.record({ kind, note }, [draft])[0].id);
  history.checkpoint();
  return id;
}

/** Pins, bans or undoes either. What is so already is not recorded again. */
export async function mark(
  context: RunContext,
  kind: "pin" | "unpin" | "ban" | "unban",
  id: string,
  { note = null, descendants = false }: { readonly note?: string | null; readonly descendants?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { engine, history } = context;
  const { pinned, banned, head } = engine.population;
  const { score, status } = history.entry(id);
  if (kind === "pin" && score === null) throw new Error(`Candidate ${id} failed (${status}), so it cannot be pinned.`);
  if (kind === "pin" && banned.has(id)) throw new Error(`Candidate ${id} is banned. Unban it to pin it.`);

  let ids = [id];
  if (kind === "ban" || kind === "unban") {
    const briefs = history.briefs(0, head.upto);
    const family = familyOf(history, id, descendants, briefs);
    if (kind === "unban") for (const each of bannedBefore(history, id)) family.delete(each);
    const [best] = briefs
      .filter((brief): brief is typeof brief & { score: number } => brief.score !== null && !brief.duplicateOf)
      .filter((brief) => (family.has(brief.id) ? kind === "unban" : !banned.has(brief.id)))
      .sort(byRank);
    if (!best) throw new Error(`Banning ${id} would leave no working program to breed from.`);
    if (best.id !== engine.population.best!.id) await confirm(context, best.id, signal);
    ids = [...family];
  }
  const marks = kind.endsWith("pin") ? pinned : banned;
  const changed = ids.filter((each) => marks.has(each) === kind.startsWith("un"));
  if (changed.length > 0) engine.record({ kind, ids: changed, note });
}

/** What a ban covers. It is on the text, so that is every candidate that has it. */
export function familyOf(
  history: History,
  id: string,
  descendants: boolean,
  briefs = history.briefs(0, history.head().upto),
): Set<string> {
  const family = new Set([history.entry(id).duplicateOf ?? id]);
  for (const brief of briefs) {
    const isKin = descendants && brief.parents.some((parent) => family.has(parent));
    if (isKin || family.has(brief.duplicateOf!)) family.add(brief.id);
  }
  return family;
}

/** The programs that were banned already when this one was. Undoing its ban leaves theirs. */
function bannedBefore(history: History, id: string): Set<string> {
  const events = history.events();
  const own = familyOf(history, id, false);
  const ban = events.findLastIndex((event) => event.kind === "ban" && event.ids.includes(id));
  const earlier = marked(events, "ban").has(id) ? marked(events.slice(0, ban), "ban") : [];
  return new Set([...earlier].filter((each) => !own.has(each)));
}

/** The longest hint, in characters. */
const MAX_HINT = 4000;

/** Adds a hint or withdraws one; withdrawing with no text withdraws all. What is so already is not recorded again. */
export function changeHints({ engine }: RunContext, text: string | undefined, add: boolean): void {
  if ((add || text !== undefined) && (typeof text !== "string" || !text.trim() || text.length > MAX_HINT)) {
    throw new Error(`A hint must be text of 1 to ${MAX_HINT} characters.`);
  }
  const old = engine.population.hints;
  const hint = text?.trim();
  const hints = add ? [...new Set([...old, hint!])] : old.filter((each) => hint !== undefined && each !== hint);
  if (hints.length !== old.length) engine.record({ kind: "hints", hints });
}
