// The rules by which a new fact is added, merged with its like or set over others.
import { type CheckedFact, type Fact, keyOf, partsOf } from "../graph/facts.js";
import { folded, plain } from "../storage/input.js";
import type { Knowledge } from "../graph/knowledge.js";
import { type Entry, successorsOf } from "../graph/timeline.js";
import type { Tended } from "./tended.js";
import { mustGet, type Node, targets } from "../storage/store.js";

export interface Change {
  /** `unchanged` means that the fact was known already, and `id` is that fact's. */
  readonly action: "added" | "merged" | "superseded" | "unchanged";
  readonly id: string;
  readonly text: string;
  /** The facts that were merged or superseded. */
  readonly replaced: readonly string[];
}

/** Decides by rule how a fact fits in, and writes it. `note` is the text that it was extracted from. */
export function reconcile(memory: Tended, fact: CheckedFact, merges: string[] = [], note?: string): Promise<Change> {
  return memory.updating(async () => {
    for (;;) {
      const change = await attempt(memory, fact, merges, note);
      if (change) return change;
    }
  });
}

/** Gives nothing if another writer stored a fact meanwhile that could change the decision. */
async function attempt(memory: Tended, given: CheckedFact, merges: string[], note?: string): Promise<Change | void> {
  const { twins, rivals, seq, bearsOn } = await memory.read((knowledge) => findAlike(knowledge, given));
  const placed = Boolean(given.relation?.single) || rivals.length > 0;
  // The clock is read last, so that nothing which was just found lies in the future.
  const fact = { ...given, placed, learnt: given.learnt ?? new Date().toISOString() };
  const [at, learnt] = [new Date(fact.at ?? fact.learnt), new Date(fact.learnt)];
  const lasts = (old: Fact): boolean => !old.until || +old.until > Math.max(+at, +old.at);
  const current = (old: Fact): boolean => old.at <= at && lasts(old);
  await mustGet(memory.store, merges, "fact");
  const named = (await Promise.all(merges.map((id) => memory.get(id)))) as Fact[];
  const others = twins.filter(({ twin }) => twin.id !== note && !merges.includes(twin.id));
  // Of two that begin together, the one learnt last holds.
  const beaten = rivals.filter((old) => current(old) && (old.at < at || old.learnt <= learnt));
  const ousted = [...new Set([...(fact.supersedes ?? []), ...beaten.map(({ id }) => id)])];
  const write = (facts: CheckedFact[], replaced: string[] = []): Promise<string[]> => {
    const matters = (node: Node): boolean =>
      bearsOn(node) || targets(node, "supersedes").some((id) => replaced.includes(id));
    return memory.write(facts, { seq, matters });
  };
  // A rival may yet turn out to stand between a relation and its repeat.
  const repeat = { ...fact, supersedes: undefined, repeat: true };

  const covering = others.find(
    ({ twin, heir }) =>
      current(heir) &&
      (placed || (twin.at <= at && twin.learnt <= learnt)) &&
      [...merges, ...ousted].every((id) => twin.supersedes.includes(id)) &&
      covers(twin, fact, heir),
  )?.heir;
  if (covering) {
    const isStored = others.some(({ twin }) => +twin.at === +at && (!given.learnt || +twin.learnt === +learnt));
    if (placed && !isStored && (await write([repeat])).length === 0) return;
    return { action: "unchanged", id: covering.id, text: covering.text, replaced: [] };
  }

  // News can arrive out of order: a fact joins a twin that begins before it ends, or before a later rival begins.
  const ends = [fact.until, ...rivals.filter((old) => old.at > at).map((old) => old.at.toISOString())];
  const overlaps = (old: Fact): boolean => lasts(old) && ends.every((end) => !end || old.at < new Date(end));
  const alike = others.map(({ twin }) => twin).filter(overlaps);
  const next = alike.toSorted((a, b) => +a.at - +b.at).slice(0, 1);
  const parts = [...named, ...(alike.some(current) ? alike.filter(current) : next)];
  const replaced = [...parts.map(({ id }) => id), ...ousted];
  const ending = parts.length > 0 && !fact.until ? await memory.read((known) => endingOf(known, parts)) : {};
  // A placed relation stands for a later twin by itself, if that adds nothing to it.
  const addsNothing = (part: Fact): boolean => part.at > at && part.data === undefined && part.about.length <= 2;
  let id: string | undefined;
  if (parts.length === 0 || (placed && !named[0] && !ending.until && !ending.endsWith && parts.every(addsNothing))) {
    [id] = await write([{ ...fact, supersedes: ousted }], replaced);
  } else {
    const whole = { ...merged(fact, parts, at), ...ending, supersedes: replaced };
    // A merge is known only once all its parts are, so until then what was said stands alone.
    const isEarly = whole.learnt !== fact.learnt;
    if (isEarly && !placed) {
      const [early] = await write([{ ...fact, supersedes: ousted }], replaced);
      if (!early) return;
      [id] = await memory.write([{ ...whole, cites: [...whole.cites!, early], supersedes: [...replaced, early] }]);
    } else
      [id] = await write(placed && (isEarly || whole.at !== at.toISOString()) ? [whole, repeat] : [whole], replaced);
  }
  const action = parts.length > 0 ? "merged" : ousted.length > 0 ? "superseded" : "added";
  if (id) return { action, id, text: (await memory.get(id))!.text, replaced };
}

