import type { LimitFunction } from "p-limit";
import type { Budget } from "../../models/budget/budget.js";
import { ask } from "../../models/budget/meter.js";
import { type Model, ModelError, type ModelReply, type ModelRequest } from "../../models/model.js";
import { costOf } from "../../models/budget/spend.js";
import type { History } from "../history/history.js";
import { digest } from "../program/source.js";

/**
 * Whether an error costs only this request. A wrong key, request or address, or a rate limit that never lifts, would
 * fail every other too, so it stops the run.
 */
export function isPassing(error: unknown): error is ModelError {
  return error instanceof ModelError && !["auth", "rejected", "unreachable", "rate-limited"].includes(error.kind);
}

/** The model calls of one slot. Every attempt is recorded, and a recorded reply is never requested again. */
export class Conversation {
  /** The numbers of its exchanges, in order. */
  readonly exchanges: number[] = [];
  /** What its replies cost. */
  readonly cost = { usd: 0, tokens: 0 };
  readonly #asked = new Map<string, number>();

  constructor(
    private readonly run: { readonly history: History; readonly budget: Budget; readonly limit: LimitFunction },
    private readonly place: { readonly generation: number; readonly slot: number },
    private readonly signal: AbortSignal,
  ) {}

  async ask(model: Model, request: ModelRequest, turn?: string): Promise<ModelReply> {
    const { history, limit } = this.run;
    const key = this.#keyOf(model, turn ?? request);
    const earlier = history.exchanges.attempts(this.place.generation, this.place.slot, key);
    this.exchanges.push(...earlier.map(({ seq }) => seq));
    const recorded = earlier.at(-1)?.reply;
    const reply = recorded ?? (await limit(() => this.#request(key, model, request)));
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
    if (this.exchanges.length > 0) this.run.history.exchanges.reject(this.exchanges.at(-1)!, reason);
  }

  /** Asking the same thing twice in one slot is two requests, with two replies. */
  #keyOf(model: Model, request: ModelRequest | string): string {
    const content = digest([model.name, request]);
    const repeats = this.#asked.get(content) ?? 0;
    this.#asked.set(content, repeats + 1);
    return `${content}-${repeats}`;
  }

  #request(key: string, model: Model, request: ModelRequest): Promise<ModelReply> {
    const { history, budget } = this.run;
    const record = (outcome: string, reply: ModelReply | null, error: string | null): void => {
      const exchange = { ...this.place, model: model.name, request, outcome, reply, error };
      this.exchanges.push(history.exchanges.add(key, exchange));
    };
    return ask(model, request, {
      ...{ budget, signal: this.signal },
      onFailure: ({ kind, message }) => record(kind, null, message),
      // A reply that the budget cut off is asked for again when there is more.
      onReply: (reply, starved) =>
        record(reply.outcome, starved ? null : reply, starved ? "What was left of the budget did not cover it." : null),
    });
  }
}
