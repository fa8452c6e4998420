import { inspect } from "node:util";
import { Budget, BudgetExhausted } from "../../models/budget/budget.js";
import { ModelError } from "../../models/model.js";
import { type Files, type Isolation, type Program, ProgramError } from "../../sandbox/program.js";
import { ForeignSandbox } from "../../sandbox/native/sandbox.js";
import { Sandbox } from "../../sandbox/typescript/sandbox.js";
import { failure, type Purpose, type Verdict } from "../program/candidate.js";
import { interruptible } from "../../base/interrupt.js";
import { redact } from "../../base/secrets.js";
import { isText } from "../program/languages.js";
import type { Reading } from "../program/noise.js";
import { type Evaluation, type Evaluator, type Task, TaskFault } from "../task/task.js";
import { askOf, type Consult, Consultant, type Draw } from "./ask.js";

/** Where programs are evaluated. None of these is stored, or changes a history. */
export interface MachineOptions {
  /** Sandbox processes. Default: one per core, up to 8. */
  readonly workers?: number;
  /** Default: the best that works here for the task's language, and never `none`. */
  readonly isolation?: Isolation;
  /** A Redis URL: each `evosage worker` that has joined that server then evaluates, and `workers` has no effect. */
  readonly redis?: string;
}

/** What the caller of one evaluation lends it. */
export interface Services {
  /** Called when the evaluation has a worker, so that waiting for one is not timed. */
  onStart?(): void;
  /** Answers the evaluator's `ask`. */
  readonly consult?: Consult;
  readonly draw?: Draw;
}

/** Scores programs. A program's failure is an outcome; a rejection means that the work was stopped or lost. */
export interface Executor {
  /** The level at which TypeScript runs. */
  readonly isolation: Isolation;
  /** The level at which a task's programs run, whatever their language. Throws if they cannot. */
  isolationOf?(task: Task): Isolation;
  evaluate(task: Task, files: Files, purpose: Purpose, signal: AbortSignal, services?: Services): Promise<Verdict>;
  /** Programs that any other machine must score as these are known to, before it scores any other. */
  expect?(witnesses: readonly { files: Files; known: Reading[] }[]): void;
  close(): Promise<void>;
}

/** The most characters kept of a reason or of feedback. */
const MAX_TEXT = 20_000;
/** The most characters of an artifact's JSON. It must fit in a program, if it is carried. */
const MAX_ARTIFACT = 500_000;

/** Scores programs on this machine: the program in the sandbox, the evaluator on this thread. */
export function localExecutor(options: Omit<MachineOptions, "redis"> = {}, consult?: Consult): Executor {
  const sandbox = new Sandbox(options);
  const foreign = new ForeignSandbox(options);
  // Nothing runs a text, so it needs no walls.
  const texts = new ForeignSandbox({ ...options, isolation: "none" });
  const placeOf = (task: Task): Sandbox | ForeignSandbox =>
    task.language === "typescript" ? sandbox : isText(task) ? texts : foreign;
  const isolationOf = (task: Task): Isolation => (isText(task) ? sandbox : placeOf(task)).isolation;
  return {
    isolation: sandbox.isolation,
    isolationOf,
    close: async () => void (await Promise.all([sandbox.close(), foreign.close(), texts.close()])),
    async evaluate(task, files, purpose, signal, services = {}) {
      const evaluator = evaluatorOf(task, purpose);
      const job = { ...task, source: { entry: task.entry, files } };
      const isolation = isolationOf(task);
      const run: Runner = (use) => placeOf(task).run(job, use, signal);
      const outcomes: Verdict[] = [];
      for (let repeat = 0; repeat < (purpose.startsWith("stage") ? 1 : (task.repeats ?? 1)); repeat++) {
        const use: Use = async (program, own = signal) => {
          if (repeat === 0) services.onStart?.();
          const ask = askOf(services.consult ?? consult, repeat, own, services.draw);
          return evaluator.call(task, program, { repeat, signal: own, isolation, ask });
        };
        const outcome = masked(await evaluateOnce(run, use, signal), task);
        if (outcome.score === null) return outcome;
        outcomes.push(outcome);
      }
      return outcomes.length === 1 ? outcomes[0] : meanOf(outcomes);
    },
  };
}

function evaluatorOf(task: Task, purpose: Purpose): Evaluator {
  const named = { train: task.evaluate, heldOut: task.heldOut, finalTest: task.finalTest }[purpose as string];
  const evaluator = named ?? task.cascade?.[Number(purpose.replace("stage", "")) - 1]?.evaluate;
  if (!evaluator) throw new Error(`The task ${task.name} has no ${purpose} evaluator.`);
  return evaluator;
}

/** A sandbox may give a signal of its own, which is also aborted when that sandbox is closed. */
type Use = (program: Program, signal?: AbortSignal) => Promise<Evaluation | number>;
type Runner = (use: Use) => Promise<Evaluation | number>;

