// The one way to call a model: wait out a rate limit, reserve, send, settle, and try again after a failure that can pass.
import { AsyncLocalStorage } from "node:async_hooks";
import { unlessAborted } from "../../base/interrupt.js";
import { type Budget, BudgetExhausted } from "./budget.js";
import { Gauge } from "./gauge.js";
import type { Ledger } from "./ledger.js";
import { type Model, ModelError, type ModelReply, type ModelRequest, type Usage } from "../model.js";
import { nextSettling, reserve, type Size } from "./reserve.js";
import { isPaused, type RetryOptions, withRetries } from "../retry.js";
import { costOf, NOTHING, type Priced } from "./spend.js";

/** Errors that may come after output has begun. Their bill is unknown, so the whole reservation counts as spent. */
const BILLED: readonly ModelError["kind"][] = ["garbled", "connection", "timeout"];

/** The cap that is sent, in tokens, for a model that has none of its own. Without a cap there is no worst case. */
const DEFAULT_CAP = 4096;

export interface Payer {
  readonly budget: Budget;
  readonly signal?: AbortSignal;
}

/** Who pays for the calls that a shared thing, such as a memory, makes during the present work. */
export const payer = new AsyncLocalStorage<Payer>();

export interface AskOptions extends Payer, Pick<RetryOptions, "onFailure"> {
  readonly label?: string;
  /** A conversation that the request tells again as text, and whose known size bounds its own. */
  readonly retells?: ModelRequest;
  /**
   * Given each reply before it is settled, so that a kill between the two errs on the safe side. One that is
   * `starved` was cut off by what was left of the budget, which is no fault of the model's.
   */
  readonly onReply?: (reply: ModelReply, starved: boolean) => void;
}

/** A model's reply, within the budget. Throws a `ModelError`, `BudgetExhausted`, or the signal's reason. */
export async function ask(model: Model, request: ModelRequest, options: AskOptions): Promise<ModelReply> {
  const { budget, signal, label, retells, onReply } = options;
  const complete = async (capped: ModelRequest): Promise<ModelReply> => {
    const coming = Promise.resolve(model.complete(capped, { signal, ...(label && { label }) }));
    const reply = await (signal ? unlessAborted(coming, signal) : coming);
    if (typeof reply?.message?.text !== "string") throw new Error(`${model.name} gave a reply with no message.text.`);
    return reply;
  };
  // Whoever made such a model meters and retries behind it.
  if (model.unmetered) {
    const reply = await complete(request);
    onReply?.(reply, false);
    return reply;
  }

  const gauge = gaugeOf(budget.ledger, model);
  const { tokens, learn } = gauge.measure(request);
  // Quoting escapes some characters, which makes more tokens of the same words.
  const input = retells ? Math.min(tokens, Math.ceil(1.5 * gauge.measure(retells).tokens)) : tokens;
  const own = request.maxTokens ?? model.maxTokens;
  const output = own ?? DEFAULT_CAP;
  const send = async (cap: number): Promise<{ reply: ModelReply; usage: Usage | null; starved: boolean }> => {
    const { usd, tokens } = budget.limits;
    const needsCap = cap < output || (own === undefined && (usd ?? tokens) !== undefined);
    const reply = await complete(needsCap ? { ...request, maxTokens: cap } : request);
    const starved = cap < output && reply.outcome === "cut-off";
    onReply?.(reply, starved);
    if (reply.usage) learn(reply.usage);
    return { reply, usage: reply.usage, starved };
  };
  const { reply, starved } = await metered(model, { input, output }, send, options);
  if (starved) throw new BudgetExhausted("The budget is spent: what was left of it did not cover a whole reply.");
  return reply;
}

/** Makes any paid request within the budget. `send` makes one attempt, with the cap that was reserved for. */
export function metered<T extends { readonly usage: Usage | null }>(
  model: Priced,
  size: Size,
  send: (cap: number) => Promise<T>,
  { budget, signal, onFailure }: Payer & Pick<RetryOptions, "onFailure">,
): Promise<T> {
  const attempt = async (ready: () => Promise<void>): Promise<T> => {
    budget.admit([model]);
    let reservation;
    while (!reservation) {
      signal?.throwIfAborted();
      if (isPaused(model)) await ready();
      else if (!(reservation = reserve(budget, model, size))) await nextSettling();
    }
    let cost;
    try {
      const result = await send(reservation.cap);
      const counted = result.usage ? costOf(model, result.usage) : undefined;
      // A total that is not a number would never reach a limit.
      if (counted && counted.usd >= 0 && Number.isFinite(counted.tokens)) cost = counted;
      return result;
    } catch (error) {
      if (error instanceof ModelError && !BILLED.includes(error.kind)) cost = NOTHING;
      throw error;
    } finally {
      reservation.settle(cost);
    }
  };
  return withRetries(model, attempt, { signal, onFailure });
}

const gauges = new WeakMap<Ledger, Map<string, Gauge>>();

function gaugeOf(ledger: Ledger, { name }: Model): Gauge {
  const own = gauges.get(ledger) ?? gauges.set(ledger, new Map()).get(ledger)!;
  return own.get(name) ?? own.set(name, new Gauge()).get(name)!;
}
