import { partsOf } from "../graph/facts.js";
import { ENTITY_LINKS, type Knowledge } from "../graph/knowledge.js";
import { mustGet, type Node, type Store, targets } from "../storage/store.js";
import { standIn } from "../graph/timeline.js";

/** A node with one of these links is made from its target, or is part of it. */
const DEPENDS = ["cites", "replaces", "in", "child-of", ...ENTITY_LINKS];

const ATTEMPTS = 10;

/** Removes items with all that derives from them, and the entities that nothing else is about. Returns the ids. */
export async function erase(store: Store, ids: readonly string[], read: () => Promise<Knowledge>): Promise<string[]> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const erased = await withDerived(store, ids, read);
    // Another writer may have derived something from them meanwhile.
    if (erased.length === 0 || (await store.remove(erased, DEPENDS))) return erased;
  }
  throw new Error("Nothing was erased, because another writer keeps adding to these items. Stop it and erase again.");
}

async function withDerived(store: Store, ids: readonly string[], read: () => Promise<Knowledge>): Promise<string[]> {
  const doomed = new Map<string, Node>();
  for (let found = await mustGet(store, ids); found.length > 0;) {
    for (const node of found) doomed.set(node.id, node);
    const wave = found.map(({ id }) => id);
    // The parts of a merged fact, and the repeats that a relation stands for, would bring its text back.
    const same = found.flatMap(partsOf);
    if (found.some(({ fields }) => fields.relation)) same.push(...repeatsOf(await read(), wave));
    const next = [...(await store.linkedTo(wave, DEPENDS)), ...(await store.get(same))];
    found = next.filter(({ id }) => !doomed.has(id));
  }
  const entities = new Set([...doomed.values()].flatMap((node) => ENTITY_LINKS.flatMap((type) => targets(node, type))));
  for (const { id, links } of await store.linkedTo([...entities], DEPENDS)) {
    if (!doomed.has(id)) for (const { to } of links) entities.delete(to);
  }
  return [...new Set([...doomed.keys(), ...entities])];
}

function repeatsOf({ byId }: Knowledge, ids: readonly string[]): string[] {
  const going = new Set(ids.map((id) => byId.get(id)));
  return [...new Set([...going].map((entry) => entry?.series))]
    .flatMap((series) => series?.entries ?? [])
    .filter((entry) => standIn(entry) && going.has(standIn(entry)))
    .map(({ node }) => node.id);
}