async function evaluateOnce(run: Runner, use: Use, signal: AbortSignal): Promise<Verdict> {
  const thrown = new Set<unknown>();
  const noting: Use = (program, own) =>
    use(program, own).catch((error) => {
      thrown.add(error);
      throw error;
    });
  try {
    return toOutcome(await run(noting));
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ProgramError) return failure(error.status, error.message);
    // Anything that neither the program nor its evaluator threw is the sandbox's fault, and no verdict.
    if (!thrown.has(error)) throw error;
    // Nor is the evaluator's own trouble with a file, a socket, a budget or a model.
    if (error instanceof BudgetExhausted || error instanceof ModelError) throw error;
    if (error instanceof TaskFault || (error instanceof Error && "syscall" in error)) throw error;
    return failure("error", `the evaluator threw ${String(error)}`);
  }
}

/** A program can print its environment. Texts are cut only after masking, or the start of a value could be left. */
function masked({ status, score, ...texts }: Verdict, { env = {} }: Task): Verdict {
  const hidden = Object.entries(texts).map(([name, value]) => [name, redact(value, Object.values(env), () => "[env]")]);
  const { reason, feedback, ...rest } = Object.fromEntries(hidden) as typeof texts;
  const cut = (text: string | null): string | null => text && text.slice(0, MAX_TEXT);
  return { status, reason: cut(reason), score, ...rest, feedback: cut(feedback) };
}

/** The mean of repeated evaluations, with the standard error of the score as the metric `scoreError`. */
function meanOf(outcomes: readonly Verdict[]): Verdict {
  const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value / values.length, 0);
  const score = mean(outcomes.map((outcome) => outcome.score!));
  const scoreError = Math.sqrt(mean(outcomes.map((outcome) => (outcome.score! - score) ** 2)) / (outcomes.length - 1));
  const names = new Set(outcomes.flatMap(({ metrics }) => Object.keys(metrics)));
  const means = [...names].map((name) => [name, mean(outcomes.flatMap(({ metrics }) => metrics[name] ?? []))]);
  return toOutcome({
    score,
    metrics: { ...Object.fromEntries(means), scoreError },
    feedback: outcomes[0].feedback ?? undefined,
    artifact: outcomes.reduce((best, outcome) => (outcome.score! > best.score! ? outcome : best)).artifact,
  });
}

const shared = new Map<Isolation | undefined, Executor>();
/** Outside a run, an evaluator's calls share the default limit for as long as the process lives. */
const consultant = new Consultant(8);
let budget: Budget | undefined;
consultant.patron = () => ({ budget: (budget ??= new Budget()) });

/** Scores one program outside any run. */
export function tryProgram(task: Task, files: Files, purpose: Purpose, isolation?: Isolation): Promise<Verdict> {
  const executor = shared.get(isolation) ?? localExecutor({ isolation }, consultant.consult);
  shared.set(isolation, executor);
  return interruptible((signal) => executor.evaluate(task, files, purpose, signal));
}

function toOutcome(result: Evaluation | number): Verdict {
  const { score, metrics, feedback, artifact }: Partial<Evaluation> =
    typeof result === "number" ? { score: result } : { ...result };
  const remarks = feedback === undefined || feedback === null ? null : String(feedback);
  if (typeof score !== "number" || !Number.isFinite(score)) {
    const shown = inspect(score ?? result, {
      depth: 1,
      maxStringLength: null,
      maxArrayLength: 5,
      breakLength: Infinity,
    });
    const reason =
      score === undefined
        ? `the evaluator returned ${shown}, not { score }`
        : `the score is ${shown}, not a finite number`;
    return { ...failure("invalid", reason), feedback: remarks };
  }
  // Adding 0 turns -0 into 0, as storing it would.
  const finite = Object.entries(metrics ?? {})
    .map(([name, value]): [string, number] => [name, typeof value === "boolean" ? Number(value) : value])
    .filter(([, value]) => Number.isFinite(value))
    .map(([name, value]) => [name, value + 0]);
  const outcome = {
    status: "ok",
    reason: null,
    score: score + 0,
    metrics: Object.fromEntries(finite),
    feedback: remarks,
  };
  return artifact === undefined ? outcome : withArtifact(outcome, artifact);
}

function withArtifact(outcome: Verdict, artifact: unknown): Verdict {
  let json: string;
  try {
    json = JSON.stringify(artifact, (_, value) => (ArrayBuffer.isView(value) ? [...(value as Uint8Array)] : value));
  } catch (error) {
    return failure("invalid", `the artifact is not JSON: ${(error as Error).message}`);
  }
  if (json === undefined) return failure("invalid", `the artifact is a ${typeof artifact}, not JSON`);
  if (json.length <= MAX_ARTIFACT) return { ...outcome, artifact: JSON.parse(json) };
  return failure("invalid", `the artifact has ${json.length} characters as JSON; the limit is ${MAX_ARTIFACT}`);
}
