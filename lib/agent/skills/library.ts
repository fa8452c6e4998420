import { mkdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../base/hash.js";
import { acquireLock, LockedError } from "../../store/lock.js";
import type { Access } from "../permissions/access.js";
import { admit, AdmissionError, examplesFor } from "./admission.js";
import { checkInput } from "./checks.js";
import { execute, type Result } from "./execute.js";
import { parseFolder, renderFolder } from "./folder.js";
import { canonical, toJson } from "./json.js";
import { Records } from "./records.js";
import { folderNames, hashTree, OWN, shelve } from "./shelf.js";
import { search } from "./search.js";
import type { Skill, SkillContent, SkillOrigin, SkillTool, ToolDraft, ToolExample, ToolFailure } from "./skill.js";
import { readTree, type Tree } from "./file-set.js";

export interface AddOptions {
  /** Default `{ by: "human" }`, or `{ by: "folder" }` for a folder. */
  readonly origin?: SkillOrigin;
  /** The inputs of earlier examples that no longer hold. Default none. */
  readonly withdraw?: readonly unknown[];
}

/** A call of a tool failed. `failure` is its record. */
export class ToolError extends Error {
  override readonly name = "ToolError";

  constructor(
    skill: Skill,
    readonly failure: Pick<ToolFailure, "id" | "status" | "reason">,
  ) {
    super(`${skill.name} (version ${skill.version}) failed: ${failure.reason}`);
  }
}

/** The skills of one folder, for callers with different rights. The SQLite file is the truth, and the folders its copies. */
export class Library {
  readonly dir: string;
  readonly records: Records;
  /** Why each folder that is not admitted was refused, by its name. */
  readonly refused = new Map<string, string>();
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(dir: string) {
    if (statSync(dir, { throwIfNoEntry: false })?.isFile())
      throw new Error(`${dir} is a file, not a folder of skills.`);
    mkdirSync(join(dir, OWN), { recursive: true });
    this.dir = realpathSync(dir);
    this.records = new Records(join(this.dir, OWN, "library.db"));
  }

  /** Follows what people did to the folders: admits new and edited ones, and retires skills whose folder is gone. */
  async refresh(access: Access): Promise<void> {
    const { records } = this;
    this.refused.clear();
    const unknown = records.exclusively(() => {
      const names = folderNames(this.dir);
      for (const { name } of records.currents()) if (!names.includes(name)) records.setCurrent(name, undefined);
      return names.filter((name) => !this.recognise(name));
    });
    for (const name of unknown) {
      await this.addFolder(join(this.dir, name), {}, access).catch((error: Error) => {
        access.signal?.throwIfAborted();
        this.refused.set(name, error.message);
      });
    }
  }

  /** The names of its folders, admitted yet or not. */
  names(): string[] {
    return folderNames(this.dir);
  }

  get(name: string, version?: number): Skill {
    const skill = this.records.version(name, version);
    if (skill) return skill;
    if (version !== undefined && this.records.latest(name)) throw new Error(`${name} has no version ${version}.`);
    const near = search(this.records.currents(), String(name), 3).map((other) => other.name);
    const hint = this.refused.get(name) ?? (near.length ? `The nearest: ${near.join(", ")}.` : "");
    throw new Error(`There is no skill ${JSON.stringify(name)}. ${hint}`.trim());
  }

  tool(name: string): Skill & { readonly tool: SkillTool } {
    const { tool, ...skill } = this.get(name);
    if (!tool) throw new Error(`${name} is instructions to read, and cannot be called.`);
    return { ...skill, tool };
  }

  /** Admits a draft as the next version. Its folder will hold the inherited examples too. */
  async addDraft(draft: ToolDraft, options: AddOptions, access: Access): Promise<Skill> {
    const tree = renderFolder(draft);
    try {
      return await this.add(tree, { ...options, origin: options.origin ?? { by: "human" } }, access, (examples) =>
        renderFolder({ ...draft, examples }),
      );
    } catch (error) {
      if (error instanceof AdmissionError) {
        this.records.addRefusal({ draft, problems: access.mask?.(error.problems) ?? error.problems }, access.author);
      }
      throw error;
    }
  }

  /** Admits a folder as the next version, with its files as they are. */
  async addFolder(path: string, options: AddOptions, access: Access): Promise<Skill> {
    const folder = resolve(path.replace(/[\\/]skill\.md$/i, ""));
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${folder}.`);
    const tree = readTree(folder, "skill");
    const { name } = parseFolder(tree);
    if (name !== basename(folder))
      throw new Error(`SKILL.md names it ${name}, so its folder must not be ${basename(folder)}.`);
    return this.add(tree, { ...options, origin: options.origin ?? { by: "folder" } }, access, () => tree);
  }

  /** The examples that the next version of a tool must pass. */
  required(
    name: string,
    tool: Pick<SkillTool, "examples" | "profile">,
    withdraw: readonly unknown[] = [],
  ): ToolExample[] {
    const earlier = this.records.versions(name).findLast((skill) => skill.tool)?.tool!.examples ?? [];
    return examplesFor(tool, earlier, this.corrected(name), withdraw);
  }

  /** Makes a version the current one. */
  use(name: string, version: number): Skill {
    return this.records.exclusively(() => {
      const skill = this.get(name, version);
      this.records.setCurrent(name, version);
      shelve(this.dir, name, this.records.tree(skill), (hash) => this.records.matching(name, "hash", hash).length > 0);
      this.refused.delete(name);
      return skill;
    });
  }

  /** Calls the current version, and records the call. A failed call leaves the tool's state as it was. */
  async call(name: string, given: unknown, access: Access): Promise<unknown> {
    const input: unknown = JSON.parse(toJson(given, "The input"));
    const skill = this.tool(name);
    const { tool, version } = skill;
    const { mask = (value) => value, readOnly } = access;
    const run = async (): Promise<unknown> => {
      const [at, started, misfit] = [Date.now(), performance.now(), checkInput(tool, input)];
      const state = tool.profile.state ? this.records.state(name) : new Map();
      const result: Result = misfit
        ? { ok: false, status: "arguments", reason: misfit }
        : await execute({ name, tool, tree: this.records.tree(skill) }, input, state, access);
      const seconds = (performance.now() - started) / 1000;
      this.records.addCall(name, {
        version,
        at,
        caller: access.caller ?? null,
        seconds,
        ok: result.ok,
        input: mask(input),
      });
      if (result.ok) {
        if (readOnly && hashTree(result.state) !== hashTree(state))
          throw new Error(`You are read-only, and this call would change the state of ${name}.`);
        if (tool.profile.state) this.records.setState(name, result.state);
        return result.output;
      }
      const { status, reason } = mask(result);
      throw new ToolError(skill, {
        id: this.records.addFailure(name, { version, input: mask(input), status, reason }),
        status,
        reason,
      });
    };
    return tool.profile.state ? this.inTurn(name, run, access.signal) : run();
  }

  /** Records a wrong result of the current version, and returns the record's id. */
  report(name: string, { input, expected, reason }: { input: unknown; expected?: unknown; reason?: string }): number {
    const { version } = this.tool(name);
    toJson(input, "The input");
    return this.records.exclusively(() => {
      const same = this.records
        .failures(name)
        .find((old) => old.version === version && canonical(old.input) === canonical(input));
      const failure = {
        version,
        input,
        status: "wrong",
        reason: String(reason ?? "The result was reported as wrong."),
      };
      const id = same?.id ?? this.records.addFailure(name, failure);
      if (expected !== undefined) this.expect(id, expected);
      return id;
    });
  }

  expect(failure: number, expected: unknown): void {
    if (!this.records.setExpected(failure, toJson(expected, "The expected answer")))
      throw new Error(`There is no failure ${failure}.`);
  }

  snapshot(name: string, signal?: AbortSignal): Promise<number> {
    return this.inTurn(this.stateful(name), async () => this.records.addSnapshot(name), signal);
  }

  /** Snapshot 0 is the empty state. */
  restore(name: string, snapshot: number, signal?: AbortSignal): Promise<void> {
    const state = snapshot === 0 ? new Map() : this.records.snapshot(this.stateful(name), snapshot);
    if (!state) throw new Error(`${name} has snapshots 0 to ${this.records.lastSnapshot(name)}, not ${snapshot}.`);
    return this.inTurn(this.stateful(name), async () => this.records.setState(name, state), signal);
  }

  private stateful(name: string): string {
    if (!this.tool(name).tool.profile.state) throw new Error(`${name} keeps no state.`);
    return name;
  }

  private corrected(name: string): ToolFailure[] {
    return this.records.failures(name, { unsettled: true }).filter(({ expected }) => expected !== undefined);
  }

  /** Whether a folder holds a version that the library has. That version then becomes the current one. */
  private recognise(name: string): boolean {
    let versions: number[];
    try {
      versions = this.records.matching(name, "hash", hashTree(readTree(join(this.dir, name), "skill")));
    } catch {
      // Adding the folder meets the same fault, and reports it.
      return false;
    }
    const current = this.records.version(name)?.version;
    if (versions.length && !versions.includes(current ?? 0)) this.records.setCurrent(name, versions[0]);
    return versions.length > 0;
  }

  private async add(
    tree: Tree,
    { origin, withdraw = [] }: AddOptions & { origin: SkillOrigin },
    access: Access,
    treeWith: (examples: readonly ToolExample[]) => Tree,
  ): Promise<Skill> {
    const { records } = this;
    if (typeof origin?.by !== "string")
      throw new Error('An origin says who made the version, as { by: "human" } does.');
    if (!Array.isArray(withdraw)) throw new Error("withdraw must be a list of inputs.");
    toJson({ origin, withdraw }, "The options");
    const submitted = parseFolder(tree);
    const { name } = submitted;
    const submission = sha256(canonical([hashTree(tree), withdraw]));
    for (;;) {
      const [repeated] = records.matching(name, "submission", submission);
      // A cell that is run again must not undo the versions that came after it.
      if (repeated) return records.version(name) ? this.get(name, repeated) : this.use(name, repeated);
      const [latest, corrected] = [records.latest(name), this.corrected(name)];
      let content: SkillContent = submitted;
      if (submitted.tool) {
        const tool = { ...submitted.tool, examples: this.required(name, submitted.tool, withdraw) };
        content = { ...submitted, tool: await admit({ name, tool, tree }, access) };
      }
      const files = treeWith(content.tool?.examples ?? []);
      const added = records.exclusively(() => {
        // Someone else added a version meanwhile, whose examples this one must pass too.
        if (records.latest(name) !== latest) return undefined;
        const { version } = records.addVersion(content, files, origin, submission);
        if (content.tool) records.settle(corrected, version);
        return this.use(name, version);
      });
      if (added) return added;
    }
  }

  /** Runs `work` while no other call, in any process, holds this tool's state. */
  private inTurn<T>(name: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const turn = (this.turns.get(name) ?? Promise.resolve()).then(async () => {
      const release = await waitForLock(join(this.dir, OWN, `${name}.lock`), signal);
      return work().finally(release);
    });
    this.turns.set(
      name,
      turn.catch(() => {}),
    );
    return turn;
  }
}

async function waitForLock(path: string, signal?: AbortSignal): Promise<() => void> {
  for (; ; await sleep(100, undefined, { signal })) {
    try {
      return acquireLock(path);
    } catch (error) {
      if (!(error instanceof LockedError)) throw error;
    }
  }
}
