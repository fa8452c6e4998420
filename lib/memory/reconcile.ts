// The rules by which a new fact is added, merged with its like or set over others.
import { type CheckedFact, type Fact, partsOf } from "./facts.js";
import type { Entry, Knowledge } from "./knowledge.js";
import type { Memory } from "./memory.js";
import { mustGet, type Node, targets } from "./store.js";

export interface Change {
  /** `unchanged` means that the fact was known already, and `id` is that fact's. */
  readonly action: "added" | "merged" | "superseded" | "unchanged";
  readonly id: string;
  readonly text: string;
  /** The facts that were merged or superseded. */
  readonly replaced: readonly string[];
}

const plain = (text: string): string =>
  text
    .normalize()
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/(?<![ .])[ .]+$/, "")
    .trim();

/** Decides by rule how a fact fits in, and writes it. `note` is the text that it was extracted from. */
export function reconcile(memory: Memory, fact: CheckedFact, merges: string[] = [], note?: string): Promise<Change> {
  return memory.updating(async () => {
    for (;;) {
      const change = await attempt(memory, fact, merges, note);
      if (change) return change;
    }
  });
}

/** Gives nothing if another writer stored a fact meanwhile that could change the decision. */
async function attempt(memory: Memory, given: CheckedFact, merges: string[], note?: string): Promise<Change | void> {
  const { twins, rivals, seq, bearsOn } = await memory.read((knowledge) => findAlike(knowledge, given));
  // The clock is read last, so that nothing which was just found lies in the future.
  const fact = { ...given, learnt: given.learnt ?? new Date().toISOString() };
  const at = new Date(fact.at ?? fact.learnt);
  const lasts = (old: Fact): boolean => !old.until || +old.until > Math.max(+at, +old.at);
  const current = (old: Fact): boolean => old.at <= at && lasts(old);
  await mustGet(memory.store, merges, "fact");
  const named = (await Promise.all(merges.map((id) => memory.get(id)))) as Fact[];
  const others = twins.filter(({ twin }) => twin.id !== note && !merges.includes(twin.id));
  const ousted = [...new Set([...(fact.supersedes ?? []), ...rivals.filter(current).map(({ id }) => id)])];
  const covering = others.find(
    ({ twin, heir }) =>
      current(heir) && [...merges, ...ousted].every((id) => twin.supersedes.includes(id)) && covers(twin, fact, heir),
  )?.heir;
  if (covering) return { action: "unchanged", id: covering.id, text: covering.text, replaced: [] };

  // News can arrive out of order: a fact ends where a later rival that we know of begins, and joins a twin before that.
  const ends = [fact.until, ...rivals.filter((old) => old.at > at).map((old) => old.at.toISOString())];
  const overlaps = (old: Fact): boolean => lasts(old) && ends.every((end) => !end || old.at < new Date(end));
  const alike = others.map(({ twin }) => twin).filter(overlaps);
  const next = alike.toSorted((a, b) => +a.at - +b.at).slice(0, 1);
  const parts = [...named, ...(alike.some(current) ? alike.filter(current) : next)];
  if (parts.length > 0) ends.push(fact.until ?? latestEnd(parts));
  const whole = { ...(parts.length > 0 ? merged(fact, parts, at) : fact), until: ends.filter(Boolean).sort()[0] };
  const replaced = [...parts.map(({ id }) => id), ...ousted];
  const matters = (node: Node): boolean =>
    bearsOn(node) || targets(node, "supersedes").some((id) => replaced.includes(id));
  const [id] = await memory.write([{ ...whole, supersedes: replaced }], { seq, matters });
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
  const [from, to] = ends.map(knowledge.resolver(ends)).map(({ id }) => id);
  const [wording, type] = [text, relation?.type].map((part) => part && plain(part));
  const bearsOn = (node: Node): boolean =>
    relation
      ? targets(node, "subject")[0] === from && plain(node.fields.relation ?? "") === type
      : // "I moved" from two speakers is two facts.
        node.fields.speaker?.normalize() === speaker?.normalize() && plain(node.text) === wording;
  const agrees = ({ node }: Entry): boolean => !relation || targets(node, "object")[0] === to;
  const near = (relation ? (knowledge.mentions.get(from) ?? []) : knowledge.entries).filter(({ node }) =>
    bearsOn(node),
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
    const whole = part.successors?.find(({ node }) => partsOf(node).includes(part.node.id));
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

const latestEnd = (parts: readonly Fact[]): string | undefined =>
  parts.every(({ until }) => until)
    ? parts
        .map(({ until }) => until!.toISOString())
        .sort()
        .at(-1)
    : undefined;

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
    cites: [...(fact.cites ?? []), ...parts.map(({ id }) => id)],
    inferred:
      fact.inferred ?? (!(fact.speaker ?? fact.source ?? fact.cites?.[0]) && parts.every(({ inferred }) => inferred)),
    merged: true,
  };
}
