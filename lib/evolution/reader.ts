import { createRequire } from "node:module";
import { inspect } from "node:util";
import type { ColumnTable } from "arquero";
import type { Spend } from "../models/budget/spend.js";
import { bestOf } from "./population/best.js";
import type { Candidate } from "./program/candidate.js";
import type { RunEvent } from "./history/events.js";
import type { Exchange } from "./history/exchanges.js";
import type { History } from "./history/history.js";
import { HistoryLedger } from "./history/ledger.js";
import { Front } from "./population/pareto.js";
import { brokenDescent, pointsOf } from "./history/points.js";
import { Population } from "./population/population.js";
import { counted, oneLine, rounded, printsAs, printsAsList } from "../base/printing.js";
import { describeOutcome, describeScore } from "./program/describe.js";
import type { Settings } from "./history/settings.js";
import type { SearchOptions } from "./population/options.js";
import type { AsOf, Baseline, Failure, IslandRecord, Point, Summary } from "./history/records.js";

/** Candidates are read from the file this many at a time. */
const PAGE = 1000;

/** @internal Refuses a bare number, which would otherwise be read as "now". */
export function generationOf(asOf: AsOf = {}): number | undefined {
  if (typeof asOf === "object" && asOf !== null && !Array.isArray(asOf)) return asOf.generation;
  const shown = inspect(asOf, { depth: 0, maxArrayLength: 3, maxStringLength: 40 });
  throw new Error(`Expected { generation: ${Number.isInteger(asOf) ? shown : 3} } or nothing, but got ${shown}.`);
}

/** What can be read from a run's history. Every call sees what has been recorded by then. */
export class RunRecord {
  readonly #history: History;
  #latest: Population | undefined;
  /** The points last read, which the next view is likely to want too. */
  #points: { readonly key: string; readonly list: WeakRef<Point[]> } | undefined;

  /** @internal */
  constructor(history: History) {
    this.#history = history;
  }

