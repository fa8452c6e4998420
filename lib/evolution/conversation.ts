import type { LimitFunction } from "p-limit";
import type { Budget } from "../models/budget.js";
import { type Model, ModelError, type ModelReply, type ModelRequest } from "../models/model.js";
import { withRetries } from "../models/retry.js";
import { costOf } from "../models/spend.js";
import type { History } from "./history/history.js";
import { unlessAborted } from "../base/interrupt.js";
import { digest } from "./source.js";

/** What all of a run's model calls share. */
export interface Switchboard {
  readonly history: History;
  readonly budget: Budget;
  /** Bounds the calls in flight. */
  readonly limit: LimitFunction;
}

/** Whether an error costs only this request. A wrong key, request or address would fail every other too, so it stops the run. */
export function isPassing(error: unknown): error is ModelError {
  return error instanceof ModelError && !["auth", "rejected", "unreachable"].includes(error.kind);
}

/** The model calls of one slot. Every attempt is recorded, and a recorded reply is never requested again. */
export class Conversation {
  /** The numbers of its exchanges, in order. */
  readonly exchanges: number[] = [];
  /** What its replies cost. */
  readonly cost = { usd: 0, tokens: 0 };
  readonly #asked = new Map<string, number>();

  constructor(
    private readonly switchboard: Switchboard,
    private readonly place: { readonly generation: number; readonly slot: number },
    private readonly signal: AbortSignal,
  ) {}

  async ask(model: Model, request: ModelRequest, turn?: string): Promise<ModelReply> {
    const { history, limit } = this.switchboard;
    const key = this.#keyOf(model, turn ?? request);
    const earlier = history.exchanges.attempts(this.place.generation, this.place.slot, key);
    this.exchanges.push(...earlier.map(({ seq }) => seq));
    const recorded = earlier.at(-1)?.reply;
    const reply =
      recorded ?? (await withRetries(() => limit(() => this.#attempt(key, model, request)), { signal: this.signal }));
    if (reply.usage) {
      const { usd, tokens } = costOf(model, reply.usage);
      this.cost.usd += usd;
      this.cost.tokens += tokens;
    }
    return reply;
  }

  /** Asks for something that the search can do without: the text is empty if no whole reply comes. */
  async consult(model: Model, request: ModelRequest): Promise<string> {
    try {
      const { outcome, message } = await this.ask(model, request);
      return outcome === "complete" ? message.text : "";
    } catch (error) {
      if (isPassing(error)) return "";
      throw error;
    }
  }

  /** Records why the last reply could not be used. */
  reject(reason: string): void {
    if (this.exchanges.length > 0) this.switchboard.history.exchanges.reject(this.exchanges.at(-1)!, reason);
  }

  /** Asking the same thing twice in one slot is two requests, with two replies. */
  #keyOf(model: Model, request: ModelRequest | string): string {
    const content = digest([model.name, request]);
    const repeats = this.#asked.get(content) ?? 0;
    this.#asked.set(content, repeats + 1);
    return `${content}-${repeats}`;
  }

  async #attempt(key: string, model: Model, request: ModelRequest): Promise<ModelReply> {
    const { signal } = this;
    signal.throwIfAborted();
    const record = (outcome: string, reply: ModelReply | null, error: string | null): void => {
      const exchange = { ...this.place, model: model.name, request, outcome, reply, error };
      this.exchanges.push(this.switchboard.history.exchanges.add(key, exchange));
    };
    // The reply is stored before the budget is settled, so that a kill between the two errs on the safe side.
    const send = async (capped: ModelRequest): Promise<ModelReply> => {
      try {
        const reply = await unlessAborted(model.complete(capped, { signal }), signal);
        record(reply.outcome, reply, null);
        return reply;
      } catch (error) {
        if (error instanceof ModelError && !signal.aborted) record(error.kind, null, error.message);
        throw error;
      }
    };
    return this.switchboard.budget.call(model, request, send, signal);
  }
}
