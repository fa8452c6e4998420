// What the tasks share whose program is a search: a budget, a start from the best so far, and a verifier as judge.
import { createHash } from "node:crypto";
import { z } from "zod";
import type { Evaluation, Task } from "../../evolution/task/task.js";
import { defineTask } from "../../evolution/define-task.js";
import { ProgramError } from "../../sandbox/program.js";
import type { Allowance } from "./programs/budget.js";
import { type InitialOption, initialOption, judge, programText } from "./sources.js";
import { PROBLEMS, type ProblemName } from "./verify/names.js";
import { type BestKnown, type Problem, toFields } from "./verify/problem.js";

export interface SearchOptions extends InitialOption {
  /** The steps that one search may take. Each task has its own default, unless `seconds` is given. */
  readonly steps?: number;
  /** The time that one search may take. Scores then depend on the machine, and the task is `noisy`. Default: no limit. */
  readonly seconds?: number;
  /** Whether each search starts from the run's best construction. Default true. */
  readonly carry?: boolean;
}

export const searchOptions = {
  steps: z.int().positive().optional(),
  seconds: z.number().positive().max(86_400).optional(),
  carry: z.boolean().default(true),
  ...initialOption,
};

interface Search<T> {
  readonly name: string;
  readonly problem: ProblemName;
  /** What to find and how to return it, in words for a model. */
  readonly goal: string;
  readonly best: BestKnown | undefined;
  /** The plain program, and then the files that it may import. */
  readonly programs: readonly string[];
  /** The building blocks among those files, in words for a model. */
  readonly blocks?: string;
  readonly defaultSteps: number;
  /** How many times too slow the default steps are at this size. Past 1, there are fewer by default. */
  readonly slowness?: number;
  /** The first argument of the program's `search`. */
  readonly setup: object;
  /** Fields that the task adds to each construction. */
  readonly fixed?: object;
  /** Throws `Invalid` if a construction answers another question than the one asked. */
  readonly accept?: (construction: T) => void;
}

const START = "start.json";
/** The time limit of a search with the default number of steps, in seconds. */
const LIMIT = 20;

export function searchTask<T>(search: Search<T>, options: SearchOptions & Record<string, unknown>): Task {
  const { name, problem, setup, slowness = 1 } = search;
  const affordable = search.defaultSteps / Math.max(1, slowness);
  const { seconds, steps = seconds ? undefined : Math.ceil(affordable), carry, initial } = options;
  const [plain, ...tools] = search.programs;
  return defineTask({
    name,
    goal:
      `${search.goal} ${describeScore(problem, search.best)} The program exports search(problem, start, budget), ` +
      `where problem is ${JSON.stringify(setup)} and start is ${carry ? "the best result so far, or null" : "null"}. ` +
      "It should return when budget.next() gives false, which is after " +
      `${[steps && `${steps} calls`, seconds && `${seconds} seconds`].filter(Boolean).join(" or ")}. ` +
      "The budget also has progress (0 to 1), random(), pick(count) and normal()." +
      (search.blocks
        ? ` If the program has the files of these building blocks, improve the strategy around them. ${search.blocks}`
        : ""),
    initial: {
      "main.ts": initial ?? programText(plain),
      ...Object.fromEntries(tools.map((tool) => [`${tool}.ts`, programText(tool)])),
    },
    async evaluate(program) {
      const start = program.files[START] ?? "null";
      // With one stream for all programs, every search from the same start would try the same things.
      const seed = createHash("sha256").update(program.code).update(start).digest().readInt32LE();
      const allowance: Allowance = { steps, seconds, seed };
      const result = await program.call("search", setup, parseStart(start), allowance);
      return judgeConstruction(problem, result, search);
    },
    carry: carry ? START : undefined,
    harness: programText("budget"),
    options: { ...options, steps },
    noisy: seconds !== undefined,
    limits: { seconds: seconds ? LIMIT + 2 * seconds : LIMIT * Math.max(1, steps! / affordable) },
    recheck: "reopen",
  });
}

function parseStart(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ProgramError("syntax", `${START} is not JSON: ${(error as Error).message}`);
  }
}

export function describeScore(name: ProblemName, best: BestKnown | undefined): string {
  const { direction, measure } = PROBLEMS[name];
  const known = best ? ` The best known value is ${best.value} (${best.source}).` : "";
  return `The result is checked exactly, and the score is ${direction === "min" ? "minus " : ""}its value: ${measure}.${known}`;
}

/** Verifies what a program built, and keeps it as the artifact. */
export function judgeConstruction<T>(
  name: ProblemName,
  result: unknown,
  { fixed, accept }: Pick<Search<T>, "fixed" | "accept"> = {},
): Evaluation {
  const problem = PROBLEMS[name] as Problem<T>;
  return judge(() => {
    const construction = problem.read({ ...toFields(result, "the result"), ...fixed });
    accept?.(construction);
    const { value, repair, best } = problem.check(construction);
    return {
      score: problem.direction === "max" ? value : -value,
      metrics: { value },
      feedback: `${value} (${problem.measure})${repair ? `, ${repair}` : ""}.${best ? ` The best known is ${best.value}.` : ""}`,
      artifact: { problem: name, ...construction },
    };
  });
}
