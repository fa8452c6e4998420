// A tool as a problem for evolution. The task holds only the cases that it is given, so it cannot leak any other.
import { checkInput } from "../agent/skills/checks.js";
import { argumentsOf } from "../agent/skills/execute.js";
import { brief, difference } from "../agent/skills/json.js";
import type { SkillTool, ToolDraft, ToolExample } from "../agent/skills/skill.js";
import { extensionOf } from "../evolution/program/languages.js";
import { digest } from "../evolution/program/source.js";
import type { Evaluation, Task } from "../evolution/task/task.js";
import { defineTask } from "../evolution/define-task.js";
import { type Files, type Program, ProgramError } from "../sandbox/program.js";

const SCRIPTS = "scripts/";
const MAX_SHOWN = 8;

/** What a near miss can earn. It gives the search a slope, and is always worth less than a right answer. */
const PARTIAL_CREDIT = 0.5;

/** The score is 1 exactly when every case is right. */
export function toolTask(draft: ToolDraft, tool: SkillTool, cases: readonly ToolExample[], python?: string): Task {
  const { language, profile } = tool;
  const extension = extensionOf(language);
  const sources = Object.entries(draft.files ?? {})
    .filter(([path]) => path.startsWith(SCRIPTS) && path.endsWith(`.${extension}`))
    .map(([path, text]) => [path.slice(SCRIPTS.length), text]);
  return defineTask({
    name: draft.name,
    goal: `${draft.description}\nMake ${tool.function} right on every case, by a rule that holds for other inputs too.`,
    initial: { ...Object.fromEntries(sources), [`main.${extension}`]: draft.code },
    language,
    ...(language === "python" && { python }),
    options: { cases: digest(cases) },
    limits: { seconds: profile.seconds, memoryMB: profile.memoryMB },
    recheck: "reopen",
    async evaluate(program) {
      const result = await scoreCases(program, tool, cases);
      // A tool starts afresh at each call. A program that is right only in this order has kept state instead.
      return result.score === 1 && cases.length > 1 ? scoreCases(program, tool, cases.toReversed()) : result;
    },
  });
}

/** The draft with a program of its task in place of its code. */
export function withProgram(draft: ToolDraft, { entry }: Task, { [entry]: code, ...others }: Files): ToolDraft {
  const placed = Object.entries(others).map(([path, text]) => [SCRIPTS + path, text]);
  return { ...draft, code, files: { ...draft.files, ...Object.fromEntries(placed) } };
}

/** Leaves out the cases that the tool's schema refuses, on which its code has no say. */
export function reachingCode(tool: SkillTool, cases: readonly ToolExample[]): ToolExample[] {
  return cases.filter(({ input }) => !checkInput(tool, input));
}

async function scoreCases(program: Program, tool: SkillTool, cases: readonly ToolExample[]): Promise<Evaluation> {
  const faults: string[] = [];
  let credit = 0;
  for (const example of cases) {
    const { fault, closeness = 0 } = await attempt(program, tool, example);
    if (fault) faults.push(`For ${brief(example.input)}, ${fault}`);
    credit += fault ? PARTIAL_CREDIT * closeness : 1;
  }
  return {
    score: credit / cases.length,
    metrics: { wrong: faults.length },
    feedback: faults.slice(0, MAX_SHOWN).join("\n") || "Every case is right.",
  };
}

async function attempt(
  program: Program,
  tool: SkillTool,
  { input, output, error, tolerance }: ToolExample,
): Promise<{ fault?: string; closeness?: number }> {
  let result: unknown;
  try {
    result = await program.call(tool.function!, ...argumentsOf(tool, input));
  } catch (thrown) {
    if (!(thrown instanceof ProgramError && thrown.status === "error")) throw thrown;
    return error !== undefined && thrown.message.includes(error) ? {} : { fault: `it failed: ${thrown.message}` };
  }
  if (error !== undefined) return { fault: `it should fail with ${brief(error)}` };
  const actual = JSON.parse(
    JSON.stringify(result, (_, part) => (ArrayBuffer.isView(part) ? [...(part as Uint8Array)] : part)) ?? "null",
  );
  return { fault: difference(output, actual, tolerance), closeness: closenessOf(output, actual) };
}

/** From 0 to 1: the mean over the expected value's parts, where a number counts by its relative error. */
function closenessOf(expected: unknown, actual: unknown): number {
  if (typeof expected === "number" && typeof actual === "number") {
    return 1 / (1 + Math.abs(expected - actual) / (0.1 * Math.abs(expected) || 1));
  }
  if (typeof expected !== "object" || expected === null) return Number(expected === actual);
  const parts = Object.entries(expected).map(([key, part]) => closenessOf(part, Object(actual)[key]));
  return parts.reduce((sum, part) => sum + part / parts.length, 0);
}
