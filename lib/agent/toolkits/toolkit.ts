import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import { packagePath } from "../../base/package.js";
import { removeTemporary, temporaryFolder } from "../../base/temporary.js";
import { readTextFile } from "../../base/text-file.js";
import { type CommandResult, runCommand, startCommand } from "../../sandbox/process/command.js";
import type { Mount, Profile } from "../../sandbox/profile.js";
import { which } from "../../sandbox/which.js";
import type { Access } from "../permissions/access.js";
import { parsePage } from "../skills/folder.js";
import type { BuiltIn } from "../skills/using-tools.js";
import type { ToolContext } from "../tools/tool.js";
import { Confined } from "./confined.js";
import { INTERRUPTIBLE, Session } from "./session.js";
import { type AccessOf, profileOf } from "../permissions/profile.js";

/** What a toolkit is given for one call. */
export interface Bench {
  readonly access: Access;
  readonly files: Confined;
  readonly memory: ToolContext["memory"];
  readonly stateDir: string;
  readonly signal: AbortSignal;
  /** A folder that this call's commands share. What they leave there may be a link, so only they should read it. */
  readonly scratch: string;
  /** Runs a program of this machine, or one by its path, in the sandbox. */
  run(argv: readonly string[], options?: RunOptions): Promise<CommandResult>;
  /** The caller's session of this toolkit, if one is open. */
  readonly session: Session | undefined;
  /** Starts a session in place of that one. It keeps the scratch folder, and ends with the caller's task. */
  open(argv: readonly string[], options?: RunOptions): Promise<Session>;
}

export interface RunOptions {
  readonly input?: string | Uint8Array;
  /** Processor time plus time asleep. Default 120. */
  readonly seconds?: number;
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  /** A command that starts the program. */
  readonly before?: readonly string[];
  /** Default 4,096. */
  readonly outputKB?: number;
  readonly mounts?: readonly Mount[];
}

/** A built-in skill. Its description and instructions are in skills/<name>/SKILL.md, beside this file. */
export interface Toolkit<Args = unknown> {
  readonly name: string;
  readonly parameters: z.ZodType<Args>;
  run(args: Args, bench: Bench): Promise<string>;
}

export const defineToolkit = <Args>(toolkit: Toolkit<Args>): Toolkit<Args> => toolkit;

const JOERN = "run npm run joern in evosage's folder, and add the folder that it prints to the PATH";
const HINTS: Record<string, string> = {
  clang: "apt install clang libclang-rt-dev",
  "clang++": "apt install clang libclang-rt-dev",
  "llvm-cov": "apt install llvm",
  "llvm-cxxfilt": "apt install llvm",
  "llvm-profdata": "apt install llvm",
  "afl-fuzz": "apt install afl++",
  "afl-clang-fast": "apt install afl++",
  "afl-clang-fast++": "apt install afl++",
  gdb: "apt install gdb",
  java: "apt install default-jre-headless",
  "joern-parse": JOERN,
  "joern-flow": JOERN,
};

/** The path of a program, or an error that says how to install it. */
export function need(program: string): string {
  const path = which(program);
  if (!path) throw new Error(`${program} is not installed. To install it: ${HINTS[program]}.`);
  return path;
}

/** What the sandbox must show for a program that is installed outside the system's folders, as conda's are. */
export function installationOf(path: string): Mount[] {
  const home = dirname(realpathSync(path));
  const paths = [path, home, ...(basename(home) === "bin" ? [join(home, "../lib")] : [])];
  return paths
    .filter((part) => existsSync(part) && part !== homedir() && !/^\/(usr|bin|lib)(\/|$)/.test(part))
    .map((part) => ({ path: part }));
}

export function toBuiltIn(toolkit: Toolkit, accessOf: AccessOf): BuiltIn {
  const page = packagePath(`lib/agent/toolkits/skills/${toolkit.name}/SKILL.md`);
  const { name, description, instructions } = parsePage(readTextFile(page, 1));
  const sessions = new Map<string, Session>();
  async function run(args: unknown, context: ToolContext): Promise<string> {
    const { agentId, stateDir, signal } = context;
    const [access, scratch] = [accessOf(context), temporaryFolder("tool")];
    const launch = ([program, ...rest]: readonly string[], options: RunOptions, more: Partial<Profile>) => {
      const { env, cwd = access.workspace, before = [], mounts: given = [] } = options;
      const path = program in HINTS ? need(program) : program;
      const mounts = [...(program in HINTS ? installationOf(path) : []), ...given, { path: scratch, write: true }];
      const limits = { memoryMB: 4096, ...more.limits };
      const profile = profileOf({ ...access, network: false }, { ...more, mounts, cwd, env, limits });
      return [[...before, path, ...rest], profile] as const;
    };
    const known = sessions.get(agentId);
    let opened: Session | undefined;
    try {
      return await toolkit.run(args, {
        ...{ access, scratch, stateDir, signal, files: new Confined(access) },
        memory: access.readOnly ? undefined : context.memory,
        session: known?.isOpen ? known : undefined,
        run(argv, options = {}) {
          const { input, seconds = 120, outputKB = 4096 } = options;
          const limits = { activeSeconds: seconds, seconds: 30 + 20 * seconds, outputKB };
          return runCommand(...launch(argv, options, { limits }), { input, signal });
        },
        async open(argv, options = {}) {
          await known?.close();
          const command = startCommand(...launch(argv, { ...options, before: INTERRUPTIBLE }, { pipes: 1 }));
          const session = (opened = new Session(command, scratch, () => removeTemporary(scratch)));
          sessions.set(agentId, session);
          context.onEnd(() => session.close());
          return session;
        },
      });
    } finally {
      if (!opened) removeTemporary(scratch);
    }
  }
  return { name, description, instructions, parameters: toolkit.parameters, run };
}

/** Returns a command's result if it went well, and otherwise throws the end of what it printed. */
export function succeeded(what: string, result: CommandResult): CommandResult {
  if (result.status === "ok") return result;
  throw new Error(`${what} ${result.reason}:\n${(result.stdout.slice(-2000) + result.stderr.slice(-4000)).trim()}`);
}
