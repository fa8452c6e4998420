import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { removeTemporary } from "../../base/temporary.js";
import { readAll, runCommand, startCommand } from "../process/command.js";
import { type Profile, SYSTEM_PATH } from "../profile.js";
import { findNode, runtimeAt } from "./runtimes.js";
import { which } from "../which.js";
import { type Commands, ProgramError, type RunInput, type RunOutput } from "../program.js";
import { errorOf, limitsOf, makeFolder, MAX_QUOTED, profileOf, type Session } from "./job.js";

/** A compiler needs more than the program that it builds. */
const BUILD_LIMITS = { activeSeconds: 120, seconds: Infinity, memoryMB: 2048, outputKB: 1024 };
const MAX_KEPT_BUILDS = 32;

/** Says that the sandbox is up, and waits for the word, so that the clock starts with the program. */
const STARTER = 'printf .; read -r _; exec "$@"';

/** The folders of programs that were built lately and are not in use, since each stage and repeat runs one again. */
export class Builds {
  private readonly folders = new Map<string, string>();

  take(key: string): string | undefined {
    const folder = this.folders.get(key);
    this.folders.delete(key);
    return folder && existsSync(folder) ? folder : undefined;
  }

  keep(key: string, folder: string): void {
    if (this.folders.has(key)) return removeTemporary(folder);
    this.folders.set(key, folder);
    this.trim(MAX_KEPT_BUILDS);
  }

  trim(most: number): void {
    for (const [key, folder] of this.folders) {
      if (this.folders.size <= most) return;
      this.folders.delete(key);
      removeTemporary(folder);
    }
  }
}

/** A program that is run by commands, for one evaluation. It is built at its first run. */
export class CommandProgram {
  private readonly key: string;
  private built?: Promise<string>;
  private usedSeconds = 0;

  constructor(
    private readonly session: Session,
    private readonly commands: Commands,
    private readonly builds: Builds,
  ) {
    const { source, python, mounts, env } = session.job;
    this.key = JSON.stringify([source.files, commands.build, python, mounts, env]);
  }

  /** One run at a time. */
  async run({ args = [], input, files }: RunInput): Promise<RunOutput> {
    const built = await (this.built ??= this.build()).catch(this.session.fail);
    const folder = files ? withInputs(built, files) : built;
    try {
      const argv = [...this.commands.run, ...args.map(String)];
      const result = await this.time(argv, built, folder, input).catch(this.session.fail);
      if (!(result instanceof ProgramError)) return result;
      if (result.status !== "error") this.session.fail(result);
      throw result;
    } finally {
      if (files) removeTemporary(folder);
    }
  }

  async close(): Promise<void> {
    const folder = await this.built?.catch(() => undefined);
    if (folder) this.builds.keep(this.key, folder);
  }

  private async build(): Promise<string> {
    const kept = this.builds.take(this.key);
    if (kept) return kept;
    const { build } = this.commands;
    const folder = makeFolder(this.session.job.source.files);
    if (!build) return folder;
    try {
      const base = this.profile(build, folder);
      const profile = { ...base, mounts: [...base.mounts, { path: folder, write: true }], limits: BUILD_LIMITS };
      const result = await runCommand(build, profile, { signal: this.session.signal });
      if (result.status === "ok") return folder;
      const said = `${result.stderr}${result.stdout}`.replaceAll(`${folder}/`, "").trim();
      if (result.status !== "error") throw errorOf({ ...result, reason: `its build ${result.reason}` }, "");
      // A compiler's first complaint is the useful one, and tables show only a reason's first line.
      const first = said.split("\n").find((line) => /\berror\b/i.test(line)) ?? result.reason;
      throw new ProgramError(
        "syntax",
        `it does not build: ${first.slice(0, 300)}\n${said.slice(0, MAX_QUOTED)}`.trim(),
      );
    } catch (error) {
      removeTemporary(folder);
      throw error;
    }
  }

  private async time(argv: string[], built: string, folder: string, input: RunInput["input"]) {
    const { seconds, outputKB } = limitsOf(this.session.job);
    const base = this.profile(argv, built);
    const limits = { ...base.limits, outputKB, activeSeconds: Math.max(seconds - this.usedSeconds, 0.001) };
    const profile = { ...base, cwd: folder, mounts: [...base.mounts, { path: folder }], limits };
    const command = startCommand(["/bin/sh", "-c", STARTER, "run", ...argv], profile, this.session.signal);
    const chunks: Buffer[] = [];
    let started: number | undefined;
    command.stdout.on("data", (chunk: Buffer) => {
      if (started !== undefined) return void chunks.push(chunk);
      started = performance.now();
      command.stdin.write("\n");
      command.stdin.end(input);
    });
    const finished = new Promise<number>((resolve) => command.stdout.on("end", () => resolve(performance.now())));
    const [ending, errors, ended] = await Promise.all([command.done, readAll(command.stderr), finished]);
    this.usedSeconds += command.activeSeconds();
    const stderr = errors.toString().replaceAll(`${built}/`, "");
    if (started === undefined && ending.status === "error") throw new Error(`The sandbox did not start: ${stderr}`);
    if (ending.status === "timeout") return new ProgramError("timeout", `ran for more than ${seconds} s`);
    if (ending.status !== "ok") return errorOf(ending, stderr.slice(-MAX_QUOTED));
    // A copy, so that a typed array of any kind can be laid over it.
    const bytes = new Uint8Array(Buffer.concat(chunks));
    return { stdout: new TextDecoder().decode(bytes), bytes, stderr, seconds: (ended - started!) / 1000 };
  }

  /** Throws if the command's program is missing, which is the machine's fault and no verdict. */
  private profile([name]: readonly string[], folder: string): Profile {
    const { job, isolation } = this.session;
    const inImage = isolation === "container";
    const isPython = job.language === "python" || job.python !== undefined || /^python3?$/.test(name);
    const runtime = isPython ? runtimeAt(isolation, job.python) : name === "node" && !inImage ? findNode() : undefined;
    const profile = profileOf(this.session, folder, runtime);
    const path = profile.env?.PATH ?? SYSTEM_PATH;
    if (inImage || name.includes("/") || which(name, path)) return profile;
    const own = which(name);
    throw new Error(
      own
        ? `${own} is outside the sandbox. Add its installation to the task's \`mounts\`, and its folder to \`env.PATH\`.`
        : `The task needs the program ${name}, which is not installed (looked in ${path}).`,
    );
  }
}

/** A new folder with the inputs, and links to what was built. Nothing is written where a build could leave a link. */
function withInputs(built: string, files: NonNullable<RunInput["files"]>): string {
  const folder = makeFolder(files);
  for (const name of readdirSync(built)) {
    if (!existsSync(join(folder, name))) symlinkSync(join(built, name), join(folder, name));
  }
  return folder;
}
