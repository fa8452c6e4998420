import { ENTITY_LINKS } from "./knowledge.js";
import { mustGet, type Node, type Store, targets } from "./store.js";

/** A node with one of these links is made from its target, or is part of it. */
const DEPENDS = ["cites", "replaces", "in", "child-of", ...ENTITY_LINKS];

/** Removes items with all that derives from them, and the entities that nothing else is about. Returns the ids. */
export async function erase(store: Store, ids: readonly string[]): Promise<string[]> {
  const doomed = new Map<string, Node>();
  for (let found = await mustGet(store, ids); found.length > 0;) {
    for (const node of found) doomed.set(node.id, node);
    const wave = found.map(({ id }) => id);
    const next = [...(await store.linkedTo(wave, DEPENDS)), ...(await store.get(found.flatMap(mergedInto)))];
    found = next.filter(({ id }) => !doomed.has(id));
  }
  const entities = new Set([...doomed.values()].flatMap((node) => ENTITY_LINKS.flatMap((type) => targets(node, type))));
  for (const { id, links } of await store.linkedTo([...entities], DEPENDS)) {
    if (!doomed.has(id)) for (const { to } of links) entities.delete(to);
  }
  const erased = [...new Set([...doomed.keys(), ...entities])];
  if (erased.length > 0) await store.remove(erased);
  return erased;
}

/** The parts of a merged fact say what it says, so they would bring its text back. */
const mergedInto = (node: Node): string[] =>
  node.fields.merged ? targets(node, "supersedes").filter((id) => targets(node, "cites").includes(id)) : [];
