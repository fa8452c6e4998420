import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeTemporary } from "../base/temporary.js";
import { type CommandResult, runCommand } from "../sandbox/process/command.js";
import type { Mount } from "../sandbox/profile.js";
import { Snapshots } from "../agent/workspace/snapshots.js";
import { clip, messageOf } from "../base/text.js";
import { profileOf } from "../agent/permissions/profile.js";
import { clearWay, copySource } from "./source.js";
import { type Assignment, hiddenSource, type LoadedTask } from "./tasks.js";
import { installTs } from "./typescript.js";

/** The workspace gets a repository of one commit. A second, which the agent cannot reach, is what the patch is made against. */
const RECORD_START = `git init -q --bare --template= "$1" && git --git-dir="$1" --work-tree=. add -Af &&
  git --git-dir="$1" write-tree >"$1/start" && git init -q --template= && git add -A &&
  git -c user.name=evosage -c user.email=evosage@localhost commit -q --allow-empty -m Start`;
/** A prediction is text, so a patch that is not UTF-8 is written in git's binary form. */
const WRITE_PATCH = `export GIT_DIR="$1" GIT_WORK_TREE=.; rm -f "$1/index.lock"; git add -A --ignore-errors
  write() { git diff --cached --binary --no-renames "$(cat "$GIT_DIR/start")" >"$GIT_DIR/patch"; }
  rm -rf "$1/info"; write || exit
  iconv -f UTF-8 -t UTF-8 "$1/patch" >/dev/null 2>&1 || { mkdir "$1/info" && echo '* -diff' >"$1/info/attributes" && write; }`;

const READABLE = 'for p; do if cat "$p" || ls "$p/."; then echo "$p" >&3; fi; done 3>&1 >/dev/null 2>&1';
const MISSING = 'for p; do command -v "$p" >/dev/null || echo "$p"; done';

export interface Verdict {
  readonly passed: boolean;
  /** Why not. It never holds the expected output. */
  readonly reason: string;
}

export interface SiteOptions {
  readonly python?: string;
  /** The container engine for Harbor's tasks, such as `docker`. Default: they run in the sandbox. */
  readonly engine?: string;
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
    const { name, source, from, hidden } = this.task;
    const needs = [...(this.task.needs ?? []), ...(from ? ["git"] : [])];
    const secrets = [source, from?.folder, hidden?.folder, this.dir].flatMap((path) =>
      path ? realpathSync(path) : [],
    );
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
  async workspace(name: string, job: Assignment): Promise<string> {
    const { from, files = {}, setup } = job;
    const [folder, draft] = [join(this.dir, name), join(this.dir, "draft")];
    if (existsSync(folder)) return folder;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft);
    if (from) copySource(from, draft);
    const hidden = job === this.task ? this.task.hidden : undefined;
    if (hidden && !hidden.folder && !hidden.commit) for (const path of hidden.paths) clearWay(draft, path);
    for (const [path, text] of Object.entries(files)) {
      clearWay(draft, path);
      writeFileSync(join(draft, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
    if (setup) await this.run("setup", setup, draft);
    if (from && job === this.task) {
      rmSync(this.#start, { recursive: true, force: true });
      mkdirSync(this.#start);
      await this.#git(RECORD_START, draft);
    }
    renameSync(draft, folder);
    return folder;
  }

  /** What has changed since the start, but for ignored files, as a patch for `git apply`. Only with `from`. */
  async patch(workspace: string): Promise<Buffer> {
    await this.#git(WRITE_PATCH, workspace);
    return readFileSync(join(this.#start, "patch"));
  }

  /** Runs a script of the task's that has to succeed. */
  async run(what: string, script: string, workspace: string): Promise<void> {
    const result = await this.#bash(`set -e; ${script}`, workspace);
    if (result.status !== "ok") throw new Error(`The ${what} of ${this.task.name} ${describe(result)}`);
  }

  /** The agent's code runs in the checks, so they only print. What they should print never enters the sandbox. */
  async judge(workspace: string): Promise<Verdict> {
    const { signal = new AbortController().signal } = this.options;
    const [scratch, hidden] = [join(this.dir, "check"), hiddenSource(this.task)];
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
        if (hidden) copySource(hidden, `${copy}-${index}`);
        const result = await this.#bash(run, `${copy}-${index}`);
        const fault = result.status === "ok" ? output && difference(output, result.stdout) : describe(result);
        if (fault) return { passed: false, reason: `Check ${index + 1} ${fault}` };
      }
      return { passed: true, reason: "" };
    } finally {
      removeTemporary(scratch);
    }
  }

  get #start(): string {
    return join(this.dir, "start.git");
  }

  /** In the sandbox, since a repository that the agent made can name programs for git to run. */
  async #git(script: string, workspace: string): Promise<void> {
    const mounts = [workspace, this.#start].map((path) => ({ path, write: true }));
    const profile = { mounts, cwd: workspace, limits: { seconds: 1200 } };
    const result = await runCommand(["bash", "-c", script, "bash", this.#start], profile, this.options);
    if (result.status !== "ok") throw new Error(`In the workspace of ${this.task.name}, git ${describe(result)}`);
  }

  #bash(script: string, workspace?: string, words: readonly string[] = []): Promise<CommandResult> {
    const { python, signal } = this.options;
    const mounts = workspace ? this.mounts : [];
    // A busy machine does not lengthen active time, so it fails nobody.
    const activeSeconds = this.task.seconds ?? 30;
    const limits = { activeSeconds, seconds: Math.max(600, 20 * activeSeconds), outputKB: 65_536 };
    const profile = profileOf({ workspace, write: true, mounts, network: false, python }, { limits });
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
