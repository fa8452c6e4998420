import { marked, type RunEvent } from "./events.js";
import { type Brief, type History, wasEvaluated } from "./history.js";
import type { Point } from "./records.js";

/** Every candidate up to an event, with running totals. A generation's time is spread evenly over its candidates. */
export function pointsOf(history: History, moment: RunEvent): Point[] {
  const events = history.events(moment.seq);
  const banned = marked(events, "ban");
  const heldOut = history.results.scores("heldOut");
  const briefs = history.briefs(0, moment.upto);
  checkDescent(briefs);
  const points: Point[] = [];
  let [evaluations, usd, tokens, seconds] = [0, 0, 0, 0];
  for (const event of events) {
    const brought = briefs.slice(points.length, event.upto);
    if (event.kind === "generation") {
      usd += event.reflection?.usd ?? 0;
      tokens += event.reflection?.tokens ?? 0;
    }
    for (const brief of brought) {
      if (wasEvaluated(brief)) evaluations++;
      if (event.kind === "generation") seconds += event.seconds / brought.length;
      usd += brief.usd;
      tokens += brief.tokens;
      points.push({
        id: brief.id,
        generation: brief.generation,
        island: brief.island,
        parents: brief.parents,
        origin: brief.origin,
        proposer: brief.proposer,
        operator: brief.operator,
        status: brief.status,
        score: brief.score,
        duplicateOf: brief.duplicateOf,
        metrics: brief.metrics,
        size: brief.size,
        gain: brief.gain,
        heldOut: heldOut.get(brief.hash!) ?? null,
        evaluations,
        usd,
        tokens,
        seconds,
        banned: banned.has(brief.id),
      });
    }
  }
  return points;
}

/** A history can come from anyone, and a circle of parents would be followed for ever. */
function checkDescent(briefs: readonly Brief[]): void {
  const earlier = new Set<string>();
  for (const { id, parents } of briefs) {
    if (!parents.every((parent) => earlier.has(parent))) throw brokenDescent(id);
    earlier.add(id);
  }
}

export function brokenDescent(id: string): Error {
  return new Error(`The run's history is damaged: a parent of ${id.slice(0, 40)} is not an earlier candidate.`);
}
