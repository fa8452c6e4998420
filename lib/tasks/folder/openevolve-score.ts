import type { Evaluation } from "../../evolution/task.js";
import { Killed } from "../../sandbox/foreign/job.js";
import { ProgramError } from "../../sandbox/program.js";
import { type Driver, statusOf } from "./driver.js";
import { asText, isNumeric, type Values } from "./json.js";

/** What an evaluator's function returns. */
export interface Result {
  readonly metrics: Values;
  readonly artifacts: Values;
}

const STAGES = ["evaluate_stage1", "evaluate_stage2", "evaluate_stage3"];

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Calls `evaluate`; or, given thresholds, the stages for as long as the program passes them. */
export async function runStages(driver: Driver, thresholds: readonly number[] | null): Promise<Result> {
  const functions = await driver.ask<string[]>("load");
  if (!thresholds || !functions.includes(STAGES[0])) {
    if (!functions.includes("evaluate")) throw new ProgramError("error", "the evaluator has no function evaluate");
    return driver.ask("call", "evaluate");
  }
  let result = await driver.ask<Result>("call", STAGES[0]);
  for (const [i, stage] of STAGES.slice(1).entries()) {
    if (!functions.includes(stage) || !(gateOf(result.metrics) >= thresholds[i])) break;
    let next: Result;
    try {
      next = await driver.ask<Result>("call", stage);
    } catch (error) {
      if (!(error instanceof ProgramError) || error instanceof Killed) throw error;
      // OpenEvolve's rule: the program keeps the score of the stage that it passed.
      const metrics = {
        ...result.metrics,
        [`stage${i + 2}_passed`]: 0,
        ...(error.status === "timeout" && { timeout: true }),
      };
      return { metrics, artifacts: { ...result.artifacts, [`stage${i + 2}_failure`]: error.message } };
    }
    result = merge(result, next);
  }
  return result;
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
  // OpenEvolve drops the later stage's complaint too, which turns its failure into a score of 0.
  const complaint = typeof later.metrics.error === "string" ? [["error", later.metrics.error]] : [];
  return {
    metrics: Object.fromEntries([...countedIn(earlier.metrics), ...countedIn(later.metrics), ...complaint]),
    artifacts: { ...earlier.artifacts, ...later.artifacts },
  };
}

/** `combined_score`, or else the mean of the numbers that are no features. Throws if the result tells of a failure. */
function fitnessOf(result: Result, features: readonly string[]): number {
  const { metrics } = result;
  const { combined_score: combined, error, timeout } = metrics;
  const numbers = Object.entries(metrics).filter(
    (entry): entry is [string, number] => typeof entry[1] === "number" && !Number.isNaN(entry[1]),
  );
  const counted = numbers.filter(([name]) => !features.includes(name));
  const values = (counted.length > 0 ? counted : numbers).map(([, value]) => value);
  const score = combined === undefined ? mean(values) : isNumeric(combined) ? Number(combined) : NaN;

  const fail = (status: ProgramError["status"], reason: string): never => {
    throw new ProgramError(status, [reason, ...remarksOf(result, "error")].join("\n"));
  };
  // Evaluators catch a program's crash, and report it as a score of 0 or less with a message.
  if (typeof error === "string" && error !== "" && !(score > 0)) fail(statusOf(error), error);
  if (timeout === true && !(score > 0) && !("stage2_passed" in metrics || "stage3_passed" in metrics))
    fail("timeout", "the evaluation timed out");
  if (error === 0 && numbers.every(([name, value]) => value === 0 && /^(error|stage1_passed)$/.test(name))) {
    fail("error", "the evaluation failed");
  }
  if (combined === undefined && values.length === 0) fail("invalid", "the evaluator returned no number");
  if (!Number.isFinite(score)) fail("invalid", `the score is ${String(combined ?? score)}, not a finite number`);
  return score;
}

/** The artifacts, and the metrics that are no numbers. */
function remarksOf({ metrics, artifacts }: Result, without?: string): string[] {
  const words = Object.entries(metrics).filter(([name, value]) => !isNumeric(value) && name !== without);
  return asText([...words, ...Object.entries(artifacts)]);
}

/** Throws a `ProgramError` if the result tells of a failure. */
export function toEvaluation(result: Result, features: readonly string[]): Evaluation {
  const numbers = Object.entries(result.metrics).flatMap(([name, value]) =>
    isNumeric(value) ? [[name, Number(value)]] : [],
  );
  return {
    score: fitnessOf(result, features),
    metrics: Object.fromEntries(numbers),
    feedback: remarksOf(result).join("\n") || undefined,
  };
}
