// The options of a memory's questions.
import { z } from "zod";
import { entityName, type EntityName, type Fact } from "./facts.js";
import { count, folded, label, sameText, time } from "../storage/input.js";
import { wellFormed } from "../../base/text.js";
import type { Knowledge, When } from "./knowledge.js";
import type { Entry } from "./timeline.js";

export interface FactFilter extends When {
  readonly thread?: string;
  readonly speaker?: string;
  readonly source?: string;
  /** Only facts about this entity. */
  readonly about?: EntityName;
}

export interface SearchOptions extends FactFilter {
  /** The most results. Default 10, or 1,000 if `tokens` is given. */
  readonly limit?: number;
  /** The most tokens that the results' texts may take, at 3 bytes a token. A fact that does not fit is passed over. */
  readonly tokens?: number;
}

export interface Hit extends Fact {
  /** Higher is better. It orders the results of one search, and means nothing across searches. */
  readonly score: number;
}

const when = z.strictObject({
  asOf: time.optional().describe("Answer with what was believed at this date, in ISO 8601."),
  at: time.optional().describe("Answer with what held at this date, in ISO 8601."),
  history: z.boolean().optional().describe("Include facts that have ended or been superseded."),
});

export const factFilter = when.extend({
  thread: label.optional().describe("Only facts of this thread."),
  speaker: label.optional().describe("Only what this speaker said."),
  source: z.string().overwrite(wellFormed).optional().describe("Only facts from this source."),
  about: entityName.optional().describe("Only facts about this entity."),
});

export const searchInput = factFilter.extend({
  query: z.string().max(1e5).overwrite(wellFormed).describe("A question or keywords, in plain words."),
  limit: count.optional().describe("The most results. Default 10."),
  tokens: z.number().min(0).optional().describe("The most tokens that the results' texts may take."),
});

export const walkOptions = when.extend({
  type: label.optional(),
  direction: z.enum(["out", "in", "both"]).optional(),
  depth: z.union([z.number().int().min(0), z.literal(Infinity)]).optional(),
});

export function toPredicate(
  knowledge: Knowledge,
  { thread, speaker, source, about }: FactFilter,
): ((entry: Entry) => boolean) | undefined {
  if ((thread ?? speaker ?? source ?? about) === undefined) return undefined;
  const ids = about && knowledge.find(about).map(({ id }) => id);
  return ({ node: { fields }, entities }) =>
    (!thread || sameText(fields.thread, thread)) &&
    (!speaker || folded(fields.speaker ?? "") === folded(speaker)) &&
    (!source || sameText(fields.source, source)) &&
    (!ids || ids.some((id) => entities.includes(id)));
}

/** Errs high for English, and is about right for code and Chinese. */
export const tokensIn = (text: string): number => Math.ceil(Buffer.byteLength(text) / 3);

/** The items that fit in a budget, taken in order. */
export function within<T>(items: readonly T[], tokens: number, textOf: (item: T) => string): T[] {
  return items.filter((item) => {
    const cost = tokensIn(textOf(item));
    if (cost <= tokens) tokens -= cost;
    else return false;
    return true;
  });
}
