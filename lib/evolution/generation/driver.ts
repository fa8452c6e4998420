import { BudgetExhausted } from "../../models/budget/budget.js";
import { startClock } from "../../models/budget/clock.js";
import type { Files } from "../../sandbox/program.js";
import { Activity } from "./activity.js";
import { type Goal, isReached } from "./goal.js";
import { confirmBest, isNoisy, measureAfresh, recheck, recheckIfDue } from "./recheck.js";
import { Watchdog } from "./watchdog.js";
import type { Workshop } from "./context.js";

/** Why evolution ended without an error. */
export type Ending = "goal" | "pause" | BudgetExhausted;

/** The reason with which `pause` aborts evolution. */
const PAUSE = new Error("The run was paused.");

/** Makes generations until a goal is reached, the run is paused or the budget is spent. */
export class Driver {
  readonly #activity = new Activity();
  /** Runs a change to the history between two generations. */
  readonly inTurn = this.#activity.inTurn;
  #loops = 0;
  #stopClock: (() => void) | undefined;

  constructor(private readonly onChange: () => void) {}

  get running(): boolean {
    return this.#loops > 0;
  }

  pause(): Promise<void> {
    return this.#activity.stop(PAUSE);
  }

  /** The goal `step` is one generation, whatever else has been made meanwhile. */
  async drive(workshop: Workshop, goal: Goal | "step", { background = false } = {}): Promise<Ending> {
    if (goal !== "step" && isReached(goal, workshop.engine, 0)) return "goal";
    try {
      return await this.#activity.run(async (signal) => {
        try {
          this.#enter(workshop);
          await recheckIfDue(workshop, signal);
          // Other cells run meanwhile, and may change what the evaluator reads.
          if (background && workshop.task.recheck !== "reopen") workshop.scorer.holding = true;
          const ending = await this.#loop(workshop, goal, signal);
          // Where each call begins with a check, steps check each other.
          if (goal !== "step" || workshop.task.recheck === "reopen") await confirmBest(workshop, signal);
          return ending;
        } finally {
          this.#leave(workshop);
        }
      });
    } catch (error) {
      if (error === PAUSE) return "pause";
      if (error instanceof BudgetExhausted) return error;
      throw error;
    }
  }

  async #loop(workshop: Workshop, goal: Goal | "step", signal: AbortSignal): Promise<Ending> {
    const { engine, options, scorer } = workshop;
    const started = performance.now();
    const reached = (): boolean => goal !== "step" && isReached(goal, engine, (performance.now() - started) / 1000);
    const verify = async (record: Files | undefined): Promise<void> => {
      if (scorer.holding) {
        await recheck(workshop, signal).catch((error) => {
          if (!signal.aborted) {
            engine.halt(error);
            scorer.discard();
          }
          throw error;
        });
      }
      if (record && isNoisy(workshop)) await measureAfresh(workshop, record, signal);
    };
    const watchdog = new Watchdog(options.patience);
    let last = goal === "step" ? 0 : (goal.generation ?? Infinity);
    let spent: BudgetExhausted | undefined;
    for (;;) {
      // Another loop may have reached the goal while this one waited for its turn.
      const made = await this.inTurn(async () => (reached() ? undefined : engine.advance(last, signal, verify)));
      if (!made) return "goal";
      const { entries, exhausted } = made;
      this.onChange();
      watchdog.observe(entries);
      if (goal === "step" || reached()) return exhausted ?? "goal";
      // Generations that have started may hold replies that were paid for, so they are completed.
      if (exhausted) [spent, last] = [exhausted, engine.started];
      if (spent && engine.generation >= last) return spent;
    }
  }

  #enter({ account }: Workshop): void {
    if (this.#loops++ === 0) this.#stopClock = startClock(account.budget, (error) => void this.#activity.stop(error));
    this.onChange();
  }

  #leave({ engine, scorer }: Workshop): void {
    try {
      if (--this.#loops === 0) {
        engine.halt();
        scorer.holding = false;
        const stopClock = this.#stopClock;
        this.#stopClock = undefined;
        stopClock?.();
      }
      engine.nursery.history.checkpoint();
    } finally {
      this.onChange();
    }
  }
}
