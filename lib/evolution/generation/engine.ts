import { setMaxListeners } from "node:events";
import type { BudgetExhausted } from "../../models/budget/budget.js";
import type { Files } from "../../sandbox/program.js";
import type { Scorer } from "../evaluation/scorer.js";
import { type Draft, toEntries } from "../history/entries.js";
import { type Shape, shapeMeter } from "../program/features.js";
import type { Happening, PaidReflection, RunEvent } from "../history/events.js";
import type { Entry, History } from "../history/history.js";
import { unlessAborted } from "../../base/interrupt.js";
import { type Plan, planGeneration } from "./plan.js";
import { Population } from "../population/population.js";
import type { Selection } from "../population/selection.js";

/** What came of a plan. */
export interface Children {
  /** In slot order. A slot that the budget could not pay for has none. */
  readonly drafts: readonly Draft[];
  readonly reflection?: PaidReflection;
  readonly exhausted?: BudgetExhausted;
}

/** Events that are only for the record. Any other changes the search, from the next generation on. */
const NOTES: readonly Happening["kind"][] = ["created", "forked", "environment", "baselines", "budget", "look"];

/**
 * Keeps a history's population and plans up to date. Generation g is planned when generation g − lag completes, and planned again
 * when a person acts. A replay makes the same plans, so timing and interruptions leave no trace in the history.
 */
export class Engine {
  population!: Population;
  readonly #plans = new Map<number, Plan>();
  /** The generations whose work has started. */
  readonly #flights = new Map<number, Promise<Children>>();
  #controller = newController();
  readonly #shapeOf: (files: Files) => Shape;

  constructor(
    private readonly history: History,
    private readonly scorer: Scorer,
    private readonly selection: Selection,
  ) {
    this.#shapeOf = shapeMeter(history.task, history.candidate(history.entries(0, 1)[0]).files);
    this.#replay();
  }

  get generation(): number {
    return this.population.head.generation;
  }

  /** The latest generation whose work has started. */
  get started(): number {
    return Math.max(this.generation, ...this.#flights.keys());
  }

  get nextPlan(): Plan {
    return this.#plans.get(this.generation + 1)!;
  }

  /** The children of the next generation. `make` is started on each plan that is fixed, up to the generation `last`. */
  children(
    last: number,
    signal: AbortSignal,
    make: (plan: Plan, signal: AbortSignal) => Promise<Children>,
  ): Promise<Children> {
    signal.throwIfAborted();
    const next = this.generation + 1;
    const work = this.#controller;
    for (const [generation, plan] of this.#plans) {
      if (generation > Math.max(next, last) || this.#flights.has(generation)) continue;
      const flight = make(plan, work.signal);
      // An error in any generation, such as a wrong key, stops them all at once.
      flight.catch((error) => work.abort(error));
      this.#flights.set(generation, flight);
    }
    return unlessAborted(this.#flights.get(next)!, signal);
  }

  /** Stops the work under way. What it has finished is in the history, and is not done again. */
  halt(reason?: unknown): void {
    this.#controller.abort(reason);
    this.#controller = newController();
    this.#flights.clear();
  }

  /** Adds an event to the history with its candidates, and brings the population and the plans up to date. */
  record(happening: Happening, drafts: readonly Draft[] = []): Entry[] {
    const { history, scorer } = this;
    scorer.store();
    const generation = this.generation + (happening.kind === "generation" ? 1 : 0);
    const entries = toEntries(history, generation, drafts, this.#shapeOf);
    const event = history.transaction(() => {
      // A near-duplicate was never evaluated, so its text is not stored yet.
      entries.forEach(
        ({ hash, status }, i) => status === "near-duplicate" && history.results.addProgram(hash!, drafts[i].files!),
      );
      return history.append(generation, happening, entries);
    });
    if (replans(event)) this.halt();
    if (event.kind === "ban" || event.kind === "unban") this.#replay();
    else {
      this.population.apply(event, entries);
      this.#plan(this.population);
    }
    return entries;
  }

  #replay(): void {
    const { history } = this;
    const oldest = history.head().generation - history.last("settings")!.settings.lag;
    this.population = Population.replay(history, undefined, (population) => {
      if (population.head.generation > oldest && population.best) this.#plan(population);
    });
  }

  #plan(population: Population): void {
    const { head, settings } = population;
    const plan = (ahead: number): unknown =>
      this.#plans.set(head.generation + ahead, planGeneration(population, head.generation + ahead, this.selection));
    if (replans(head)) {
      this.#plans.clear();
      for (let ahead = 1; ahead <= settings.lag; ahead++) plan(ahead);
    } else if (head.kind === "generation") {
      this.#plans.delete(head.generation);
      this.#flights.delete(head.generation);
      plan(settings.lag);
    }
  }

  /** The generation's best program, if it sets the record or equals it and is shorter. */
  newBest(drafts: readonly Draft[]): Files | undefined {
    let { score, size } = this.population.best!;
    let record: Files | undefined;
    for (const { files, outcome } of drafts) {
      if (!files || outcome.score === null || outcome.score < score) continue;
      const shape = this.#shapeOf(files);
      if (outcome.score > score || shape.size < size) [record, score, size] = [files, outcome.score, shape.size];
    }
    return record;
  }
}

function replans(event: RunEvent): boolean {
  return event.kind === "generation" ? event.generation === 0 : !NOTES.includes(event.kind);
}

function newController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}
