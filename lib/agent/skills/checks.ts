import { z } from "zod";
import { runCommand } from "../../sandbox/process/command.js";
import type { Access } from "../permissions/access.js";
import { withDeadline } from "./deadline.js";
import type { Runnable } from "./execute.js";
import { pythonFor } from "../permissions/python.js";
import { PYTHON_CHECK } from "./runners.js";
import { parseAs, type SkillTool } from "./skill.js";
import { compile } from "./typescript.js";

interface Findings {
  readonly problems: readonly string[];
  /** Undefined for a script. */
  readonly functions?: readonly string[];
}

const NETWORK_MODULES = /^(dgram|dns|http|http2|https|net|tls)(\/|$)/;

/** Checks a tool's text without running it, and finds the function to call. */
export async function checkStatically(
  runnable: Runnable,
  access: Access,
): Promise<{ problems: string[]; function?: string }> {
  const { tool } = runnable;
  const check = { typescript: checkTypeScript, python: checkPython, shell: checkShell }[tool.language];
  const { problems, functions } = await check(runnable, access);
  if (problems.length || !functions) return { problems: [...problems] };
  const visible = functions.filter((name) => !name.startsWith("_"));
  const name =
    tool.function ??
    (visible.length === 1 ? visible[0] : (["run", "default"].find((one) => visible.includes(one)) ?? "run"));
  if (functions.includes(name)) return { problems: [], function: name };
  const verb = tool.language === "python" ? "define" : "export";
  return {
    problems: [`${tool.entry} must ${verb} a function called ${name}. It has ${functions.join(", ") || "none"}.`],
  };
}

function checkTypeScript({ tool, tree }: Runnable): Findings {
  const { problems, functions, builtins } = compile(tree, tool.entry);
  const remote = tool.profile.network ? [] : builtins.filter((name) => NETWORK_MODULES.test(name));
  const likely = [...functions.keys()].filter((name) => functions.get(name) || name === (tool.function ?? "run"));
  return {
    functions: likely.length > 0 ? likely : [...functions.keys()],
    problems: [...problems, ...remote.map((name) => `It imports ${name}, but its profile has no network.`)],
  };
}

async function checkPython({ tool, tree }: Runnable, access: Access): Promise<Findings> {
  const { isolation, signal } = access;
  const { executable, mounts, env } = pythonFor(access);
  const sources = [...tree].filter(([path]) => /^scripts\/.*\.py$/i.test(path));
  const files = Object.fromEntries(sources.map(([path, bytes]) => [path, bytes.toString()]));
  const input = JSON.stringify({ files, entry: tool.entry });
  const result = await runCommand([executable, "-c", PYTHON_CHECK], { mounts, env, isolation }, { input, signal });
  if (result.status === "ok") return JSON.parse(result.stdout);
  return { problems: [`Python could not check it: ${result.stderr.trim().split("\n").at(-1) || result.reason}`] };
}

async function checkShell({ tool }: Runnable, { isolation, signal }: Access): Promise<Findings> {
  const { status, stderr } = await runCommand(["bash", "-n"], { mounts: [], isolation }, { input: tool.code, signal });
  return { problems: status === "ok" ? [] : [`${tool.entry} does not parse: ${stderr.trim().slice(0, 500)}`] };
}

/** Says why an input does not fit a tool, or returns undefined. Throws if the tool's schema is not one. */
export function checkInput({ parameters }: SkillTool, input: unknown): string | undefined {
  return withDeadline(5, "Checking the input", () => {
    const schema = z.fromJSONSchema(parameters);
    try {
      parseAs(schema, input, "The input does not fit the parameters");
      return undefined;
    } catch (error) {
      return (error as Error).message;
    }
  });
}