  /** @internal */
  get history(): History {
    if (!this.#history.database.open) throw new Error(`The run in ${this.dir} is closed. Open it again to use it.`);
    return this.#history;
  }

  get dir(): string {
    return this.#history.dir;
  }

  /** The last completed generation. */
  get generation(): number {
    return this.history.head().generation;
  }

  get settings(): Settings {
    return this.history.last("settings")!.settings;
  }

  /** @internal */
  get taskName(): string {
    return this.history.last("task")!.task.name;
  }

  /** @internal */
  get isNoisy(): boolean {
    return this.history.measurements.any();
  }

  /** @internal */
  population(asOf?: AsOf): Population {
    const { seq } = this.history.moment(generationOf(asOf));
    if (this.#latest?.head.seq !== seq) this.#latest = Population.replay(this.history, seq);
    return this.#latest;
  }

  summary(): Summary {
    const { head, failures, stall } = this.population();
    const task = this.history.last("task")!.task.name;
    return {
      task,
      generation: head.generation,
      candidates: head.upto,
      failures,
      stall,
      best: this.best(),
    };
  }

  /**
   * The highest score among programs that are not banned; of equals, the shortest, then the earliest. For a noisy task,
   * its `score` is the mean of fresh measurements, and `measured` has their interval.
   */
  best(asOf?: AsOf): Candidate {
    return bestOf(this.history, this.population(asOf));
  }

  /** The best program of each occupied cell of each island, and the pinned ones, best first. */
  elites(asOf?: AsOf): Candidate[] {
    const elites = this.population(asOf).elites();
    return printsAsList(
      elites.map(({ id }) => this.candidate(id)),
      "elite",
    );
  }

  islands(asOf?: AsOf): IslandRecord[] {
    const { islands, restarts } = this.population(asOf);
    const records = islands.map((island, index) => ({
      elites: island.elites().map(({ id, score, cell }) => ({ id, score, cell })),
      stall: island.stall,
      restarts: restarts.filter((restart) => restart.island === index).map(({ generation }) => generation),
    }));
    return printsAsList(
      records.map((record) => printsAs(record, describeIsland)),
      "island",
    );
  }

  /** The programs that no other beats on every objective. Default: the run's objectives, or else score and shortness. */
  pareto(options: AsOf & Pick<SearchOptions, "objectives"> = {}): Candidate[] {
    const [asOf, { objectives = this.settings.objectives }] = [{ generation: generationOf(options) }, options];
    const points = this.points(asOf).filter(
      ({ score, duplicateOf, banned }) => score !== null && !duplicateOf && !banned,
    );
    const front = new Front<Point>(objectives.length > 0 ? objectives : ["score", "-size"]);
    for (const name of front.objectives.map((objective) => objective.replace(/^-/, ""))) {
      if (name === "score" || name === "size" || points.some(({ metrics }) => name in metrics)) continue;
      throw new Error(
        `No candidate has the metric ${name}. The best has: ${Object.keys(this.best(asOf).metrics).join(", ") || "none"}.`,
      );
    }
    points.forEach((point) => front.offer(point));
    return printsAsList(
      front.members().map(({ id }) => this.candidate(id)),
      "candidate",
    );
  }

  /** What prompts carry beside the programs: the researcher's hints, and a model's lessons and meta-prompts. */
  guidance(asOf?: AsOf): { hints: string[]; lessons: string | null; metaPrompts: string[] } {
    const { hints, lessons, experience } = this.population(asOf);
    return { hints: [...hints], lessons, metaPrompts: [...experience.advice.keys()].filter(Boolean) };
  }

  /** What had been spent when this run last spent, together with the runs that share its budget. */
  get spent(): Spend {
    return new HistoryLedger(this.history).total();
  }

  candidate(id: string): Candidate {
    return this.history.candidate(this.history.entry(id));
  }

  /** The `artifact` that the evaluator returned for a candidate, or null. Default: the best candidate. */
  artifact<T = unknown>(id: string = this.best().id): T | null {
    const { hash } = this.history.entry(id);
    return JSON.parse((hash && this.history.results.artifact(hash)) ?? "null");
  }

  /** Every candidate, failures too, in the order recorded. */
  candidates(asOf?: AsOf): Candidate[] {
    return printsAsList([...this.iterate(asOf)], "candidate");
  }

  /** As `candidates`, without holding them all in memory. */
  *iterate(asOf?: AsOf): Generator<Candidate> {
    const { upto } = this.history.moment(generationOf(asOf));
    for (let after = 0; after < upto; after += PAGE) {
      for (const entry of this.history.entries(after, Math.min(upto, after + PAGE)))
        yield this.history.candidate(entry);
    }
  }

  /** From the initial or injected program to this candidate, by first parents. */
  lineage(id: string): Candidate[] {
    const line = new Map<string, Candidate>();
    let next = id;
    do {
      if (line.has(next)) throw brokenDescent(next);
      line.set(next, this.candidate(next));
      next = line.get(next)!.parents[0];
    } while (next !== undefined);
    return printsAsList([...line.values()].reverse(), "candidate");
  }

  /** Every candidate without its text, for charts. */
  points(asOf?: AsOf): Point[] {
    const moment = this.history.moment(generationOf(asOf));
    const key = `${moment.seq} ${this.history.results.scores("heldOut").size}`;
    const list = (this.#points?.key === key && this.#points.list.deref()) || pointsOf(this.history, moment);
    this.#points = { key, list: new WeakRef(list) };
    return printsAsList([...list], "point");
  }

  /** @internal */
  failures(asOf?: AsOf): Failure[] {
    const failed = this.history.sql(
      "SELECT id, status, reason FROM candidates WHERE score IS NULL AND seq <= ? ORDER BY seq",
    );
    return failed.all(this.history.moment(generationOf(asOf)).upto) as Failure[];
  }

  /** The task's reference programs, with their scores. */
  baselines(): Baseline[] {
    const { results } = this.history;
    const baselines = Object.entries(this.history.last("baselines")?.hashes ?? {}).map(([name, hash]) => ({
      name,
      ...results.get(hash, "train")!,
      heldOut: results.get(hash, "heldOut"),
    }));
    return printsAsList(baselines, "baseline", (baseline) => `${baseline.name}: ${describeOutcome(baseline)}`);
  }

  /** What happened to the run, in order: its settings, each generation, and every action of a person. */
  events(): RunEvent[] {
    return printsAsList(
      this.history.events(),
      "event",
      ({ kind, generation }) => `generation ${generation}: ${kind === "generation" ? "completed" : kind}`,
    );
  }

  /** The prompts and replies that led to a candidate, or all of the run's. */
  exchanges(id?: string): Exchange[] {
    const list = this.history.exchanges.list(id === undefined ? id : this.history.entry(id).id);
    return printsAsList(
      list.map((exchange) => printsAs(exchange, describeExchange)),
      "exchange",
    );
  }

  /** An Arquero table with a row per candidate and a column per metric. A metric's name gets `metric.` if it is taken. */
  table(asOf?: AsOf): ColumnTable {
    const { from } = createRequire(import.meta.url)("arquero") as typeof import("arquero");
    const rows = Array.from(this.iterate(asOf), (candidate) => {
      const { id, generation, island, parents, origin, proposer, operator, status, score, reason, note } = candidate;
      const heldOut = candidate.heldOut?.score ?? null;
      const row = {
        id,
        generation,
        island,
        parent: parents[0] ?? null,
        origin,
        proposer,
        operator,
        status,
        score,
        heldOut,
      };
      const fixed = { ...row, reason, note, duplicateOf: candidate.duplicateOf };
      const metrics = Object.entries(candidate.metrics).map(([name, value]) => [
        name in fixed ? `metric.${name}` : name,
        value,
      ]);
      return { ...fixed, ...Object.fromEntries(metrics) };
    });
    const columns = new Set<string>();
    for (const row of rows) Object.keys(row).forEach((name) => columns.add(name));
    return printsAs(
      from(rows, [...columns]),
      (table) => `Table of ${counted(table.numRows(), "row")}: ${table.columnNames().join(", ")}`,
    );
  }

  async close(): Promise<void> {
    this.#history.close();
  }

  /** @internal */
  [inspect.custom](): string {
    if (!this.#history.database.open) return `Run in ${this.dir} (closed)`;
    const { task, generation, candidates, failures, best } = this.summary();
    return (
      `Run of ${task}: generation ${generation}, ${candidates} candidates (${failures} failed), ` +
      `best ${describeScore(best)} (${best.id})`
    );
  }
}

function describeExchange({ model, generation, slot, outcome, rejection }: Exchange): string {
  const ending = rejection ? `rejected (${oneLine(rejection, 60)})` : outcome;
  return `Exchange with ${oneLine(model, 60)}: generation ${generation}, slot ${slot}, ${ending}`;
}

function describeIsland({ elites, stall }: IslandRecord): string {
  const best = elites.length > 0 ? `, best ${rounded(elites[0].score)} (${elites[0].id})` : "";
  return `Island of ${counted(elites.length, "elite")}${best}, ${counted(stall, "candidate")} since a gain`;
}
