import { Activity } from "./activity.js";
import type { Candidate, Outcome } from "./candidate.js";
import { checkGoal, type Goal, isReached } from "./goal.js";
import { applyChange, type Change, type Contribution, evaluateContribution, findContribution, mark } from "./hand.js";
import type { History } from "./history/history.js";
import { Interrupted } from "./interrupt.js";
import type { Population } from "./population.js";
import { type Forker, type ForkOptions, RunReader } from "./reader.js";
import type { AsOf } from "./records.js";
import { type Code, toFiles } from "./source.js";
import type { Task } from "./task.js";
import { Watchdog } from "./watchdog.js";
import { recheck, type Workshop } from "./workshop.js";

export interface Note {
  /** Why you did it. It is kept in the history. */
  readonly note?: string;
}

export interface BanOptions extends Note {
  /** Also every candidate descended from it. Default false. */
  readonly descendants?: boolean;
}

/** The reason with which `pause` aborts evolution. */
const PAUSE = new Error("The run was paused.");

/** A run that can go on: by generations, and by hand. Get one from `evolve` or `fork`. */
export class Run extends RunReader {
  #workshop: Workshop;
  readonly #release: () => void;
  /** Evolution, which `pause` stops, and the actions of people, which it lets finish. */
  readonly #evolution = new Activity();
  readonly #actions = new Activity();
  readonly #listeners = new Set<() => void>();
  #drivers = 0;
  #error: Error | null = null;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(history: History, forker: Forker, workshop: Workshop, release: () => void) {
    super(history, forker);
    this.#workshop = workshop;
    this.#release = release;
  }

  get task(): Task {
    return this.#workshop.task;
  }

  /** Whether generations are being made, in a cell or in the background. */
  get running(): boolean {
    return this.#drivers > 0;
  }

  /** What ended the last `start`, if it failed. */
  get error(): Error | null {
    return this.#error;
  }

  /** @internal */
  get workshop(): Workshop {
    if (this.#closing) throw new Error(`The run in ${this.dir} is closed. Open it again to use it.`);
    return this.#workshop;
  }

  /** @internal */
  override population(asOf: AsOf = {}): Population {
    return asOf.generation === undefined ? this.#workshop.engine.population : super.population(asOf);
  }

  /** Completes one more generation. */
  async step(): Promise<this> {
    let steps = 0;
    await this.#drive({}, () => steps++ === 1, 0);
    return this;
  }

  /** Evolves until the goal holds, which may be at once, or until `pause`. */
  async until(goal: Goal): Promise<this> {
    await this.#drive(checkGoal(goal, "until"));
    return this;
  }

  /** Evolves in the background until the goal holds, `pause` is called or a cell is interrupted. */
  start(goal?: Goal): this {
    const checked = goal === undefined ? {} : checkGoal(goal, "start");
    if (this.running) return this;
    this.#error = null;
    this.#drive(checked).catch((error: Error) => {
      if (error instanceof Interrupted) return;
      this.#error = error;
      console.error(`evosage: the run in ${this.dir} has stopped. ${error.message}`);
      this.#notify();
    });
    return this;
  }

  /** Stops evolving at once. The replies and scores that an unfinished generation has are kept for when it goes on. */
  async pause(): Promise<this> {
    await this.#evolution.stop(PAUSE);
    return this;
  }

  /** Changes a program by hand. The child is evaluated at once, and breeds in the next generation if it works at all. */
  async edit(id: string, change: Change, { note }: Note = {}): Promise<Candidate> {
    const parent = this.candidate(id);
    const files = applyChange(parent, change, this.task.entry);
    return this.#contribute({ files, parent: id, island: parent.island, note: noteText(note) });
  }

  /** Adds a program of your own, as `edit` does but with no parent. It lands on island 0 by default. */
  async inject(code: Code, { note, island = 0 }: Note & { readonly island?: number } = {}): Promise<Candidate> {
    const { entry, initial } = this.task;
    const { islands } = this.settings;
    if (!Number.isInteger(island) || island < 0 || island >= islands) {
      throw new Error(`inject: island must be 0 to ${islands - 1}, not ${island}.`);
    }
    const files = toFiles(
      typeof code === "string" ? { ...initial[0], [entry]: code } : code,
      entry,
      "The injected program",
    );
    return this.#contribute({ files, island, note: noteText(note) });
  }

  /** Keeps a program among the elites whatever its score. Pinned programs share a quarter of each generation. */
  pin(id: string, options?: Note): Promise<void> {
    return this.#mark("pin", id, options);
  }

  unpin(id: string, options?: Note): Promise<void> {
    return this.#mark("unpin", id, options);
  }

  /** Takes a program out of the archive: it no longer breeds, inspires or counts as the best. Its record stays. */
  ban(id: string, options?: BanOptions): Promise<void> {
    return this.#mark("ban", id, options);
  }

  unban(id: string, options?: BanOptions): Promise<void> {
    return this.#mark("unban", id, options);
  }

  /** A candidate's result on the held-out cases, measured now if it has not been. */
  async heldOut(id: string): Promise<Outcome> {
    const { files, heldOut, score, status } = this.candidate(id);
    if (score === null) throw new Error(`Candidate ${id} failed (${status}), so it has no held-out result.`);
    return heldOut ?? this.#actions.run((signal) => this.workshop.scorer.score(files, "heldOut", signal));
  }

  /** Branches into a new run in `dir`, or reopens the branch if it is there. */
  override async fork(dir: string, options: ForkOptions = {}): Promise<Run> {
    await this.#actions.settled();
    return super.fork(dir, options);
  }

  /** Calls `listener` after each generation and action, and when evolution starts or stops. Returns its undo. */
  on(_event: "change", listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Stops all work, ends the sandbox's processes, and lets another process open the run. */
  override close(): Promise<void> {
    const closed = new Error(`The run in ${this.dir} was closed.`);
    return (this.#closing ??= (async () => {
      await Promise.all([this.pause(), this.#actions.stop(closed)]);
      await this.#workshop.executor.close();
      await super.close();
      this.#release();
    })());
  }

  /** @internal Goes on with another task object or other options. If `open` fails, the run stays as it was. */
  async refit(open: () => Promise<Workshop>): Promise<void> {
    await this.pause();
    await this.#actions.settled();
    const old = this.#workshop;
    this.#workshop = await this.#evolution.inTurn(open);
    await old.executor.close();
    this.#notify();
  }

  /** Makes generations until `done`. Work may start on `ahead` generations beyond the one awaited. */
  async #drive(goal: Goal, done?: () => boolean, ahead = Infinity): Promise<void> {
    const { engine, options } = this.workshop;
    const started = performance.now();
    const finished = done ?? ((): boolean => isReached(goal, engine.population, (performance.now() - started) / 1000));
    if (finished()) return;
    const watchdog = new Watchdog(options.patience);
    const loop = async (signal: AbortSignal): Promise<void> => {
      this.#drivers++;
      try {
        this.#notify();
        await this.#recheck(signal);
        do {
          const entries = await this.#evolution.inTurn(() => {
            signal.throwIfAborted();
            return engine.advance(Math.min(goal.generation ?? Infinity, engine.generation + 1 + ahead), signal);
          });
          this.#notify();
          watchdog.observe(entries);
        } while (!finished());
      } finally {
        if (--this.#drivers === 0) engine.halt();
        this.history.checkpoint();
        this.#notify();
      }
    };
    await this.#evolution.run(loop).catch((error) => {
      if (error !== PAUSE) throw error;
    });
  }

  #contribute(contribution: Contribution): Promise<Candidate> {
    const { workshop, history } = this;
    return this.#actions.run(async (signal) => {
      const earlier = findContribution(history, contribution);
      if (earlier) return this.candidate(earlier);
      await this.#recheck(signal);
      const draft = await evaluateContribution(workshop, contribution, signal);
      const kind = contribution.parent === undefined ? "inject" : "edit";
      const id = await this.#evolution.inTurn(
        () =>
          findContribution(history, contribution) ?? workshop.engine.record({ kind, note: draft.note }, [draft])[0].id,
      );
      history.checkpoint();
      this.#notify();
      return this.candidate(id);
    });
  }

  async #mark(
    kind: "pin" | "unpin" | "ban" | "unban",
    id: string,
    { note, descendants }: BanOptions = {},
  ): Promise<void> {
    const { workshop } = this;
    const change = (): void => mark(workshop, kind, id, { note: noteText(note), descendants });
    await this.#actions.run(() => this.#evolution.inTurn(change));
    this.#notify();
  }

  async #recheck(signal: AbortSignal): Promise<void> {
    if (this.task.recheck !== "reopen") await recheck(this.#workshop, signal);
  }

  #notify(): void {
    for (const listener of this.#listeners) {
      try {
        listener();
      } catch (error) {
        this.#listeners.delete(listener);
        console.error(`evosage: a change listener threw, and was removed. ${String(error)}`);
      }
    }
  }
}

function noteText(note: unknown): string | null {
  return note === undefined || note === null ? null : String(note);
}
