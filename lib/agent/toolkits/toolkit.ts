import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import { packagePath } from "../../base/package.js";
import { readTextFile } from "../../base/text-file.js";
import { type CommandResult, runCommand } from "../../sandbox/process/command.js";
import type { Mount } from "../../sandbox/profile.js";
import { which } from "../../sandbox/which.js";
import type { Access } from "../permissions/access.js";
import { withScratch } from "../skills/execute.js";
import { parsePage } from "../skills/folder.js";
import type { BuiltIn } from "../skills/using-tools.js";
import type { ToolContext } from "../tools/tool.js";
import { Confined } from "./confined.js";
import { type AccessOf, profileOf } from "../permissions/profile.js";

/** What a toolkit is given for one call. */
export interface Bench {
  readonly access: Access;
  readonly files: Confined;
  readonly memory: ToolContext["memory"];
  /** A folder that this call's commands share. What they leave there may be a link, so read it with `readTree`. */
  readonly scratch: string;
  /** Runs a program of this machine, or one by its path, in the sandbox. */
  run(argv: readonly string[], options?: RunOptions): Promise<CommandResult>;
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
}

/** A built-in skill. Its description and instructions are in skills/<name>/SKILL.md, beside this file. */
export interface Toolkit<Args = unknown> {
  readonly name: string;
  readonly parameters: z.ZodType<Args>;
  run(args: Args, bench: Bench): Promise<string>;
}

export const defineToolkit = <Args>(toolkit: Toolkit<Args>): Toolkit<Args> => toolkit;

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
  joern: "see https://docs.joern.io/installation",
  codeql: "put the CodeQL bundle, from https://github.com/github/codeql-action/releases, on the PATH",
};

/** The path of a program, or an error that says how to install it. */
export function need(program: string): string {
  const path = which(program);
  if (!path) throw new Error(`${program} is not installed. To install it: ${HINTS[program]}.`);
  return path;
}

/** What the sandbox must show for a program that is installed outside the system's folders, as conda's are. */
function installationOf(path: string): Mount[] {
  const home = dirname(realpathSync(path));
  const paths = [path, home, ...(basename(home) === "bin" ? [join(home, "../lib")] : [])];
  return paths
    .filter((part) => existsSync(part) && part !== homedir() && !/^\/(usr|bin|lib)(\/|$)/.test(part))
    .map((part) => ({ path: part }));
}

export function toBuiltIn(toolkit: Toolkit, accessOf: AccessOf): BuiltIn {
  const page = packagePath(`lib/agent/toolkits/skills/${toolkit.name}/SKILL.md`);
  const { name, description, instructions } = parsePage(readTextFile(page, 1));
  const run = (args: unknown, context: ToolContext): Promise<string> =>
    withScratch((scratch) => {
      const access = accessOf(context);
      return toolkit.run(args, {
        ...{ access, scratch, files: new Confined(access), memory: access.readOnly ? undefined : context.memory },
        run(
          [program, ...rest],
          { input, seconds = 120, env, cwd = access.workspace, outputKB = 4096, before = [] } = {},
        ) {
          const path = program in HINTS ? need(program) : program;
          const mounts = [...(program in HINTS ? installationOf(path) : []), { path: scratch, write: true }];
          const limits = { activeSeconds: seconds, seconds: 30 + 20 * seconds, memoryMB: 4096, outputKB };
          const profile = profileOf({ ...access, network: false }, { mounts, cwd, env, limits });
          return runCommand([...before, path, ...rest], profile, { input, signal: context.signal });
        },
      });
    });
  return { name, description, instructions, parameters: toolkit.parameters, run };
}

/** Returns a command's result if it went well, and otherwise throws the end of what it printed. */
export function succeeded(what: string, result: CommandResult): CommandResult {
  if (result.status === "ok") return result;
  throw new Error(`${what} ${result.reason}:\n${(result.stdout.slice(-2000) + result.stderr.slice(-4000)).trim()}`);
}
