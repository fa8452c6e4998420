// A document's passages are facts. Those of an earlier version are superseded, so that notes which cite them stay.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { push } from "../../base/lists.js";
import { readTextFile } from "../../base/text-file.js";
import { messageOf } from "../../base/text.js";
import type { CheckedFact } from "../graph/facts.js";
import { type Knowledge, toMoment } from "../graph/knowledge.js";
import { type Entry, holds } from "../graph/timeline.js";
import type { Tended } from "../upkeep/tended.js";
import { filesIn } from "./files.js";
import { passagesOf } from "./passages.js";

const MAX_MEGABYTES = 10;
/** A file's path is its passages' thread. */
const MAX_PATH = 1000;

/** What loading did, by the files' absolute paths. */
export interface Ingestion {
  readonly added: string[];
  readonly changed: string[];
  readonly unchanged: string[];
  /** Files that are gone, or are now left out. */
  readonly removed: string[];
  /** Files that are not text, are too large or cannot be read. Any earlier passages of theirs stay. */
  readonly skipped: { readonly path: string; readonly reason: string }[];
  /** How many passages were written. */
  passages: number;
}

type Outcome = "added" | "changed" | "unchanged" | "removed";
/** A passage's `data`. `via` is the file or folder that was given. */
type Mark = { readonly document?: { readonly sha256: string; readonly via: string } };

const markOf = ({ node: { fields } }: Entry): Mark["document"] =>
  fields.data?.startsWith('{"document":{"sha256"') ? (JSON.parse(fields.data) as Mark).document : undefined;

/** Links are followed as far as the path exists. */
const realPath = (path: string): string =>
  existsSync(path) || dirname(path) === path ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

/** The passages in force, by file. It reads only the facts that are new since it last looked. */
class Shelf {
  #of?: Knowledge;
  #seen = 0;
  #byFile = new Map<string, Entry[]>();

  follow(knowledge: Knowledge): this {
    if (this.#of !== knowledge) [this.#of, this.#seen, this.#byFile] = [knowledge, 0, new Map()];
    for (const entry of knowledge.entries.slice(this.#seen)) {
      if (markOf(entry) && entry.node.fields.thread) push(this.#byFile, entry.node.fields.thread, entry);
    }
    this.#seen = knowledge.entries.length;
    return this;
  }

  get files(): string[] {
    return [...this.#byFile.keys()].filter((file) => this.passages(file).length > 0);
  }

  passages(file: string): Entry[] {
    return (this.#byFile.get(file) ?? []).filter((entry) => holds(entry, toMoment({})));
  }
}

export async function ingest(memory: Tended, paths: readonly string[]): Promise<Ingestion> {
  const result: Ingestion = { added: [], changed: [], unchanged: [], removed: [], skipped: [], passages: 0 };
  const shelf = new Shelf();
  for (const path of paths) await load(memory, shelf, path, result);
  return result;
}

async function load(memory: Tended, shelf: Shelf, path: string, result: Ingestion): Promise<void> {
  const via = realPath(resolve(path));
  const stats = statSync(via, { throwIfNoEntry: false });
  const known = await memory.read((knowledge) => shelf.follow(knowledge).files.filter((file) => isWithin(via, file)));
  if (!stats && known.length === 0) throw new Error(`There is no file or folder ${path}.`);

  /** All of a file's passages change at once. If another writer was at the same file, it looks again. */
  async function replace(file: string, text: string): Promise<Outcome> {
    const document = { sha256: sha256(text), via };
    for (;;) {
      const [old, seq] = await memory.read(
        (knowledge) => [shelf.follow(knowledge).passages(file), knowledge.entries.at(-1)?.node.seq ?? 0] as const,
      );
      if (old.length > 0 && old.every((entry) => markOf(entry)!.sha256 === document.sha256)) return "unchanged";
      const fresh = passagesOf(file, text).map(({ text, first, last }): CheckedFact => {
        return { text, thread: file, source: `${file}:${first}-${last}`, data: { document } };
      });
      if (old.length + fresh.length === 0) return "unchanged";
      const facts = old.length > 0 ? [ending(file, old), ...fresh] : fresh;
      if ((await memory.write(facts, { seq, matters: ({ fields }) => fields.thread === file })).length === 0) continue;
      result.passages += fresh.length;
      return old.length === 0 ? "added" : fresh.length > 0 ? "changed" : "removed";
    }
  }

  const files = new Set(!stats ? [] : stats.isDirectory() ? filesIn(via) : [via]);
  for (const file of files) {
    let text: string;
    try {
      if (file.length > MAX_PATH) throw new Error(`The path ${file} is over the limit of ${MAX_PATH} characters.`);
      text = readTextFile(file, MAX_MEGABYTES);
    } catch (error) {
      if (file === via) throw error;
      result.skipped.push({ path: file, reason: messageOf(error) });
      continue;
    }
    result[await replace(file, text)].push(file);
  }
  for (const file of known.filter((one) => !files.has(one))) {
    // A hidden or ignored file that was asked for by itself stays for as long as it exists.
    const isOwn = shelf.passages(file).some((entry) => isWithin(markOf(entry)!.via, via));
    if (isOwn || !existsSync(file)) result[await replace(file, "")].push(file);
  }
}

/** A fact that supersedes the old passages, and is itself over as soon as it is written. */
function ending(file: string, old: readonly Entry[]): CheckedFact {
  const now = Date.now();
  const [at, until] = [now - 1, now].map((time) => new Date(time).toISOString());
  const supersedes = old.map(({ node }) => node.id);
  return { text: `${basename(file)} was changed or removed.`, thread: file, source: file, at, until, supersedes };
}
