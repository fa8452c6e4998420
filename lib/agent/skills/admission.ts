import { type Access, mountsFor } from "../permissions/access.js";
import { checkInput, checkStatically } from "./checks.js";
import { execute, isPure, type Result, type Runnable, withScratch } from "./execute.js";
import { brief, canonical, clip, difference } from "./json.js";
import { MAX_EXAMPLES, type SkillTool, type ToolExample, type ToolFailure } from "./skill.js";
import { type Tree, treeOf, writeTree } from "./file-set.js";

/** A skill was not admitted. Nothing has changed. */
export class AdmissionError extends Error {
  override readonly name = "AdmissionError";

  constructor(
    skill: string,
    /** Each says what to repair. */
    readonly problems: readonly string[],
  ) {
    super(`${skill} was not admitted.\n${problems.map((problem) => `- ${problem}`).join("\n")}`);
  }
}

/** Enough to repair from, and a tool that hangs is not waited for hundreds of times. */
const MAX_PROBLEMS = 5;

/** What tells one example from another, apart from its answer. */
export const keyOf = ({ input, files, before }: ToolExample): string => canonical([input, files, before]);

/**
 * A tool's own examples, then those that it inherits, less the inherited ones whose input is withdrawn. A failure
 * with an expected answer is inherited too, if the input alone can reproduce it.
 */
export function examplesFor(
  tool: Pick<SkillTool, "examples" | "profile">,
  earlier: readonly ToolExample[],
  corrected: readonly ToolFailure[],
  withdraw: readonly unknown[],
): ToolExample[] {
  const corrections = new Map(corrected.map(({ input, expected }) => [keyOf({ input }), { input, output: expected }]));
  const inherited = [...earlier, ...(isPure(tool.profile) ? corrections.values() : [])];
  const withdrawn = new Set(withdraw.map(canonical));
  const kept = inherited.filter(({ input }) => !withdrawn.has(canonical(input)));
  return [...new Map([...kept, ...tool.examples].map((example) => [canonical(example), example])).values()];
}

/** The tool as it will be stored, or an `AdmissionError`: static checks first, then every example in the sandbox. */
export async function admit(runnable: Runnable, access: Access): Promise<SkillTool> {
  const refuseFor = (problems: readonly string[]): void => {
    if (problems.length) throw new AdmissionError(runnable.name, problems.slice(0, MAX_PROBLEMS));
  };
  refuseFor(checkSettings(runnable, access));
  const checked = await checkStatically(runnable, access);
  refuseFor(checked.problems);
  const tool = { ...runnable.tool, function: checked.function };
  const problems: string[] = [];
  for (const example of tool.examples) {
    const result = await runExample({ ...runnable, tool }, example, access);
    const fault = faultOf(example, result);
    if (fault) problems.push(`For the input ${brief(example.input)}, ${fault}`);
    if (problems.length >= MAX_PROBLEMS || (!result.ok && result.status === "timeout")) break;
  }
  refuseFor(problems);
  return tool;
}

/** What is wrong with a tool apart from its code, so that no rewriting of the code can mend it. */
export function checkSettings({ name, tool }: Omit<Runnable, "tree">, access: Access): string[] {
  const { examples } = tool;
  if (!examples.some(({ output }) => output !== undefined)) return ["It needs at least one example with an output."];
  if (examples.length > MAX_EXAMPLES) return [`It has more than ${MAX_EXAMPLES} examples. Withdraw some.`];
  try {
    mountsFor(name, tool.profile, forExample(access, access.workspace ?? "/nowhere"));
  } catch (error) {
    return [(error as Error).message];
  }
  const seen = new Map<string, ToolExample>();
  const problems: string[] = [];
  for (const example of examples) {
    const [other, input] = [seen.get(keyOf(example)), brief(example.input)];
    seen.set(keyOf(example), example);
    if (other && difference(other.output, example.output, other.tolerance ?? example.tolerance)) {
      const outputs = `${brief(other.output)} and ${brief(example.output)}`;
      problems.push(
        `Two examples for ${input} expect ${outputs}. If an earlier version's is wrong, withdraw its input.`,
      );
    }
    if (example.files && tool.profile.workspace === "none") {
      problems.push(`The example ${input} has files, so the profile needs workspace "read" or "write".`);
    }
    try {
      const misfit = example.error === undefined && checkInput(tool, example.input);
      if (misfit) problems.push(`In the example ${input}: ${misfit}`);
    } catch (error) {
      return [`parameters is not a JSON Schema that can be used: ${(error as Error).message}`];
    }
  }
  return problems;
}

/** An example has a workspace of its own, which it may change whatever the caller may do to the real one. */
const forExample = (access: Access, workspace: string): Access => ({ ...access, workspace, write: true });

function runExample(
  runnable: Runnable,
  { input, files = {}, before = [] }: ToolExample,
  access: Access,
): Promise<Result> {
  const misfit = checkInput(runnable.tool, input);
  if (misfit) return Promise.resolve({ ok: false, status: "arguments", reason: misfit });
  // Code that has not passed yet changes nothing outside its scratch folders.
  const { profile } = runnable.tool;
  const mounts = profile.mounts.map(({ path }) => ({ path }));
  const trial = { ...runnable, tool: { ...runnable.tool, profile: { ...profile, mounts } } };
  return withScratch(async (workspace) => {
    writeTree(workspace, treeOf(files));
    const trialAccess = forExample({ ...access, mounts: [...access.mounts, ...readable(access)] }, workspace);
    let state: Tree = new Map();
    for (const earlier of before) {
      const result = await execute(trial, earlier, state, trialAccess);
      if (!result.ok) return result;
      state = result.state;
    }
    return execute(trial, input, state, trialAccess);
  });
}

const readable = ({ workspace }: Access): Access["mounts"] => (workspace ? [{ path: workspace }] : []);

function faultOf({ output, error, tolerance }: ToolExample, result: Result): string | undefined {
  if (error === undefined) {
    return result.ok ? difference(output, result.output, tolerance) : `it failed: ${clip(result.reason, 1500)}`;
  }
  if (result.ok) return `it should fail with ${brief(error)}, but gave ${brief(result.output)}`;
  const fits = ["error", "arguments"].includes(result.status) && result.reason.includes(error);
  return fits ? undefined : `it should fail with ${brief(error)}, but failed with: ${clip(result.reason, 1500)}`;
}
