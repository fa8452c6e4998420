import { randomUUID } from "node:crypto";
import { type Budget, BudgetExhausted } from "./budget.js";
import { lifeEnd, type State } from "./ledger.js";
import { combine, NOTHING, type Priced, type Spend, worstCase } from "./spend.js";

/** A cap is never shrunk below this many tokens. */
const LEAST_CAP = 1024;

/** How often a waiting call looks whether another process has settled, in milliseconds. */
const POLL = 200;

/** The most tokens that a call can have. */
export interface Size {
  readonly input: number;
  readonly output: number;
}

export interface Reservation {
  /** The cap on the reply that was reserved for. */
  readonly cap: number;
  /** Replaces the reservation by the real cost. If that is unknown, it all stays as spent. */
  settle(cost?: Spend): void;
}

const waiting = new Set<() => void>();

/**
 * Stores a call's worst case. Undefined if it does not fit beside the calls in flight. With none in flight the cap
 * shrinks to what is left, and if that is too little this throws.
 */
export function reserve(budget: Budget, model: Priced, { input, output }: Size): Reservation | undefined {
  const id = randomUUID();
  let cap = output;
  const amount = budget.charge((state) => {
    const fits = (tokens: number): boolean => !overrun(state, worstCase(model, input, tokens));
    if (!fits(cap)) {
      // No call is ever refunded, so there is nothing to wait for.
      const isFinal = overrun(state, { ...NOTHING, calls: 1 }) === "calls";
      if (!isFinal && Object.keys(state.reservations).length > 0) return NOTHING;
      cap = Math.min(output, LEAST_CAP);
      if (!fits(cap)) throw exhausted(state, worstCase(model, input, cap));
      for (let step = 2 ** Math.floor(Math.log2(output)); step >= 1; step /= 2) if (fits(cap + step)) cap += step;
    }
    return (state.reservations[id] = { amount: worstCase(model, input, cap), until: lifeEnd() }).amount;
  });
  if (amount === NOTHING) return undefined;
  const forget = budget.ledger.watch(id);
  const settle = (cost = amount): void => {
    forget();
    for (const wake of [...waiting]) wake();
    budget.charge(({ reservations }) => {
      delete reservations[id];
      return { ...combine(cost, amount, (a, b) => a - b), calls: 0 };
    });
  };
  return { cap, settle };
}

/** Resolves when a reservation may have been settled. */
export function nextSettling(): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      waiting.delete(wake);
      resolve();
    };
    const timer = setTimeout(wake, POLL);
    waiting.add(wake);
  });
}

function overrun({ spent, limits }: State, amount: Spend): keyof Spend | undefined {
  return (["calls", "usd", "tokens"] as const).find((unit) => spent[unit] + amount[unit] > (limits[unit] ?? Infinity));
}

function exhausted(state: State, amount: Spend): BudgetExhausted {
  const unit = overrun(state, amount)!;
  const [limit, used, next] = [state.limits[unit]!, state.spent[unit], amount[unit]].map((value) =>
    Number(value.toPrecision(unit === "usd" ? 4 : 15)),
  );
  const detail = unit === "calls" ? "" : `: ${used} used, and the next call could take ${next}`;
  return new BudgetExhausted(`The ${state.chosen ? "" : "default "}budget of ${limit} ${unit} is spent${detail}.`);
}
