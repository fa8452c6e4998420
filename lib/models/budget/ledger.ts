import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { combine, NOTHING, type Spend } from "./spend.js";

/** What may be spent in all. A limit that is left out does not apply. */
export type BudgetLimits = Partial<Spend>;

export interface Statement {
  readonly spent: Spend;
  readonly limits: BudgetLimits;
}

/** What a run's or an agent's folder knows of its account: enough to go on with on another machine. */
export interface Copy {
  read(): Statement;
  write(statement: Statement): void;
}

/** Where a ledger is kept. Several processes may share it. */
export interface Storage {
  read(): string | undefined;
  write(state: string): void;
  /** Runs `work` with no other writer in between. */
  exclusively<T>(work: () => T): T;
  close(): void;
}

export interface State {
  /** With the reservations. */
  spent: Spend;
  limits: { -readonly [Unit in keyof Spend]?: number };
  /** Whether a user set or lifted the limits. If not, they are the defaults. */
  chosen: boolean;
  /** The calls in flight, in any process. `until` is when one counts as lost, in milliseconds since 1970. */
  reservations: Record<string, { amount: Spend; until: number }>;
}

const EMPTY = JSON.stringify({ spent: NOTHING, limits: {}, chosen: false, reservations: {} } satisfies State);

/** A reservation that is not renewed for this long is a killed process's, and stays as spent. In milliseconds. */
const LIFE = 10_000;

/** The ledgers that this process has open, by id. */
const open = new Map<string, Ledger>();

/** One account: its limits, what it has spent, and what is reserved. */
export class Ledger {
  readonly #copies = new Set<Copy>();
  readonly #inFlight = new Set<string>();
  #storage?: Storage;

  /** With no storage, it lasts as long as the object. */
  constructor(
    readonly id: string = randomUUID(),
    storage: Storage = inMemory(),
  ) {
    this.#storage = storage;
  }

  /** It stays open until the last copy that is kept of it is let go. */
  static open(id: string, storageOf: (id: string) => Storage): Ledger {
    return open.get(id) ?? open.set(id, new Ledger(id, storageOf(id))).get(id)!;
  }

  /** Keeps a copy up to date from the next change, until the returned function is called. */
  keep(copy: Copy): () => void {
    this.#opened();
    this.#copies.add(copy);
    return () => {
      if (!this.#copies.delete(copy) || this.#copies.size > 0 || !open.delete(this.id)) return;
      this.#storage?.close();
      this.#storage = undefined;
    };
  }

  read(): State {
    return JSON.parse(this.#opened().read() ?? EMPTY);
  }

  /** Stores what `change` makes of the state, here and in every copy, before it returns. */
  update<T>(change: (state: State) => T): T {
    const storage = this.#opened();
    return storage.exclusively(() => {
      const before = storage.read() ?? EMPTY;
      const state: State = JSON.parse(before);
      for (const [id, { until }] of Object.entries(state.reservations)) {
        if (until < Date.now() && !this.#inFlight.has(id)) delete state.reservations[id];
      }
      const result = change(state);
      // A copy leaves out the reservations, or `catchUp` would bring back those that were refunded.
      const spent = Object.values(state.reservations).reduce(
        (sum, { amount }) => combine(sum, { ...amount, calls: 0 }, (a, b) => Math.max(0, a - b)),
        state.spent,
      );
      const statement = { spent, limits: state.limits };
      for (const copy of this.#copies) if (!isDeepStrictEqual(copy.read(), statement)) copy.write(statement);
      if (JSON.stringify(state) !== before) storage.write(JSON.stringify(state));
      return result;
    });
  }

  /** Takes in what the copies know and this machine does not. The first has the say on limits. */
  catchUp(statements: readonly Statement[]): void {
    this.update((state) => {
      for (const { spent, limits } of statements) {
        const isNews = JSON.stringify(state) === EMPTY || spent.calls > state.spent.calls;
        const isOther = Object.keys(limits).length > 0 && !isDeepStrictEqual(limits, state.limits);
        if (isNews && isOther) Object.assign(state, { limits, chosen: true });
        state.spent = combine(state.spent, spent, Math.max);
      }
    });
  }

  /** Marks a reservation as this process's and alive, until the returned function is called. */
  watch(id: string): () => void {
    const renew = (): void => {
      try {
        this.update(({ reservations }) => reservations[id] && (reservations[id].until = lifeEnd()));
      } catch {
        // Settling will meet the same trouble, and has a caller to tell.
      }
    };
    const timer = setInterval(renew, LIFE / 3).unref();
    this.#inFlight.add(id);
    return () => {
      clearInterval(timer);
      this.#inFlight.delete(id);
    };
  }

  #opened(): Storage {
    if (this.#storage) return this.#storage;
    throw new Error("The run or agent with this budget is closed. Open it again to use it.");
  }
}

export const lifeEnd = (): number => Date.now() + LIFE;

function inMemory(): Storage {
  let text: string | undefined;
  return { read: () => text, write: (state) => void (text = state), exclusively: (work) => work(), close() {} };
}
