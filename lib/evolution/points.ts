import { marked, type RunEvent } from "./history/events.js";
import { type History, wasEvaluated } from "./history/history.js";
import type { Point } from "./records.js";

/** Every candidate up to an event, with running totals. A generation's time is spread evenly over its candidates. */
export function pointsOf(history: History, moment: RunEvent): Point[] {
  const events = history.events(moment.seq);
  const banned = marked(events, "ban");
  const heldOut = history.results.scores("heldOut");
  const briefs = history.briefs(0, moment.upto);
  const points: Point[] = [];
  let [evaluations, usd, tokens, seconds] = [0, 0, 0, 0];
  for (const event of events) {
    const brought = briefs.slice(points.length, event.upto);
    if (event.kind === "generation") {
      usd += event.reflection?.usd ?? 0;
      tokens += event.reflection?.tokens ?? 0;
    }
    for (const brief of brought) {
      const {
        id,
        generation,
        island,
        parents,
        origin,
        proposer,
        operator,
        status,
        score,
        duplicateOf,
        metrics,
        size,
        gain,
      } = brief;
      if (wasEvaluated(brief)) evaluations++;
      if (event.kind === "generation") seconds += event.seconds / brought.length;
      usd += brief.usd;
      tokens += brief.tokens;
      points.push({
        id,
        generation,
        island,
        parents,
        origin,
        proposer,
        operator,
        status,
        score,
        duplicateOf,
        metrics,
        size,
        gain,
        heldOut: heldOut.get(brief.hash!) ?? null,
        evaluations,
        usd,
        tokens,
        seconds,
        banned: banned.has(id),
      });
    }
  }
  return points;
}
