import { setMaxListeners } from "node:events";
import type { BudgetExhausted } from "../../models/budget/budget.js";
import type { Files } from "../../sandbox/program.js";
import { breed, type Brood, type Nursery } from "./generation.js";
import { type Draft, toEntries } from "../history/entries.js";
import { type Shape, shapeMeter } from "../program/features.js";
import type { Happening, RunEvent } from "../history/events.js";
import type { Entry } from "../history/history.js";
import { unlessAborted } from "../../base/interrupt.js";
import { type Plan, planGeneration } from "./plan.js";
import { Population } from "../population/population.js";
import type { Selection } from "../population/selection.js";

/** Events that are only for the record. Any other changes the search, from the next generation on. */
const NOTES: readonly Happening["kind"][] = ["created", "forked", "environment", "baselines", "budget", "look"];

/**
 * Advances a history by generations. Generation g is planned when generation g − lag completes, and planned again
 * when a person acts. A replay makes the same plans, so timing and interruptions leave no trace in the history.
 */
export class Engine {
  population!: Population;
  readonly #plans = new Map<number, Plan>();
  /** The generations whose work has started. */
  readonly #flights = new Map<number, Promise<Brood>>();
  #controller = newController();
  readonly #shapeOf: (files: Files) => Shape;

  constructor(
    readonly nursery: Nursery,
    private readonly selection: Selection,
  ) {
    const { history } = nursery;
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

  /**
   * Completes the next generation, and returns its candidates. Work may start on later ones, up to `limit`. If the
   * budget runs out, the generation has only the slots that were paid for; with none, this throws. So does `verify`, to
   * keep the generation from being recorded.
   */
  async advance(
    limit: number,
    signal: AbortSignal,
    verify?: (record: Files | undefined) => Promise<void>,
  ): Promise<{ entries: Entry[]; exhausted?: BudgetExhausted }> {
    signal.throwIfAborted();
    const began = performance.now();
    const next = this.generation + 1;
    const work = this.#controller;
    for (const [generation, plan] of this.#plans) {
      if (generation > Math.max(next, limit) || this.#flights.has(generation)) continue;
      const flight = breed(this.nursery, plan, work.signal);
      // An error in any generation, such as a wrong key, stops them all at once.
      flight.catch((error) => work.abort(error));
      this.#flights.set(generation, flight);
    }
    const { drafts, reflection, exhausted } = await unlessAborted(this.#flights.get(next)!, signal);
    if (drafts.length === 0) throw exhausted;
    const record = this.#recordAmong(drafts);
    if (record) await this.nursery.scorer.holdOut(record, signal);
    await verify?.(record);
    signal.throwIfAborted();
    const seconds = Math.round(performance.now() - began) / 1000;
    return { entries: this.record({ kind: "generation", seconds, reflection }, drafts), exhausted };
  }

  /** Stops the work under way. What it has finished is in the history, and is not done again. */
  halt(reason?: unknown): void {
    this.#controller.abort(reason);
    this.#controller = newController();
    this.#flights.clear();
  }

  /** Adds an event to the history with its candidates, and brings the population and the plans up to date. */
  record(happening: Happening, drafts: readonly Draft[] = []): Entry[] {
    const { history, scorer } = this.nursery;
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
    const { history } = this.nursery;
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
  #recordAmong(drafts: readonly Draft[]): Files | undefined {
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
