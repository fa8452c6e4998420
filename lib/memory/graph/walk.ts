import type { Entity, EntityName, Fact } from "./facts.js";
import { plain } from "../storage/input.js";
import type { Knowledge, When } from "./knowledge.js";
import { type Entry, holds, type Moment } from "./timeline.js";
import { targets } from "../storage/store.js";

/** Entities, and facts about them. The facts with a `relation` are the edges. */
export interface Graph {
  readonly entities: readonly Entity[];
  readonly facts: readonly Fact[];
}

export interface WalkOptions extends When {
  /** Follow only relations of this type. */
  readonly type?: string;
  /** `out` follows relations forwards, and `in` backwards. Default `both`. */
  readonly direction?: "out" | "in" | "both";
  /** The most relations in a row. Default: 1 for a neighbourhood, any number for a path. */
  readonly depth?: number;
}

interface Walk extends Pick<WalkOptions, "type" | "direction" | "depth"> {
  readonly moment: Moment;
}

/** How an entity was first reached. */
type Step = { readonly depth: number; readonly from?: string; readonly by?: Entry };

function idsOf(knowledge: Knowledge, name: EntityName): string[] {
  const found = knowledge.find(name);
  if (found.length === 0) throw new Error(`This memory has no entity ${JSON.stringify(name)}.`);
  return found.map(({ id }) => id);
}

/** Breadth first, so the map is in order of distance. `crossed` has every relation that could be followed. */
function explore(
  knowledge: Knowledge,
  start: EntityName,
  walk: Walk,
): { reached: Map<string, Step>; crossed: Set<Entry> } {
  const { moment, type, direction = "both", depth: limit = Infinity } = walk;
  const reached = new Map<string, Step>(idsOf(knowledge, start).map((id) => [id, { depth: 0 }]));
  const crossed = new Set<Entry>();
  for (const [id, { depth }] of reached) {
    if (depth >= limit) break;
    for (const entry of knowledge.mentions.get(id) ?? []) {
      const { relation } = entry.node.fields;
      if (!relation || (type && plain(relation) !== plain(type)) || !holds(entry, moment)) continue;
      const [[from], [to]] = [targets(entry.node, "subject"), targets(entry.node, "object")];
      const next = from === id && direction !== "in" ? to : to === id && direction !== "out" ? from : undefined;
      if (!next || !knowledge.entities.has(next)) continue;
      crossed.add(entry);
      for (const one of idsOf(knowledge, next))
        if (!reached.has(one)) reached.set(one, { depth: depth + 1, from: id, by: entry });
    }
  }
  return { reached, crossed };
}

export function neighbourhood(knowledge: Knowledge, centre: EntityName, walk: Walk): Graph {
  const { reached, crossed } = explore(knowledge, centre, { ...walk, depth: walk.depth ?? 1 });
  const remarks = [...reached.keys()]
    .flatMap((id) => knowledge.mentions.get(id) ?? [])
    .filter((entry) => !entry.node.fields.relation && holds(entry, walk.moment));
  return {
    entities: [...reached.keys()].map((id) => knowledge.entities.get(id)!),
    facts: [...new Set([...crossed, ...remarks])].map((entry) => knowledge.describe(entry, walk.moment.known)),
  };
}

export function shortestPath(knowledge: Knowledge, from: EntityName, to: EntityName, walk: Walk): Fact[] | undefined {
  const ends = idsOf(knowledge, to);
  const { reached } = explore(knowledge, from, walk);
  let step = [...reached].find(([id]) => ends.includes(id))?.[1];
  if (!step) return undefined;
  const path: Fact[] = [];
  for (; step.by; step = reached.get(step.from!)!) path.push(knowledge.describe(step.by, walk.moment.known));
  return path.reverse();
}
