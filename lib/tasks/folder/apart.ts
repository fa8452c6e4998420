import type { Evaluation, EvaluationContext } from "../../evolution/task/task.js";
import { Killed } from "../../sandbox/native/job.js";
import { ProgramError } from "../../sandbox/program.js";
import { Driver, type DriverSetup, NotApart, stopping } from "./driver.js";
import type { Reading } from "./format.js";

/** Two scores must each repeat this often before their difference is taken for more than chance. */
const ROUNDS = { scores: 5, failures: 2 };

type Attempt = Evaluation | ProgramError;
type Evaluate = (code: string, context: EvaluationContext) => Promise<Evaluation>;

const scoreOf = (attempt: Attempt): number | null => (attempt instanceof ProgramError ? null : attempt.score);

function agree(first: Attempt, second: Attempt): boolean {
  const [a, b] = [scoreOf(first), scoreOf(second)];
  return a === b || (a !== null && b !== null && Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a)));
}

function refusal(reason: string): Error {
  return stopping(
    `This folder's programs cannot be kept apart from its evaluator, so one could forge its score: ${reason}\n` +
      "To run it all the same, pass --option trustPrograms=true, or the option trustPrograms: true.",
  );
}

/** Calls that measure the caller's own process. Their readings vary, so comparing two scores would not show the fault. */
const OWN_METERS = /^[^#\n]*?\b((?:process|thread)_time(?:_ns)?|tracemalloc\.start|getrusage|os\.times|memory_info)\(/m;

/** Throws if an evaluator would take its own use of time or memory for the program's. */
export function checkMeters(evaluator: string): void {
  const meter = OWN_METERS.exec(evaluator)?.[1];
  if (meter) throw refusal(`the evaluator calls ${meter}, which does not see a program in another process.`);
}

function asAttempt(error: unknown): ProgramError {
  if (error instanceof NotApart) throw refusal(`${error.message}.`);
  if (error instanceof ProgramError && !(error instanceof Killed)) return error;
  throw error;
}

/**
 * Scores programs in a sandbox of their own. The initial program, which is the user's, shows whether the folder can
 * work so: the first time, it is also scored inside the evaluator, and the folder is refused if that makes a difference.
 */
export function evaluatorFor(setup: DriverSetup, reading: Reading, initial: string): Evaluate {
  const once = (code: string, context: EvaluationContext, trusts: boolean, saw?: (driver: Driver) => void) =>
    Driver.with({ ...setup, trusts }, code, context, async (driver) => {
      saw?.(driver);
      const evaluation = await reading.evaluate(driver);
      driver.checkZero(evaluation.score);
      return evaluation;
    });
  let isChecked = setup.trusts;

  async function check(context: EvaluationContext): Promise<Attempt> {
    let driver: Driver | undefined;
    const attempt = (trusts: boolean) => once(initial, context, trusts, (own) => (driver = own)).catch(asAttempt);
    const apart = await attempt(false);
    const { loaded, started } = driver!.notes;
    const failed = apart instanceof ProgramError;
    if (loaded === undefined && started && !failed) {
      throw refusal(`the evaluator never loads the program in Python, and starts ${started}, which may run it.`);
    }
    if (loaded === undefined) return apart;
    const together = await attempt(true);
    if (agree(apart, together) || (failed && together instanceof ProgramError)) return apart;
    for (let round = 1; round < (failed ? ROUNDS.failures : ROUNDS.scores); round++) {
      if (!agree(apart, await attempt(false))) return apart;
      const again = await attempt(true);
      if (failed ? again instanceof ProgramError : !agree(together, again)) return apart;
    }
    const [inside, outside] = [together, apart].map((each) =>
      each instanceof ProgramError ? `fails (${each.message})` : `scores ${each.score}`,
    );
    throw refusal(`the initial program ${inside} inside the evaluator, but in a sandbox of its own it ${outside}.`);
  }

  return async (code, context) => {
    if (isChecked || code !== initial) return once(code, context, setup.trusts);
    const attempt = await check(context);
    isChecked = true;
    if (attempt instanceof ProgramError) throw attempt;
    return attempt;
  };
}