interface Alike {
  /** They say what the fact says. An heir is the twin itself, or what it has been merged into. */
  readonly twins: readonly { readonly twin: Fact; readonly heir: Fact }[];
  /** They give another end to a relation that can have only one. */
  readonly rivals: readonly Fact[];
  /** Of the last fact that was looked at. */
  readonly seq: number;
  /** Whether a fact could be either. */
  readonly bearsOn: (node: Node) => boolean;
}

function findAlike(knowledge: Knowledge, { text, relation, speaker }: CheckedFact): Alike {
  const ends = relation ? [relation.from, relation.to] : [];
  const [from, to] = ends.map(knowledge.resolver(ends));
  // Another writer may be about to add the subject.
  const subjects = from ? [...new Set([from, ...knowledge.find(from)].map(({ id }) => id))] : [];
  const [wording, type] = [text, relation?.type].map((part) => part && plain(part));
  const bearsOn = (node: Node): boolean =>
    relation
      ? subjects.includes(targets(node, "subject")[0]) && plain(node.fields.relation ?? "") === type
      : // "I moved" from two speakers is two facts.
        plain(node.text) === wording && folded(node.fields.speaker ?? "") === folded(speaker ?? "");
  const agrees = ({ object }: Entry): boolean => !relation || object === keyOf(to);
  const near = (relation ? subjects.flatMap((id) => knowledge.mentions.get(id) ?? []) : knowledge.entries).filter(
    ({ node }) => bearsOn(node),
  );
  return {
    twins: near
      .filter((entry) => agrees(entry) && (text === undefined || plain(entry.node.text) === wording))
      .map((entry) => ({ twin: knowledge.describe(entry), heir: knowledge.describe(heirOf(entry)) })),
    rivals: near
      .filter((entry) => !agrees(entry) && (relation?.single || entry.node.fields.single))
      .map((entry) => knowledge.describe(entry)),
    seq: knowledge.entries.at(-1)?.node.seq ?? 0,
    bearsOn,
  };
}

function heirOf(entry: Entry): Entry {
  // A set, since an imported file could hold a ring of merges.
  const line = new Set([entry]);
  for (const part of line) {
    const whole = successorsOf(part, Infinity).find(({ node }) => partsOf(node).includes(part.node.id));
    if (whole) line.add(whole);
  }
  return [...line].at(-1)!;
}

/** Whether a known fact has everything that its twin brings. */
function covers(old: Fact, { source, cites = [], about = [], until, data }: CheckedFact, heir: Fact): boolean {
  const names = old.about.map(({ name }) => plain(name));
  return (
    (source === undefined || source === old.source) &&
    (until === undefined || (heir.until !== undefined && heir.until <= new Date(until))) &&
    (data === undefined || JSON.stringify(data) === JSON.stringify(heir.data)) &&
    cites.every((id) => old.cites.includes(id)) &&
    about.every((entity) => names.includes(plain(typeof entity === "string" ? entity : entity.name)))
  );
}

/** A merge ends as its longest part does: at that one's own end, or with what superseded it. */
function endingOf({ byId }: Knowledge, parts: readonly Fact[]): Pick<CheckedFact, "until" | "endsWith"> {
  const end = ({ until }: Fact): number => (until ? +until : Number.MAX_VALUE);
  const longest = byId.get(parts.toSorted((a, b) => end(b) - end(a))[0].id);
  // Its series ends it at a placed rival's start anyway.
  const endsWith = (longest?.successors ?? [])
    .filter(({ node, series }) => !(node.fields.placed && series === longest!.series))
    .filter(({ node }) => !partsOf(node).includes(longest!.node.id))
    .map(({ node }) => node.id);
  return { until: longest?.node.fields.until, endsWith: endsWith.length > 0 ? endsWith : undefined };
}

function merged(fact: CheckedFact, parts: readonly Fact[], at: Date): CheckedFact {
  const first = <Key extends keyof Fact>(key: Key): Fact[Key] | undefined =>
    parts.find((part) => part[key] !== undefined)?.[key];
  return {
    ...fact,
    thread: fact.thread ?? first("thread"),
    relation: fact.relation ?? first("relation"),
    data: fact.data ?? first("data"),
    at: new Date(Math.min(+at, ...parts.map((part) => +part.at))).toISOString(),
    about: [...(fact.about ?? []), ...parts.flatMap(({ about }) => about)],
    learnt: new Date(Math.max(Date.parse(fact.learnt!), ...parts.map((part) => +part.learnt))).toISOString(),
    cites: [...(fact.cites ?? []), ...parts.map(({ id }) => id)],
    inferred:
      fact.inferred ?? (!(fact.speaker ?? fact.source ?? fact.cites?.[0]) && parts.every(({ inferred }) => inferred)),
    merged: true,
  };
}
