import { z } from "zod";
import { type BudgetLimits, Ledger, type State } from "./ledger.js";
import { combine, type Priced, type Spend } from "./spend.js";

export type { BudgetLimits };

const amount = z.number().min(0).optional();
export const limitsSchema = z.strictObject({ usd: amount, tokens: amount, calls: amount, seconds: amount });

/** The budget cannot cover what comes next. */
export class BudgetExhausted extends Error {
  override readonly name = "BudgetExhausted";
}

/** What a paid model may take when no budget is given: dollars, tokens if its price is unknown, or a command's calls. */
const DEFAULTS = { usd: 10, tokens: 1_000_000, calls: 20 };

/** The default limits that this process has spoken of. */
const announced = new Set<string>();

interface Terms {
  /** Whether it is a part of another spender's work. */
  readonly lent?: boolean;
  /** False if that spender's own clock runs meanwhile, so that no second is counted twice. Default true. */
  readonly timed?: boolean;
  /** The folder of the run that began the account. */
  readonly home?: string;
  /** Told of each charge, and with negative amounts of each refund. */
  readonly onCharge?: (amount: Spend) => void;
}

/** A hard limit on money, tokens, calls and time. The worst case of each call is stored before the call is made. */
export class Budget {
  /** @internal */
  readonly ledger: Ledger;
  /** @internal */
  readonly terms: Terms;

  /** @internal */
  constructor(ledger = new Ledger(), terms: Terms = {}) {
    this.ledger = ledger;
    this.terms = terms;
  }

  get limits(): BudgetLimits {
    return this.ledger.read().limits;
  }

  /** What has been spent, with calls in flight at their worst case. A model of unknown price adds nothing to `usd`. */
  get spent(): Spend {
    return this.ledger.read().spent;
  }

  /** @internal The same account and limits, for an agent or a run that does a part of the work. */
  child({ timed = this.terms.timed, onCharge }: Pick<Terms, "timed" | "onCharge"> = {}): Budget {
    const tellBoth = (amount: Spend): void => [onCharge, this.terms.onCharge].forEach((tell) => tell?.(amount));
    return new Budget(this.ledger, { ...this.terms, lent: true, timed, onCharge: tellBoth });
  }

  /**
   * @internal Makes sure that these models are held to a limit, or throws and changes nothing. Limits that are `given`
   * replace the defaults and their own kind, and `{}` lifts them all.
   */
  admit(models: readonly Priced[], given?: BudgetLimits): void {
    const priced = models.filter(isPriced);
    const paid = priced.filter(({ replayed }) => !replayed);
    const { chosen, limits } = this.ledger.update((state) => {
      // Limits that are all undefined, as from a variable that is not set, lift nothing.
      const named = Object.entries(given ?? {}).filter(([, limit]) => limit !== undefined);
      if (named.length > 0 || (given && Object.keys(given).length === 0)) {
        state.limits = { ...(state.chosen && named.length > 0 && state.limits), ...Object.fromEntries(named) };
        state.chosen = true;
      }
      for (const unit of state.chosen ? [] : paid.map(unitOf))
        state.limits[unit] ??= state.spent[unit] + DEFAULTS[unit];
      const unknown = priced.find(({ price }) => !price);
      if (unknown && state.chosen && state.limits.usd !== undefined) throw unknownPrice(unknown);
      const { calls, seconds } = state.limits;
      const unbounded = Object.keys(state.limits).length > 0 && (calls ?? seconds) === undefined;
      const command = unbounded && paid.find(({ billsItself }) => billsItself);
      if (command)
        throw new Error(`${command.name} has a bill of its own, so give the budget \`calls\` or \`seconds\`.`);
      return state;
    });
    for (const model of chosen ? [] : paid) announce(this.ledger.id, model, limits);
  }

  /** @internal Stores the amount that `decide` finds, with no other spender in between. */
  charge(decide: (state: State) => Spend): Spend {
    return this.ledger.update((state) => {
      const amount = decide(state);
      state.spent = combine(state.spent, amount, (a, b) => Math.max(0, a + b));
      this.terms.onCharge?.(amount);
      return amount;
    });
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    let limits: BudgetLimits, spent: Spend;
    try {
      ({ limits, spent } = this);
    } catch {
      // A budget can outlive the run that holds its account, and printing must not throw.
      return "Budget (closed)";
    }
    const amounts = (["usd", "tokens", "calls", "seconds"] as const).map((unit) => {
      const used = Number(spent[unit].toFixed(unit === "usd" ? 6 : 1));
      return `${used}${limits[unit] === undefined ? "" : ` of ${limits[unit]}`} ${unit}`;
    });
    return `Budget: spent ${amounts.join(", ")}`;
  }
}

const isPriced = ({ unmetered, price, billsItself }: Priced): boolean =>
  !unmetered && (billsItself || !price || price.input + price.output > 0);
const unitOf = ({ price, billsItself }: Priced): keyof typeof DEFAULTS =>
  billsItself ? "calls" : price ? "usd" : "tokens";

function unknownPrice({ name }: Priced): Error {
  return new Error(
    `The price of ${name} is unknown, so a budget in usd cannot be kept. Give it, in dollars per million ` +
      `tokens: { name: ${JSON.stringify(name)}, price: { input, output } }.`,
  );
}

function announce(account: string, model: Priced, limits: BudgetLimits): void {
  const unit = unitOf(model);
  if (announced.has(account + unit)) return;
  announced.add(account + unit);
  const limit =
    unit === "usd"
      ? `$${Number(limits.usd!.toFixed(2))}`
      : `${limits[unit]!.toLocaleString("en")} ${unit}, as its price is unknown`;
  console.warn(
    `evosage: no budget was given for ${model.name}, so spending stops at ${limit}. ` +
      `Set another, as in budget: { ${unit}: ${5 * DEFAULTS[unit]} }, or lift it with budget: {} (--budget none).`,
  );
}
