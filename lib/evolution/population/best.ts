import type { Candidate, Measured } from "../program/candidate.js";
import type { History } from "../history/history.js";
import { meanInterval } from "../program/intervals.js";
import { MEASUREMENTS, scoresOf } from "../program/noise.js";
import type { Population } from "./population.js";
import { printsAs } from "../../base/printing.js";
import { describeCandidate } from "../program/describe.js";

/** What a program's fresh measurements say, if at least two of them gave a score. */
export function measuredOf(history: History, id: string): Measured | undefined {
  const { hash, score } = history.entry(id);
  const readings = history.measurements.of(hash!).slice(0, MEASUREMENTS);
  const scores = scoresOf(readings);
  if (scores.length < 2) return undefined;
  const { mean, high } = meanInterval(scores);
  // Equal measurements of a score that varies only rarely prove no certainty. The recorded score shows how far it can go.
  const spread = high === mean ? meanInterval([...scores, score!]) : { mean, high };
  const margin = spread.high! - spread.mean;
  const failures = readings.length - scores.length;
  return { mean, low: mean - margin, high: mean + margin, count: scores.length, failures, recorded: score! };
}

/**
 * The best program. In a noisy task each program that set a record is measured afresh, and takes the place of the one
 * before it unless it falls below that one's interval. The highest of the means would be biased by luck again.
 */
export function bestOf(history: History, { records }: Population): Candidate {
  let best: { id: string; measured?: Measured } = { id: records.at(-1)!.id };
  for (const { id } of history.measurements.of(history.entry(best.id).hash!).length > 1 ? records : []) {
    const measured = measuredOf(history, id);
    if (measured && measured.mean >= (best.measured?.low ?? -Infinity)) best = { id, measured };
  }
  const { id, measured } = best;
  const candidate = history.candidate(id);
  return measured ? printsAs({ ...candidate, score: measured.mean, measured }, describeCandidate) : candidate;
}
