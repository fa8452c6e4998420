import { join } from "node:path";
import { removeTemporary, temporaryFolder } from "../../base/temporary.js";
import { runCommand } from "../../sandbox/process/command.js";
import { describeSetAside } from "../../sandbox/process/ending.js";
import { osIsolation } from "../../sandbox/backends/levels.js";
import { pinned } from "../../sandbox/profile.js";
import { findNode, type Runtime } from "../../sandbox/native/runtimes.js";
import { ProgramError } from "../../sandbox/program.js";
import { Sandbox } from "../../sandbox/typescript/sandbox.js";
import { type Access, diskLimits, mountsFor, privacyOf, type ToolProfile } from "../permissions/access.js";
import { brief, MAX_JSON_MB, toJson } from "./json.js";
import { pythonFor } from "../permissions/python.js";
import { ANSWER_ON_3, NODE_RUNNER, PYTHON_RUNNER } from "./runners.js";
import type { SkillTool } from "./skill.js";
import { readTree, type Tree, writeTree } from "./file-set.js";
import { compile } from "./typescript.js";
import { attempt } from "../../base/values.js";

/** A tool with its files. */
export interface Runnable {
  readonly name: string;
  readonly tool: SkillTool;
  readonly tree: Tree;
}

/** What a call gave, with the state that it left; or how it failed. */
export type Result =
  | { readonly ok: true; readonly output: unknown; readonly state: Tree }
  | { readonly ok: false; readonly status: string; readonly reason: string };

/** Whether a tool's answer can depend on its input alone. */
export const isPure = ({ workspace, mounts, network, state }: ToolProfile): boolean =>
  workspace === "none" && mounts.length === 0 && !network && !state;

/** Lends `use` a new folder, and removes it afterwards. */
export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = temporaryFolder("tool");
  try {
    return await use(folder);
  } finally {
    removeTemporary(folder);
  }
}

/** Calls a tool once in the sandbox. Throws only for what is not the tool's fault, such as a missing right. */
export async function execute(runnable: Runnable, input: unknown, state: Tree, access: Access): Promise<Result> {
  const { name, tool, tree } = runnable;
  const { profile } = tool;
  const mounts = mountsFor(name, profile, access);
  if (tool.language === "typescript" && isPure(profile) && !hasOsSandbox(access))
    return inContext(runnable, input, access);
  // The tool runs on private copies, so nothing that it or anyone else does to the library's folder can affect a call.
  return withScratch(async (scratch) => {
    const [skillDir, stateDir] = [join(scratch, "skill"), join(scratch, "state")];
    writeTree(skillDir, tree);
    writeTree(stateDir, state);
    const { argv, request, runtime } = commandFor(runnable, input, skillDir, access);
    const result = await runCommand(
      argv,
      {
        mounts: pinned([
          ...(runtime?.mounts ?? []),
          ...mounts,
          { path: skillDir },
          ...(profile.state ? [{ path: stateDir, write: true }] : []),
        ]),
        ...(mounts.length > 0 && privacyOf(access)),
        cwd: profile.workspace === "none" ? undefined : access.workspace,
        env: { ...runtime?.env, SKILL_DIR: skillDir, ...(profile.state && { STATE_DIR: stateDir }) },
        network: profile.network,
        isolation: access.isolation,
        limits: {
          ...diskLimits(access),
          activeSeconds: profile.seconds,
          seconds: 30 + 20 * profile.seconds,
          memoryMB: profile.memoryMB,
          outputKB: (MAX_JSON_MB + 1) * 1024,
        },
      },
      { input: JSON.stringify(request), signal: access.signal },
    );
    if (result.setAside) return { ok: false, status: "invalid", reason: describeSetAside(result.setAside) };
    if (result.status !== "ok") {
      const printed = result.stderr.replaceAll(`${skillDir}/`, "").trim().slice(-2000);
      const reason = result.status === "error" && printed ? printed : `It ${result.reason}. ${printed}`.trim();
      return { ok: false, status: result.status, reason };
    }
    try {
      return { ok: true, output: parseOutput(result.stdout), state: readTree(stateDir, "state") };
    } catch (error) {
      return { ok: false, status: "invalid", reason: (error as Error).message };
    }
  });
}

function commandFor(
  { tool, tree }: Runnable,
  input: unknown,
  skillDir: string,
  access: Access,
): { argv: string[]; request: unknown; runtime?: Runtime } {
  if (tool.language === "shell") return { argv: ["bash", join(skillDir, tool.entry)], request: input };
  const request = { entry: tool.entry, name: tool.function, args: argumentsOf(tool, input) };
  if (tool.language === "python") {
    const runtime = pythonFor(access);
    return { argv: [...ANSWER_ON_3, runtime.executable, "-c", PYTHON_RUNNER], request, runtime };
  }
  const [runtime, { modules }] = [findNode(), compile(tree, tool.entry)];
  return { argv: [...ANSWER_ON_3, runtime.executable, "-e", NODE_RUNNER], request: { ...request, modules }, runtime };
}

/** What a tool's function is called with, for one input. */
export function argumentsOf({ positional }: SkillTool, input: unknown): unknown[] {
  const args = positional?.map((key) => (input as Record<string, unknown> | null)?.[key]) ?? [input];
  // Arguments that are left out at the end keep their defaults.
  return args.slice(0, args.findLastIndex((value) => value !== undefined) + 1);
}

function parseOutput(text: string): unknown {
  if (!text.trim())
    throw new Error("It gave no result. A function must return one, and a script must print one as JSON.");
  let output: unknown;
  try {
    output = JSON.parse(text);
  } catch {
    throw new Error(`It must print one JSON value and nothing else, but printed ${brief(text)}.`);
  }
  toJson(output, "The result");
  return output;
}

function hasOsSandbox({ isolation }: Access): boolean {
  return attempt(() => Boolean(isolation ?? osIsolation())) ?? false;
}

/** Where the system has no sandbox, a pure TypeScript tool still runs, as a candidate does. */
async function inContext({ tool, tree }: Runnable, input: unknown, { signal }: Access): Promise<Result> {
  const paths = Object.keys(compile(tree, tool.entry).modules);
  const source = {
    entry: tool.entry,
    files: Object.fromEntries(paths.map((path) => [path, tree.get(path)!.toString()])),
  };
  const limits = { seconds: tool.profile.seconds, memoryMB: tool.profile.memoryMB };
  const sandbox = new Sandbox({ workers: 1 });
  try {
    const args = argumentsOf(tool, input);
    const output = await sandbox.run({ source, limits }, (program) => program.call(tool.function!, ...args), signal);
    try {
      return { ok: true, output: JSON.parse(toJson(output, "The result")), state: new Map() };
    } catch (error) {
      throw new ProgramError("invalid", (error as Error).message);
    }
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    return { ok: false, status: error.status, reason: error.message };
  } finally {
    await sandbox.close();
  }
}
