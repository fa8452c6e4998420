// What the views of a run share in reading it.
import type { Candidate } from "../../evolution/program/candidate.js";
import type { AsOf, Point } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import type { ChartOptions } from "../shared/chart.js";
import { formatNumber, joined, shorten } from "../shared/text.js";

export interface RunChartOptions extends ChartOptions, AsOf {}

export type Scored = Point & { readonly score: number };

export function isRun(value: unknown): value is RunRecord {
  const { points, elites } = (value ?? {}) as RunRecord;
  return typeof points === "function" && typeof elites === "function";
}

export function checkRun(run: unknown, view: string): void {
  if (!isRun(run)) throw new Error(`plot.${view} needs a run. Is an await missing?`);
}

export function isScored(point: Point): point is Scored {
  return point.score !== null;
}

export function scoresOf(items: readonly { readonly score: number }[]): number[] {
  return items.map(({ score }) => score);
}

/** The candidates that beat all before them. A banned one sets no record. */
export function recordsOf(points: readonly Point[]): Scored[] {
  const records: Scored[] = [];
  for (const point of points) {
    if (isScored(point) && !point.banned && point.score > (records.at(-1)?.score ?? -Infinity)) records.push(point);
  }
  return records;
}

/** The best of a noisy task, whose highest recorded score is partly luck. Of any other task, the points show it. */
export function measuredBest(run: RunRecord, generation: number | undefined): Candidate | undefined {
  return run.isNoisy ? run.best({ generation }) : undefined;
}

/** What to call the highest recorded score. */
export function topOf(run: RunRecord): string {
  return run.isNoisy ? "luckiest" : "best";
}

/** The candidate that a view is about: the one named, which must exist by then, or else the best. */
export function subjectOf(run: RunRecord, id: string | undefined, { generation }: AsOf): Candidate {
  if (id === undefined) return run.best({ generation });
  const candidate = run.candidate(id);
  // A person's candidate carries the generation that it followed.
  const isBetween = candidate.origin === "human" || candidate.operator === "edit";
  if (candidate.generation + Number(isBetween) > (generation ?? Infinity)) {
    throw new Error(`${id} was made after generation ${generation}.`);
  }
  return candidate;
}

/** "Generation 12": the moment that a view shows. */
export function momentOf(run: RunRecord, generation: number | undefined): string {
  return `Generation ${(generation ?? run.generation).toLocaleString("en-US")}`;
}

/** Who made a candidate, and how. */
export function makerOf({ proposer, operator }: Pick<Point, "proposer" | "operator">): string {
  return joined(shorten(proposer, 40), operator !== proposer && shorten(operator, 30));
}

/** A candidate in one line. */
export function describePoint(point: Point): string {
  const { id, score, status, generation, banned } = point;
  return joined(
    id,
    score === null ? status : formatNumber(score),
    `generation ${generation}`,
    makerOf(point),
    banned && "banned",
  );
}
