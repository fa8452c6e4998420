import { existsSync, realpathSync } from "node:fs";
import { z } from "zod";
import { interruptible } from "../../base/interrupt.js";
import { parseOptions } from "../../base/options.js";
import type { Access } from "../permissions/access.js";
import { draftOf } from "./folder.js";
import { type AddOptions, Library } from "./library.js";
import { protectPython } from "../permissions/python.js";
import type { ToolUse } from "./records.js";
import { search } from "./search.js";
import type { Skill, ToolDraft, ToolFailure } from "./skill.js";

/** The most that a tool may have. Each gets only the part that its profile asks for. */
export interface SkillsOptions {
  /** The folder for tools that work on a workspace. Default none. */
  readonly workspace?: string;
  /** Default none. */
  readonly mounts?: readonly { readonly path: string; readonly write?: boolean }[];
  /** Default false. */
  readonly network?: boolean;
  /** An interpreter, or the folder of a virtual environment. Default `python3`. */
  readonly python?: string;
  /** `none` runs tools with all your own rights. Default: the sandbox that works here. */
  readonly isolation?: "none";
}

const existing = z
  .string()
  .refine(existsSync, "it does not exist")
  .transform((path) => realpathSync(path));
const optionsSchema = z.strictObject({
  workspace: existing.optional(),
  mounts: z.array(z.strictObject({ path: existing, write: z.boolean().optional() })).default([]),
  network: z.boolean().default(false),
  python: z.string().optional(),
  isolation: z.literal("none").optional(),
});

/** Opens or creates a folder of skills, and admits those that are new or were edited. Any number of processes may. */
export async function openSkills(dir: string, options: SkillsOptions = {}): Promise<Skills> {
  if (typeof dir !== "string" || !dir) throw new Error('openSkills needs a folder, as in openSkills("skills").');
  const { mounts, ...rest } = parseOptions(optionsSchema, options, "openSkills");
  const access = protectPython({ ...rest, write: true, mounts });
  const library = new Library(dir);
  const skills = new Skills(library, { ...access, mounts: [...access.mounts, { path: library.dir }] });
  await skills.refresh();
  return skills;
}

/** A library of versioned tools and instructions, kept as Agent Skills folders. */
export class Skills {
  readonly dir: string;
  readonly #library: Library;
  readonly #access: Access;

  /** @internal */
  constructor(library: Library, access: Access) {
    this.dir = library.dir;
    this.#library = library;
    this.#access = access;
  }

  /** The folders that were not admitted at the last refresh, and why. */
  get refused(): { name: string; reason: string }[] {
    return [...this.#library.refused].map(([name, reason]) => ({ name, reason }));
  }

  /** Admits the folders that are new or were edited, and retires the skills whose folder was deleted. */
  refresh(): Promise<void> {
    return this.#run((access) => this.#library.refresh(access));
  }

  /** The current version of each skill. */
  list(): Skill[] {
    return this.#library.records.currents();
  }

  /** Best first. `limit` defaults to 10. */
  search(query: string, { limit = 10 }: { readonly limit?: number } = {}): Skill[] {
    return search(this.list(), query, limit);
  }

  /** Without a number, the current version. */
  get(name: string, version?: number): Skill {
    return this.#library.get(name, version);
  }

  versions(name: string): Skill[] {
    return this.#library.records.versions(name);
  }

  /**
   * Admits a draft or a folder as the next version, which becomes the current one; or throws an `AdmissionError`.
   * Adding the same again returns the version that it made, and changes nothing.
   */
  add(source: ToolDraft | string, options: AddOptions = {}): Promise<Skill> {
    const library = this.#library;
    return this.#run((access) =>
      typeof source === "string"
        ? library.addFolder(source, options, access)
        : library.addDraft(source, options, access),
    );
  }

  /** A version as a draft without its examples, which the next inherits: `add({ ...draft(name), code })`. */
  draft(name: string, version?: number): ToolDraft {
    const skill = this.get(name, version);
    return { ...draftOf(skill, this.#library.records.tree(skill)), examples: [] };
  }

  /** Makes a version the current one. */
  use(name: string, version: number): Skill {
    return this.#library.use(name, version);
  }

  /** Calls the current version in the sandbox. A failure is recorded, and thrown as a `ToolError`. */
  call<T = unknown>(name: string, input: unknown = {}): Promise<T> {
    return this.#run((access) => this.#library.call(name, input, access)) as Promise<T>;
  }

  /** The last `limit` calls, oldest first. `limit` defaults to 1,000. */
  usage(name: string, { limit = 1000 }: { readonly limit?: number } = {}): ToolUse[] {
    return this.#library.records.calls(name, limit);
  }

  /** Of all versions, oldest first. */
  failures(name: string): ToolFailure[] {
    return this.#library.records.failures(name);
  }

  /** Records a wrong result, and returns the id of the failure. */
  report(
    name: string,
    wrong: { readonly input: unknown; readonly expected?: unknown; readonly reason?: string },
  ): number {
    return this.#library.report(name, wrong);
  }

  /** Gives a failure its right answer, which the next version must give. */
  expect(failure: number, expected: unknown): void {
    this.#library.expect(failure, expected);
  }

  /** Saves a tool's state, and returns the number of the snapshot. */
  snapshot(name: string): Promise<number> {
    return this.#run(({ signal }) => this.#library.snapshot(name, signal));
  }

  /** Snapshot 0 is the empty state. */
  restore(name: string, snapshot: number): Promise<void> {
    return this.#run(({ signal }) => this.#library.restore(name, snapshot, signal));
  }

  close(): void {
    this.#library.records.close();
  }

  #run<T>(work: (access: Access) => Promise<T>): Promise<T> {
    return interruptible((signal) => work({ ...this.#access, signal }));
  }
}
