// An evaluator's calls to a model. A reply is paid for once and then read from the history, so that a score which rests
// on it can be checked for nothing.
import pLimit, { type LimitFunction } from "p-limit";
import type { Budget } from "../../models/budget/budget.js";
import { ask } from "../../models/budget/meter.js";
import { type Model, ModelError, type ModelReply, type ModelRequest } from "../../models/model.js";
import { resolveModel } from "../../models/resolve.js";
import { ProgramError } from "../../sandbox/program.js";
import type { Consultations } from "../history/consultations.js";
import { MEASUREMENTS } from "../program/noise.js";
import { digest } from "../program/source.js";
import { type Ask, TaskFault } from "../task/task.js";

/** Which of a program's replies an evaluation gets. */
export interface Draw {
  /** 0 for the replies behind its score, and from 1 those of each later measurement of a noisy task. */
  readonly index: number;
  /** Whether replies that are missing are asked for. If not, those of draw 0 stand in. */
  readonly isNew?: boolean;
}

/** A check goes round the recorded draws, so that it sees the spread that the measurements saw. */
export const drawAt = (look: number): Draw => ({ index: Math.abs(look) % (MEASUREMENTS + 1) });

/** Gives the reply that is known by the first of `keys` to have one, or else a new one under the last. */
export type Consult = (
  keys: readonly string[],
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
) => Promise<ModelReply>;

/** The `ask` of one evaluation. */
export function askOf(consult: Consult | undefined, repeat: number, signal: AbortSignal, draw?: Draw): Ask {
  const asked = new Map<string, number>();
  const draws = draw?.isNew ? [draw.index] : [draw?.index ?? 0, 0];
  return async (option, prompt) => {
    if (!consult) throw new TaskFault("An evaluator cannot ask a model on a cluster's worker. Leave out `redis`.");
    const model = blamingTask(() => resolveModel(option));
    const request = typeof prompt === "string" ? { messages: [{ role: "user" as const, text: prompt }] } : prompt;
    if (!Array.isArray(request?.messages)) throw new TaskFault("ask needs a model, and a text or { messages }.");
    // Asking the same thing twice in one evaluation is two samples.
    const content = digest([model.name, model.settings ?? null, request]);
    const sample = asked.get(content) ?? 0;
    asked.set(content, sample + 1);
    const keys = draws.map((index) => `${content}-${sample}-${repeat}-${index}`);
    const { outcome, message } = await consult(keys, model, request, signal).catch((error) => {
      // The candidate's text is in the prompt, so this one would come back however often the run was resumed.
      throw error instanceof ModelError && error.kind === "too-long"
        ? new ProgramError("invalid", error.message)
        : error;
    });
    if (outcome === "complete") return message.text;
    throw new ProgramError("invalid", `the reply of ${model.name} to the evaluator was not complete (${outcome})`);
  };
}

function blamingTask<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new TaskFault(`ask: ${(error as Error).message}`, { cause: error });
  }
}

/** Who pays for an evaluator's calls, and where their replies are kept. */
export interface Patron {
  readonly budget: Budget;
  readonly record?: Consultations;
}

/** Makes the calls of a run's evaluator. */
export class Consultant {
  /** A function, since the account of a run that does not exist yet is opened only if it is needed. */
  patron?: () => Patron;
  readonly #limit: LimitFunction;
  readonly #inFlight = new Map<string, Promise<ModelReply>>();

  constructor(concurrency: number) {
    this.#limit = pLimit(concurrency);
  }

  readonly consult: Consult = async (keys, model, request, signal) => {
    const { budget, record } = blamingTask(this.patron!);
    const known = record && recorded(record, keys);
    if (known) return known;
    const key = keys.at(-1)!;
    // Two programs that lead to the same question get the same reply, as they would in a replay.
    const shared = this.#inFlight.get(key);
    if (shared) {
      await shared.catch(() => {});
      return this.consult(keys, model, request, signal);
    }
    blamingTask(() => budget.admit([model]));
    const onReply = (reply: ModelReply, starved: boolean): void => {
      if (!starved) record?.add(key, model, request, reply);
    };
    const reply = this.#limit(() => ask(model, request, { budget, signal, onReply }))
      .catch((error) => {
        // Whatever keeps a reply from coming is no verdict on the program.
        const isKnown = signal.aborted || ["ModelError", "BudgetExhausted"].includes(error?.name);
        throw isKnown ? error : new TaskFault(`ask: ${error?.message}`, { cause: error });
      })
      .finally(() => this.#inFlight.delete(key));
    this.#inFlight.set(key, reply);
    return reply;
  };
}

/** For a replay, which calls no model. */
export function fromRecord(record: Consultations): Consult {
  return async (keys, model) => {
    const known = recorded(record, keys);
    if (!known) throw new ProgramError("invalid", `the run holds no reply of ${model.name} to this question`);
    return known;
  };
}

function recorded(record: Consultations, keys: readonly string[]): ModelReply | undefined {
  return keys.map((key) => record.reply(key)).find(Boolean);
}
