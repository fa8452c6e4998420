import type { Metrics } from "../program/candidate.js";

/** What objectives are read from. */
export interface Measured {
  readonly score: number | null;
  readonly size: number;
  readonly metrics: Metrics;
}

/**
 * A program's value on each objective, with higher better. An objective is a metric's name, `score` or `size`; a
 * leading minus means that lower is better. A missing metric is the worst value.
 */
export function objectiveValues(objectives: readonly string[], program: Measured): number[] {
  return objectives.map((objective) => {
    const name = objective.replace(/^-/, "");
    const value = program.metrics[name] ?? (name === "score" || name === "size" ? program[name] : null);
    return typeof value !== "number" ? -Infinity : name === objective ? value : -value;
  });
}

/** The programs that no other equals or beats on every objective. Of equals, the first is kept. */
export class Front<T extends Measured> {
  #points: { readonly item: T; readonly values: readonly number[] }[] = [];

  /** Past `capacity`, the lowest score that is not the best on some objective is dropped. */
  constructor(
    readonly objectives: readonly string[],
    private readonly capacity = Infinity,
  ) {}

  offer(item: T): void {
    if (this.objectives.length === 0) return;
    const values = objectiveValues(this.objectives, item);
    if (this.#points.some((point) => covers(point.values, values))) return;
    this.#points = [...this.#points.filter((point) => !covers(values, point.values)), { item, values }];
    if (this.#points.length <= this.capacity) return;
    const extremes = this.objectives.map((_, k) => this.#points.reduce((a, b) => (b.values[k] > a.values[k] ? b : a)));
    const inner = this.#points.filter((point) => !extremes.includes(point));
    const worst = inner.reduce((a, b) => (b.item.score! < a.item.score! ? b : a));
    this.#points = this.#points.filter((point) => point !== worst);
  }

  /** Highest score first. */
  members(): T[] {
    return this.#points.map(({ item }) => item).sort((a, b) => b.score! - a.score!);
  }
}

function covers(a: readonly number[], b: readonly number[]): boolean {
  return a.every((value, k) => value >= b[k]);
}
