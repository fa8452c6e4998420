import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { filled, folded, id, label, newId, type Time, time, toJson } from "../storage/input.js";
import { linksTo, type Node, targets } from "../storage/store.js";

/** A thing that facts are about. Its type and name together identify it, in any letter case. */
export interface Entity {
  readonly id: string;
  readonly type: string;
  readonly name: string;
}

/** A bare name means the entity that has it, or else a new one of the type `thing`. */
export type EntityName = string | { readonly type: string; readonly name: string; readonly id?: string };

export interface Relation<End = Entity> {
  readonly from: End;
  /** Any words, such as `calls` or `works at`. */
  readonly type: string;
  readonly to: End;
  /** `from` has only one such relation at a time, so `update` supersedes others and `validate` reports them. */
  readonly single?: boolean;
}

export interface NewFact {
  /** Up to 100,000 characters. A relation may go without: it then reads "from type to", and is not embedded. */
  readonly text?: string;
  /** Who said it. */
  readonly speaker?: string;
  /** The conversation or topic. Facts that follow each other in a thread help to find each other. */
  readonly thread?: string;
  /** Where it comes from outside the memory, such as a file or an address. */
  readonly source?: string;
  /** The ids of the facts, events or runs that it was derived from. It is erased with any of them. */
  readonly cites?: readonly string[];
  /** Default: true if it has no speaker, source or citation. A fact without any is always inferred. */
  readonly inferred?: boolean;
  /** When it began to hold, or was said. Default: `learnt`. */
  readonly at?: Time;
  /** When it ceased to hold. Default: never. */
  readonly until?: Time;
  /** When we learnt it. Default: now. Give it when loading earlier records. */
  readonly learnt?: Time;
  readonly about?: readonly EntityName[];
  readonly relation?: Relation<EntityName>;
  /** The ids of facts that cease to hold at this one's `at`. */
  readonly supersedes?: readonly string[];
  /** Anything that JSON can hold. It is not searched. */
  readonly data?: unknown;
}

export interface Fact {
  readonly id: string;
  readonly text: string;
  readonly speaker?: string;
  readonly thread?: string;
  readonly source?: string;
  readonly cites: readonly string[];
  readonly inferred: boolean;
  readonly at: Date;
  /** Its own end or the start of what superseded it, whichever is first. */
  readonly until?: Date;
  readonly learnt: Date;
  /** The two ends of its relation included. */
  readonly about: readonly Entity[];
  readonly relation?: Relation;
  readonly supersedes: readonly string[];
  readonly supersededBy: readonly string[];
  readonly data?: unknown;
}

export const entityName = z.union([label, z.object({ type: label, name: label })], {
  error: "must be a name, or { type, name }",
});

export const factFields = z.strictObject({
  text: filled(1e5).optional().describe("The fact, as a sentence that makes sense alone."),
  speaker: label.optional().describe("Who said it."),
  thread: label.optional().describe("The conversation or topic."),
  source: filled(4000).optional().describe("Where it comes from, such as a file or an address."),
  cites: z.array(id).optional().describe("Ids of the facts or events that it was derived from."),
  inferred: z.boolean().optional().describe("True if it is a conclusion rather than an observation."),
  at: time.optional().describe("When it began to hold, in ISO 8601. Default: now."),
  until: time.optional().describe("When it ceased to hold, in ISO 8601."),
  learnt: time.optional().describe("When it was learnt, if that was before now."),
  about: z.array(entityName).max(1000).optional().describe("The entities that it is about."),
  relation: z
    .strictObject({
      from: entityName,
      type: label,
      to: entityName,
      single: z.boolean().optional().describe("True if `from` can have only one such relation at a time."),
    })
    .optional(),
  supersedes: z.array(id).optional().describe("Ids of facts that this one makes untrue."),
  data: z.unknown().optional(),
});

export type CheckedFact = z.output<typeof factFields> & {
  readonly merged?: boolean;
  /** A relation that takes its place in time among its rivals. */
  readonly placed?: boolean;
  /** It says what was known, and shows only if a rival comes between the two. */
  readonly repeat?: boolean;
  /** The ids of earlier written facts at whose start it ends. */
  readonly endsWith?: readonly string[];
};

export const newFact = factFields.refine(({ text, relation }) => text ?? relation, "needs text or a relation");

/** The same for all spellings of an entity. */
export const keyOf = ({ type, name }: { type: string; name: string }): string =>
  JSON.stringify([folded(type), folded(name)]);

/** The id follows from the type and name, so that two processes which name the same entity agree. */
export function toEntity({ type, name }: { type: string; name: string }): Entity {
  [type, name] = [type, name].map((text) => text.trim().normalize());
  const hash = sha256(keyOf({ type, name }));
  return { id: `entity-${hash.slice(0, 20)}`, type, name };
}

export const entityNode = ({ id, type, name }: Entity): Node => ({
  id,
  kind: "entity",
  text: name,
  fields: { type },
  links: [],
});

/** The ids of the facts that were merged into this one. */
export const partsOf = (node: Node): string[] =>
  node.fields.merged ? targets(node, "supersedes").filter((id) => targets(node, "cites").includes(id)) : [];

export function factNode(fact: CheckedFact, resolve: (name: EntityName) => Entity, now: string): Node {
  const { speaker, thread, source, cites = [], until, learnt = now, at = learnt, relation } = fact;
  if (until !== undefined && until <= at) throw new Error(`A fact's until (${until}) must be after its at (${at}).`);
  const [from, to] = relation ? [resolve(relation.from), resolve(relation.to)] : [];
  const flag = (on: unknown): string | undefined => (on ? "true" : undefined);
  return {
    id: newId("fact"),
    kind: "fact",
    text: fact.text ?? `${from!.name} ${relation!.type} ${to!.name}`,
    fields: {
      ...{ speaker, thread, source, at, until, learnt },
      inferred: flag(fact.inferred || !(speaker ?? source ?? cites[0])),
      relation: relation?.type.trim(),
      single: flag(relation?.single),
      merged: flag(fact.merged),
      placed: flag(fact.placed),
      repeat: flag(fact.repeat),
      bare: flag(fact.text === undefined),
      data: toJson(fact.data),
    },
    links: [
      ...linksTo("subject", [from?.id]),
      ...linksTo("object", [to?.id]),
      ...linksTo("about", fact.about?.map((name) => resolve(name).id) ?? []),
      ...linksTo("cites", cites),
      ...linksTo("supersedes", fact.supersedes ?? []),
      ...linksTo("ends-with", fact.endsWith ?? []),
    ],
  };
}
