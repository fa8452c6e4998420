import { type Block, editableBlocks } from "../../program/blocks.js";
import type { Files } from "../../../sandbox/program.js";
import type { Proposal, ProposalRequest } from "../proposer.js";
import { Draft } from "./draft.js";
import { dialectOf, languageOf, readerOf } from "./languages.js";
import { applyLevel, chooseLevel, isOnPlateau, strengthOf } from "./levels.js";
import type { Level, Outline, Site } from "./outline.js";

/** The longest file that is read, in characters. */
export const MAX_FILE_SIZE = 100_000;
/** How many drafts are tried for one proposal. */
const ATTEMPTS = 60;
/** How many characters of source the cache of outlines covers. */
const CACHE_SIZE = 400_000;

/** Makes children. Its only state is a cache of outlines, which changes no result. */
export class Breeder {
  readonly #cache = new Map<string, Outline | string>();
  #cached = 0;

  constructor(private readonly levels: readonly Level[]) {}

  propose(request: ProposalRequest): Proposal {
    const { parent, random } = request;
    const editable = [...editableBlocks(parent.files)];
    // Beside code that can be read, any other file is its data.
    const readable = editable.filter(([path]) => readerOf(path));
    const files = (readable.length > 0 ? readable : editable)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, blocks]) => ({ path, outline: this.#read(path, parent.files[path], blocks) }));
    const usable = files.flatMap(({ path, outline }) => (typeof outline === "string" ? [] : [{ path, outline }]));
    if (usable.length === 0) {
      const faults = files.map(({ path, outline }) => `${path}: ${outline}`).join("; ");
      return { operator: "none", status: "unchanged", reason: `The mutator has nothing to change. ${faults}.` };
    }

    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const { path, outline } = random.weighted(usable, (file) => file.outline.sites.length || 1);
      const donors = request.inspirations
        .filter(({ files }) => Object.hasOwn(files, path) && files[path] !== outline.text)
        .map(({ id, files }) => ({ id, outline: () => this.#readDonor(files, path) }));
      const language = dialectOf(path, outline);
      const levels = this.levels.filter((level) => language.levels?.includes(level) ?? true);
      if (levels.length === 0) continue;
      const level = chooseLevel(levels, request);
      const draft = new Draft(outline, language, random, strengthOf(request), donors);
      const notes = applyLevel(level, draft, isOnPlateau(request));
      if (notes.length === 0) continue;
      const child = { ...parent.files, [path]: draft.toString() };
      if (child[path] === outline.text || child[path].length > MAX_FILE_SIZE || request.isKnown(child)) continue;
      return { operator: level, files: child, donors: [...draft.used], note: notes.join("; ") };
    }
    const reason = `The mutator found no new program in ${ATTEMPTS} tries at the levels: ${this.levels.join(", ")}.`;
    return { operator: "none", status: "unchanged", reason };
  }

  #readDonor(files: Files, path: string): Outline | undefined {
    const outline = this.#read(path, files[path], editableBlocks(files).get(path) ?? []);
    return typeof outline === "string" ? undefined : outline;
  }

  /** A file's outline, or why it has nothing to change. */
  #read(path: string, text: string, blocks: readonly Block[]): Outline | string {
    if (text.length > MAX_FILE_SIZE) return `it has ${text.length} characters, and the limit is ${MAX_FILE_SIZE}`;
    const key = JSON.stringify([path, blocks]) + text;
    const outline = this.#cache.get(key) ?? outlineOf(path, text, blocks, this.levels.join() === "constants");
    // Putting an entry back at the end keeps the map in order of last use.
    if (!this.#cache.delete(key)) this.#cached += key.length;
    this.#cache.set(key, outline);
    for (const oldest of this.#cache.keys()) {
      if (this.#cached <= CACHE_SIZE) break;
      this.#cache.delete(oldest);
      this.#cached -= oldest.length;
    }
    return outline;
  }
}

function outlineOf(path: string, text: string, blocks: readonly Block[], onlyTunes: boolean): Outline | string {
  try {
    const whole = languageOf(path).outline(text, blocks);
    // Once the near neighbours of the real settings are known, every new program would come from a formula's zero.
    const isShape = ({ isData, expression }: Site): boolean => !isData && expression.value === 0;
    const outline = onlyTunes ? { ...whole, sites: whole.sites.filter((site) => !isShape(site)) } : whole;
    return outline.sites.length > 0 || outline.blocks
      ? outline
      : "its editable code holds no number or arithmetic; name a model to evolve it";
  } catch (error) {
    return error instanceof RangeError ? "it is nested too deeply" : (error as Error).message;
  }
}
