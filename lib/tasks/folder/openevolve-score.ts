import type { Evaluation } from "../../evolution/task/task.js";
import { ProgramError } from "../../sandbox/program.js";
import { type Driver, statusOf } from "./driver.js";
import { asText, isNumeric, type Values } from "./json.js";

/** What an evaluator's function returns. */
interface Result {
  readonly metrics: Values;
  readonly artifacts: Values;
}

const STAGES = ["evaluate_stage1", "evaluate_stage2", "evaluate_stage3"];

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The names under which evaluators report what they have caught. */
const COMPLAINT = /^(error(_?(message|msg|type))?|exception|(full_)?traceback|failure_reason)$/i;

/** The settings that bear on a result. */
export interface Scoring {
  /** Null without a cascade. */
  readonly thresholds: readonly number[] | null;
  readonly features: readonly string[];
  readonly showsArtifacts: boolean;
}

/** Calls `evaluate`; or, given thresholds, the stages for as long as the program passes them. A failure is thrown. */
export async function runStages(
  driver: Driver,
  { thresholds, features, showsArtifacts }: Scoring,
): Promise<Evaluation> {
  const call = async (name: string): Promise<Result> => {
    const whole = await driver.ask<Result>("call", name);
    const shown = showsArtifacts ? whole : { ...whole, artifacts: {} };
    const fitness = fitnessOf(whole.metrics, features);
    const reason = complaintIn(shown, fitness) ?? (complaintIn(whole, fitness) && "the evaluator reported an error");
    if (reason) throw failure(statusOf(reason), reason, shown);
    driver.checkZero(fitness);
    return shown;
  };
  const functions = await driver.ask<string[]>("load");
  const cascades = thresholds && functions.includes(STAGES[0]);
  if (!cascades && !functions.includes("evaluate")) {
    throw new ProgramError("error", "the evaluator has no function evaluate");
  }
  let result = await call(cascades ? STAGES[0] : "evaluate");
  for (const [i, stage] of STAGES.slice(1).entries()) {
    if (!cascades || !functions.includes(stage) || !(gateOf(result.metrics) >= thresholds[i])) break;
    result = merge(result, await call(stage));
  }
  return toEvaluation(result, features);
}

/** What is compared with a threshold. Unlike fitness, it counts truth values and features. */
function gateOf(metrics: Values): number {
  if (isNumeric(metrics.combined_score)) return Number(metrics.combined_score);
  return mean(countedIn(metrics).map(([, value]) => value));
}

function countedIn(metrics: Values): [string, number][] {
  return Object.entries(metrics).flatMap(([name, value]) =>
    name !== "error" && isNumeric(value) ? [[name, Number(value)]] : [],
  );
}

function merge(earlier: Result, later: Result): Result {
  // OpenEvolve drops the later stage's complaint too, which a model can use.
  const complaint = typeof later.metrics.error === "string" ? [["error", later.metrics.error]] : [];
  return {
    metrics: Object.fromEntries([...countedIn(earlier.metrics), ...countedIn(later.metrics), ...complaint]),
    artifacts: { ...earlier.artifacts, ...later.artifacts },
  };
}

function numbersIn(metrics: Values): [string, number][] {
  return Object.entries(metrics).filter(
    (entry): entry is [string, number] => typeof entry[1] === "number" && !Number.isNaN(entry[1]),
  );
}

/** `combined_score`, or else the mean of the numbers that are no features. */
function fitnessOf(metrics: Values, features: readonly string[]): number {
  const { combined_score: combined } = metrics;
  if (combined !== undefined) return isNumeric(combined) ? Number(combined) : NaN;
  const numbers = numbersIn(metrics);
  const counted = numbers.filter(([name]) => !features.includes(name));
  return mean((counted.length > 0 ? counted : numbers).map(([, value]) => value));
}

/** Evaluators catch a program's crash, and report it as a score of 0 or less with a message. */
function complaintIn({ metrics, artifacts }: Result, fitness: number): string | undefined {
  if (fitness > 0) return undefined;
  const texts = [...Object.entries(metrics), ...Object.entries(artifacts)].filter(
    ([name, value]) => COMPLAINT.test(name) && typeof value === "string" && value.trim() !== "",
  );
  if (texts.length > 0) return String((texts.find(([name]) => !/type|traceback/i.test(name)) ?? texts[0])[1]);
  if (metrics.timeout === true) return "TimeoutError: the evaluation timed out";
  const isBare = numbersIn(metrics).every(([name, value]) => value === 0 && /^(error|stage\d_passed)$/.test(name));
  return metrics.error === true || (metrics.error === 0 && isBare) ? "the evaluation failed" : undefined;
}

function failure(status: ProgramError["status"], reason: string, result: Result): ProgramError {
  return new ProgramError(status, [reason, ...remarksOf(result, reason)].join("\n"));
}

/** The artifacts, and the metrics that are no numbers. */
function remarksOf({ metrics, artifacts }: Result, without?: string): string[] {
  const words = Object.entries(metrics).filter(([, value]) => !isNumeric(value));
  return asText([...words, ...Object.entries(artifacts)].filter(([, value]) => value !== without));
}

/** Throws a `ProgramError` if the result tells of a failure. */
export function toEvaluation(result: Result, features: readonly string[]): Evaluation {
  const { metrics } = result;
  const score = fitnessOf(metrics, features);
  const complaint = complaintIn(result, score);
  if (complaint) throw failure(statusOf(complaint), complaint, result);
  if (metrics.combined_score === undefined && numbersIn(metrics).length === 0) {
    throw failure("invalid", "the evaluator returned no number", result);
  }
  if (!Number.isFinite(score)) {
    throw failure("invalid", `the score is ${String(metrics.combined_score ?? score)}, not a finite number`, result);
  }
  const numbers = Object.entries(metrics).flatMap(([name, value]) =>
    isNumeric(value) ? [[name, +value] as const] : [],
  );
  return { score, metrics: Object.fromEntries(numbers), feedback: remarksOf(result).join("\n") || undefined };
}
