import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { DAY } from "../text/dates.js";
import { folded } from "../storage/input.js";
import type { Knowledge } from "../graph/knowledge.js";
import { push } from "../../base/lists.js";
import { endOf, type Entry, holds, standIn } from "../graph/timeline.js";
import type { Tended } from "./tended.js";
import { targets } from "../storage/store.js";
import { stem, words } from "../text/terms.js";

export interface Validation {
  /** Also call a fact stale if it was learnt more than this many days ago. Default: age does not count. */
  readonly staleAfterDays?: number;
}

export interface Finding {
  readonly kind: "contradiction" | "dangling" | "stale";
  /** The items concerned. */
  readonly ids: readonly string[];
  readonly message: string;
}

export const validateInput = z.strictObject({
  staleAfterDays: z.number().min(0).optional().describe("Also report facts learnt more than this many days ago."),
});

export async function validate(memory: Tended, input: Validation): Promise<Finding[]> {
  const { staleAfterDays = Infinity } = parseOptions(validateInput, input, "validate");
  return memory.read(async (knowledge) => {
    const now = Date.now();
    const current = knowledge.entries.filter((entry) => holds(entry, { known: Infinity, begun: now, ended: now }));
    const dangling = (await memory.store.dangling()).map(({ from, type, to }): Finding => ({
      kind: "dangling",
      ids: [from, to],
      message: `${from} has a link "${type}" to ${to}, which is not in the memory.`,
    }));
    return [
      ...contradictions(current),
      ...dangling,
      ...current.flatMap((entry) => stale(knowledge, entry, now, staleAfterDays)),
    ];
  });
}

const quote = ({ node: { text } }: Entry): string =>
  JSON.stringify(text.length > 120 ? `${text.slice(0, 119)}…` : text);

/** What a fact gives an answer to, and that answer. Two answers to one question contradict each other. */
function claimsOf({ node, series, object }: Entry): [question: string[], answer: string][] {
  const { speaker = "", bare } = node.fields;
  const claims: [string[], string][] = [];
  if (series) claims.push([["relation", series.entries[0].node.id], object!]);
  if (bare || node.text.length > 300 || node.text.includes("?")) return claims;
  const text = node.text
    .replace(/\bcan(?:not|['’]t)/gi, "can not")
    .replace(/\bwon['’]t/gi, "will not")
    .replace(/n['’]t\b/gi, " not");
  const all = words(text);
  const owner = all.some((word) => ["i", "my", "we", "our", "you", "your"].includes(word)) ? folded(speaker) : "";
  const denied = all.some((word) => ["not", "never", "no"].includes(word));
  const rest = all.filter((word) => !/^(not|never|no|longer|do|does|did|a|an|the)$/.test(word)).map(stem);
  if (rest.length > 1) claims.push([["denial", owner, ...rest], String(denied)]);
  const [, subject, number] = /^(.+?)\s(?:is|are|equals|=)\s+(-?\d[\d,]*(?:\.\d+)?)\.?$/.exec(text.trim()) ?? [];
  if (subject) claims.push([["number", owner, ...words(subject)], String(Number(number.replaceAll(",", "")))]);
  return claims;
}

function contradictions(current: readonly Entry[]): Finding[] {
  const groups = new Map<string, { entry: Entry; answer: string; exclusive: boolean }[]>();
  for (const entry of current) {
    for (const [question, answer] of claimsOf(entry)) {
      const exclusive = question[0] !== "relation" || entry.node.fields.single !== undefined;
      push(groups, JSON.stringify(question), { entry, answer, exclusive });
    }
  }
  return [...groups.values()]
    .filter(
      (group) => group.some(({ exclusive }) => exclusive) && group.some(({ answer }) => answer !== group[0].answer),
    )
    .map((group) => ({
      kind: "contradiction",
      ids: group.map(({ entry }) => entry.node.id),
      message: `These cannot all hold: ${group
        .slice(0, 5)
        .map(({ entry }) => quote(entry))
        .join(", ")}.`,
    }));
}

function stale({ byId }: Knowledge, entry: Entry, now: number, days: number): Finding[] {
  const { node, learnt } = entry;
  const replaced = targets(node, "supersedes");
  const ended = targets(node, "cites")
    .flatMap((id) => (replaced.includes(id) ? [] : (byId.get(id) ?? [])))
    // A source that was merged into another fact is as true as before.
    .map((source) => standIn(source) ?? source)
    .filter((source) => endOf(source, Infinity) <= now && !source.successors?.every((next) => next.node.fields.merged));
  if (ended.length > 0) {
    const message = `${quote(entry)} rests on ${quote(ended[0])}, which no longer holds.`;
    return [{ kind: "stale", ids: [node.id, ...ended.map((source) => source.node.id)], message }];
  }
  const age = (now - learnt) / DAY;
  return age > days
    ? [{ kind: "stale", ids: [node.id], message: `${quote(entry)} was learnt ${Math.floor(age)} days ago.` }]
    : [];
}
