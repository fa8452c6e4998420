import { z } from "zod";
import { writeWhole } from "../../base/files.js";
import { parseOptions } from "../../base/options.js";
import { readLines } from "../../base/text-file.js";
import { filled, id, label, linkType, time } from "./input.js";
import { wellFormed } from "../../base/text.js";
import { everything, type Kind, type Node, type Store } from "./store.js";
import { attempt } from "../../base/values.js";

const HEADER = { format: "evosage-memory", version: 2 };
const BATCH = 5000;

const flag = z.literal("true").optional();
const data = z
  .string()
  .refine((text) => parseJson(text) !== undefined, "must be JSON text")
  .optional();
const line = <K extends Kind, Fields extends z.ZodRawShape>(kind: K, fields: Fields) =>
  z.strictObject({
    id,
    kind: z.literal(kind),
    text: z.string().overwrite(wellFormed),
    fields: z.strictObject(fields),
    links: z.array(z.strictObject({ type: linkType, to: id })),
  });
const node = z.discriminatedUnion("kind", [
  line("run", { at: time, data }),
  line("event", { type: label, at: time, data }),
  line("entity", { type: label }),
  line("fact", {
    ...{ speaker: label.optional(), thread: label.optional(), source: filled(4000).optional() },
    ...{ at: time, until: time.optional(), learnt: time },
    ...{ inferred: flag, relation: label.optional(), single: flag, bare: flag, merged: flag, data },
    ...{ placed: flag, repeat: flag },
  }),
]);

export function parseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}

/** Writes a project as JSON Lines: a header, then every node in the order of writing. Returns their number. */
export async function exportTo(store: Store, path: string): Promise<number> {
  // Each kind is read before those that it links to, so that a writer at work leaves few links without a target.
  const kinds = [];
  for (const kind of ["fact", "event", "run", "entity"] as const) kinds.push(await everything(store, kind));
  const nodes = kinds.flat().sort((a, b) => a.seq - b.seq);
  const lines = nodes.map(({ id, kind, text, fields, links }) => {
    const sorted = Object.fromEntries(Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)));
    return `${JSON.stringify({ id, kind, text, fields: sorted, links })}\n`;
  });
  writeWhole(path, [`${JSON.stringify({ ...HEADER, items: nodes.length })}\n`, ...lines]);
  return nodes.length;
}

/** Checks the whole file, then adds the nodes that the project lacks. Returns their number. */
export async function importFrom(store: Store, path: string): Promise<number> {
  for (const trial = readNodes(path); !trial.next().done;);
  let [added, batch] = [0, [] as Node[]];
  for (const item of readNodes(path)) {
    if (batch.push(item) < BATCH) continue;
    added += await store.append(batch);
    batch = [];
  }
  return batch.length > 0 ? added + (await store.append(batch)) : added;
}

/** A line at a time, so that an export of any size can be read. */
function* readNodes(path: string): Generator<Node> {
  let header: Record<string, unknown> | undefined;
  let [number, items] = [0, 0];
  for (const text of readLines(path)) {
    const where = `${path}, line ${++number}`;
    if (!text.trim()) continue;
    const value = parseJson(text.trim());
    if (!header) header = checkHeader(path, value);
    else if (value === undefined) throw new Error(`${where} is not JSON.`);
    else {
      items++;
      yield parseOptions(node, value, where);
    }
  }
  if (items < Number(checkHeader(path, header).items)) {
    throw new Error(
      `${path} is cut short: it has ${items} of ${header!.items} items. If that is meant, correct "items" in its first line.`,
    );
  }
}

function checkHeader(path: string, value: unknown): Record<string, unknown> {
  const header = value as Record<string, unknown> | undefined;
  if (header?.format !== HEADER.format) {
    throw new Error(
      `${path} is not an exported memory: its first line must be a header such as ${JSON.stringify(HEADER)}.`,
    );
  }
  if (![1, HEADER.version].includes(Number(header.version))) {
    throw new Error(
      `${path} has format version ${header.version} and this evosage reads up to ${HEADER.version}, so upgrade evosage.`,
    );
  }
  return header;
}
