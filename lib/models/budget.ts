import { type Model, ModelError, type ModelReply, type ModelRequest } from "./model.js";
import { costOf, NOTHING, type Spend, worstCase } from "./spend.js";

/** What may be spent in all. A limit that is left out does not apply. */
export type BudgetLimits = Partial<Spend>;

/** Where a budget keeps its account. Several processes may share it. */
export interface Ledger {
  /** The same for all ledgers that keep one account. */
  readonly id: string;
  limits(): BudgetLimits;
  total(): Spend;
  /** Stores a charge, or with negative amounts a refund, before it returns. */
  add(amount: Spend): void;
  /** Runs `work` with no other writer in between. */
  exclusively<T>(work: () => T): T;
}

/** The same account, with `onAdd` called after each entry. */
export function observed(ledger: Ledger, onAdd: (amount: Spend) => void): Ledger {
  return {
    id: ledger.id,
    limits: () => ledger.limits(),
    total: () => ledger.total(),
    exclusively: (work) => ledger.exclusively(work),
    add(amount) {
      ledger.add(amount);
      onAdd(amount);
    },
  };
}

/** The budget cannot cover what comes next. */
export class BudgetExhausted extends Error {
  override readonly name = "BudgetExhausted";
}

/** Errors after which a provider bills nothing. After any other, the whole reservation counts as spent. */
const UNBILLED: readonly ModelError["kind"][] = [
  "auth",
  "rejected",
  "too-long",
  "rate-limited",
  "server",
  "unreachable",
];

/** The cap that is sent, in tokens, for a model that has none of its own. Without a cap there is no worst case. */
const DEFAULT_CAP = 4096;

/** Time is reserved this many seconds ahead. */
const LEASE = 1;

/** With no limit on time nothing is reserved, and what has passed is charged this often, in seconds. */
const UNLIMITED_TICK = 60;

/** This process's unsettled calls, by account. */
const inFlight = new Map<string, Set<Promise<unknown>>>();

/** A hard limit on money, tokens, calls and time. The worst case of each call is stored before the call is made. */
export class Budget {
  /** @internal */
  readonly ledger: Ledger;
  readonly #inFlight: Set<Promise<unknown>>;

  /** @internal */
  constructor(ledger: Ledger) {
    this.ledger = ledger;
    this.#inFlight = inFlight.get(ledger.id) ?? new Set();
    inFlight.set(ledger.id, this.#inFlight);
  }

  get limits(): BudgetLimits {
    return this.ledger.limits();
  }

  /** What has been spent, with calls in flight at their worst case. A model of unknown price adds nothing to `usd`. */
  get spent(): Spend {
    return this.ledger.total();
  }

  /** @internal Throws if the model's cost could not be held to the limit on money. */
  admit(model: Model, limits = this.limits): void {
    if (limits.usd === undefined || model.price) return;
    throw new Error(
      `The price of ${model.name} is unknown, so a budget in usd cannot be kept. Give it, in dollars per million ` +
        `tokens: model: { name: ${JSON.stringify(model.name)}, price: { input, output } }.`,
    );
  }

  /**
   * @internal Makes one attempt within the budget. If it does not fit beside the calls in flight, it waits for them
   * to settle. `send` gets the request with the cap that was reserved for.
   */
  async call(
    model: Model,
    request: ModelRequest,
    send: (request: ModelRequest) => Promise<ModelReply>,
    signal?: AbortSignal,
  ): Promise<ModelReply> {
    if (model.unmetered) return send(request);
    const { usd, tokens } = this.limits;
    this.admit(model);
    const needsCap = (usd ?? tokens) !== undefined && (request.maxTokens ?? model.maxTokens) === undefined;
    const capped = needsCap ? { ...request, maxTokens: DEFAULT_CAP } : request;
    const reserved = worstCase(model, capped, DEFAULT_CAP);
    for (;;) {
      signal?.throwIfAborted();
      const shortfall = this.#reserve(reserved);
      if (!shortfall) break;
      if (this.#inFlight.size === 0) throw shortfall;
      // The calls may be another run's, which stopping this one does not end.
      await new Promise<unknown>((resolve) => {
        const wake = (): void => resolve(signal?.removeEventListener("abort", wake));
        signal?.addEventListener("abort", wake);
        void Promise.race(this.#inFlight).then(wake);
      });
    }
    const reply = this.#settle(model, reserved, () => send(capped));
    const settled: Promise<unknown> = reply.catch(() => {}).then(() => this.#inFlight.delete(settled));
    this.#inFlight.add(settled);
    return reply;
  }

  /** @internal Counts time until the returned function is called. `onEnd` is called if the time runs out first. */
  startClock(onEnd: (error: unknown) => void): () => void {
    let paidUntil = performance.now();
    let timer: NodeJS.Timeout | undefined;
    const renew = (): void => {
      const { seconds: limit } = this.limits;
      const seconds = this.ledger.exclusively(() => {
        // A timer that fires late, because this thread was busy, has time to make up for.
        const owed = Math.max(0, performance.now() - paidUntil) / 1000;
        const left = (limit ?? Infinity) - this.spent.seconds;
        if (left < 1e-3) throw new BudgetExhausted(`The budget of ${limit} seconds is spent.`);
        const charge = limit === undefined ? owed : Math.min(left, LEASE + owed);
        this.ledger.add({ ...NOTHING, seconds: charge });
        return charge;
      });
      paidUntil += seconds * 1000;
      timer = setTimeout(
        () => {
          try {
            renew();
          } catch (error) {
            onEnd(error);
          }
        },
        limit === undefined ? UNLIMITED_TICK * 1000 : Math.max(0, paidUntil - performance.now()),
      );
      if (limit === undefined) timer.unref();
    };
    renew();
    return () => {
      clearTimeout(timer);
      const unused = (paidUntil - performance.now()) / 1000;
      if (unused > 0.005 || this.limits.seconds === undefined) this.ledger.add({ ...NOTHING, seconds: -unused });
    };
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

  #reserve(amount: Spend): BudgetExhausted | undefined {
    return this.ledger.exclusively(() => {
      const { limits, spent } = this;
      const over = (["calls", "usd", "tokens"] as const).find(
        (key) => spent[key] + amount[key] > (limits[key] ?? Infinity),
      );
      if (!over) return void this.ledger.add(amount);
      const [used, next] = [spent[over], amount[over]].map((value) =>
        Number(value.toPrecision(over === "usd" ? 4 : 15)),
      );
      const detail = over === "calls" ? "" : `: ${used} used, and the next call could take ${next} (see maxTokens)`;
      return new BudgetExhausted(`The budget of ${limits[over]} ${over} is spent${detail}.`);
    });
  }

  async #settle(model: Model, reserved: Spend, send: () => Promise<ModelReply>): Promise<ModelReply> {
    const charge = ({ usd, tokens }: Spend): void =>
      this.ledger.add({ ...NOTHING, usd: usd - reserved.usd, tokens: tokens - reserved.tokens });
    try {
      const reply = await send();
      if (reply.usage) charge(costOf(model, reply.usage));
      return reply;
    } catch (error) {
      if (error instanceof ModelError && UNBILLED.includes(error.kind)) charge(NOTHING);
      throw error;
    }
  }
}

/** The limits after a reopening: those that are left out stay in force, and `{}` lifts them all. */
export function changeLimits(stored: BudgetLimits, given?: BudgetLimits): BudgetLimits {
  if (given && Object.keys(given).length === 0) return {};
  return { ...stored, ...Object.fromEntries(Object.entries(given ?? {}).filter(([, limit]) => limit !== undefined)) };
}
