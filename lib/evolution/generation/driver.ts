import { BudgetExhausted } from "../../models/budget/budget.js";
import { startClock } from "../../models/budget/clock.js";
import { Activity } from "./activity.js";
import { type Goal, isReached } from "./goal.js";
import { makeGeneration } from "./generation.js";
import { confirmBest, recheckIfDue } from "./recheck.js";
import { Watchdog } from "./watchdog.js";
import type { RunContext } from "./context.js";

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
  async drive(context: RunContext, goal: Goal | "step", { background = false } = {}): Promise<Ending> {
    if (goal !== "step" && isReached(goal, context, 0)) return "goal";
    try {
      return await this.#activity.run(async (signal) => {
        try {
          this.#enter(context);
          await recheckIfDue(context, signal);
          // Other cells run meanwhile, and may change what the evaluator reads.
          if (background && context.task.recheck !== "reopen") context.scorer.holding = true;
          const ending = await this.#loop(context, goal, signal);
          // Where each call begins with a check, steps check each other.
          if (goal !== "step" || context.task.recheck === "reopen") await confirmBest(context, signal);
          return ending;
        } finally {
          this.#leave(context);
        }
      });
    } catch (error) {
      if (error === PAUSE) return "pause";
      if (error instanceof BudgetExhausted) return error;
      throw error;
    }
  }

  async #loop(context: RunContext, goal: Goal | "step", signal: AbortSignal): Promise<Ending> {
    const { engine, options } = context;
    const started = performance.now();
    const reached = (): boolean => goal !== "step" && isReached(goal, context, (performance.now() - started) / 1000);
    const watchdog = new Watchdog(options.patience);
    let last = goal === "step" ? 0 : (goal.generation ?? Infinity);
    let spent: BudgetExhausted | undefined;
    for (;;) {
      // Another loop may have reached the goal while this one waited for its turn.
      const made = await this.inTurn(async () => (reached() ? undefined : makeGeneration(context, last, signal)));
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

  #enter({ budget }: RunContext): void {
    if (this.#loops++ === 0) this.#stopClock = startClock(budget, (error) => void this.#activity.stop(error));
    this.onChange();
  }

  #leave({ engine, scorer, history }: RunContext): void {
    try {
      if (--this.#loops === 0) {
        engine.halt();
        scorer.holding = false;
        const stopClock = this.#stopClock;
        this.#stopClock = undefined;
        stopClock?.();
      }
      history.checkpoint();
    } finally {
      this.onChange();
    }
  }
}
