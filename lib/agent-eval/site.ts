import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeTemporary } from "../base/temporary.js";
import { type CommandResult, runCommand } from "../sandbox/process/command.js";
import type { Mount } from "../sandbox/profile.js";
import { Snapshots } from "../agent/workspace/snapshots.js";
import { clip, messageOf } from "../base/text.js";
import { profileOf } from "../agent/permissions/profile.js";
import type { Assignment, LoadedTask } from "./tasks.js";
import { installTs } from "./typescript.js";

/** A busy machine does not lengthen active time, so it fails nobody. */
const LIMITS = { activeSeconds: 30, seconds: 600 };

const READABLE = 'for p; do if cat "$p" || ls "$p/."; then echo "$p" >&3; fi; done 3>&1 >/dev/null 2>&1';
const MISSING = 'for p; do command -v "$p" >/dev/null || echo "$p"; done';

export interface Verdict {
  readonly passed: boolean;
  /** Why not. It never holds the expected output. */
  readonly reason: string;
}

export interface SiteOptions {
  readonly python?: string;
  readonly signal?: AbortSignal;
}

/** The folder of one try at a task: its workspaces, and the sandbox in which the task's scripts run. */
export class Site {
  readonly dir: string;
  /** The folder with the command `ts`, if the task has TypeScript. */
  readonly bin: string | undefined;

  constructor(
    private readonly task: LoadedTask,
    dir: string,
    private readonly options: SiteOptions = {},
  ) {
    mkdirSync(dir, { recursive: true });
    this.dir = realpathSync(dir);
    const paths = Object.keys({ ...task.files, ...task.earlier?.files });
    this.bin = paths.some((path) => path.endsWith(".ts")) ? join(this.dir, "bin") : undefined;
    if (this.bin) installTs(this.bin);
  }

  get mounts(): Mount[] {
    return this.bin ? [{ path: this.bin }] : [];
  }

  /** Throws if the sandbox lacks a program, or would show an agent the checks or the work of others. */
  async inspect(): Promise<void> {
    const { name, source, needs = [] } = this.task;
    const secrets = [...(source ? [realpathSync(source)] : []), this.dir];
    const list = async (script: string, words: readonly string[]): Promise<string> => {
      const result = await this.#bash(script, undefined, words);
      if (result.status !== "ok") throw new Error(`The sandbox does not work: bash ${describe(result)}`);
      return result.stdout.trim().split("\n").join(", ");
    };
    const shown = await list(READABLE, secrets);
    if (shown) {
      throw new Error(
        `An agent could read ${shown}. Keep the tasks, evosage and dir out of /usr and of Python's folders, ` +
          "and leave the sandbox on.",
      );
    }
    const missing = needs.length > 0 && (await list(MISSING, needs));
    if (missing) throw new Error(`The task ${name} needs ${missing}. Install that, or choose other tasks.`);
  }

  /** The workspace of this name, which is made if it is not there. It appears whole or not at all. */
  async workspace(name: string, { files = {}, setup }: Assignment): Promise<string> {
    const [folder, draft] = [join(this.dir, name), join(this.dir, "draft")];
    if (existsSync(folder)) return folder;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
    if (setup) await this.run("setup", setup, draft);
    renameSync(draft, folder);
    return folder;
  }

  /** Runs a script of the task's that has to succeed. */
  async run(what: string, script: string, workspace: string): Promise<void> {
    const result = await this.#bash(`set -e; ${script}`, workspace);
    if (result.status !== "ok") throw new Error(`The ${what} of ${this.task.name} ${describe(result)}`);
  }

  /** The agent's code runs in the checks, so they only print. What they should print never enters the sandbox. */
  async judge(workspace: string): Promise<Verdict> {
    const { signal = new AbortController().signal } = this.options;
    const scratch = join(this.dir, "check");
    const [snapshots, copy] = [new Snapshots(scratch), join(scratch, "copy")];
    try {
      const snapshot = await snapshots.take(workspace, signal).catch((error: NodeJS.ErrnoException) => {
        // A full disk is not the agent's failure. A workspace that is too large or unreadable is.
        if (signal.aborted || (error.code && !/^(EACCES|ENOENT|ENAMETOOLONG)$/.test(error.code))) throw error;
        return messageOf(error);
      });
      if (typeof snapshot === "string") return { passed: false, reason: `The workspace cannot be copied: ${snapshot}` };
      for (const [index, { run, output }] of this.task.checks.entries()) {
        await snapshots.checkOut(snapshot, `${copy}-${index}`, signal);
        const result = await this.#bash(run, `${copy}-${index}`);
        const fault = result.status === "ok" ? difference(output, result.stdout) : describe(result);
        if (fault) return { passed: false, reason: `Check ${index + 1} ${fault}` };
      }
      return { passed: true, reason: "" };
    } finally {
      removeTemporary(scratch);
    }
  }

  #bash(script: string, workspace?: string, words: readonly string[] = []): Promise<CommandResult> {
    const { python, signal } = this.options;
    const mounts = workspace ? this.mounts : [];
    const profile = profileOf({ workspace, write: true, mounts, network: false, python }, { limits: LIMITS });
    const env = { ...profile.env, PATH: [...mounts.map(({ path }) => path), profile.env!.PATH].join(":") };
    return runCommand(["bash", "-c", script, "bash", ...words], { ...profile, env }, { signal });
  }
}

function describe({ reason, stderr }: CommandResult): string {
  const last = stderr.trim().split("\n").at(-1);
  return `${reason}${last ? `: ${clip(last, 200)}` : "."}`;
}

/** Spaces at the end of a line, and blank lines at the end, do not count. */
function difference(expected: string, printed: string): string | undefined {
  const [wanted, got] = [expected, printed].map((text) =>
    text
      .trimEnd()
      .split("\n")
      .map((line) => line.trimEnd()),
  );
  const at = [...wanted, undefined].findIndex((line, index) => line !== got[index]);
  if (at < 0) return undefined;
  return `printed ${got[at] ? JSON.stringify(got[at].slice(0, 120)) : "nothing"} on line ${at + 1}, which is wrong.`;
}
