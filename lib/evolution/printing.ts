// How values print in a cell or the REPL. Their JSON and their equality are untouched, and console.dir shows them whole.
import { inspect } from "node:util";
import type { Candidate, Outcome } from "./program/candidate.js";
import type { Exchange } from "./history/exchanges.js";
import type { Prompt } from "./proposers/prompting/prompt.js";
import type { IslandRecord } from "./history/records.js";
import type { Task } from "./task/task.js";

/** The items that are printed of a long list: so many from its start, and its last. */
const FIRST_ITEMS = 8;
const MAX_LINE = 160;

/** Makes a value print as what `describe` says of it. */
export function printsAs<T extends object>(value: T, describe: (value: T) => string): T {
  return Object.defineProperty(value, inspect.custom, { value: () => describe(value), configurable: true });
}

/** Makes a list print as its length and a line for each of its first items. */
export function printsAsList<T>(items: T[], noun: string, describe: (item: T) => string = describeAny): T[] {
  return printsAs(items, () => {
    const lines = (some: T[]): string[] => some.map((item) => `  ${oneLine(describe(item), MAX_LINE)}`);
    const long = items.length > FIRST_ITEMS + 2;
    const body = long ? [...lines(items.slice(0, FIRST_ITEMS)), "  …", ...lines(items.slice(-1))] : lines(items);
    return [`${counted(items.length, noun)}${items.length > 0 ? ":" : ""}`, ...body].join("\n");
  });
}

export function describeCandidate(candidate: Candidate): string {
  const { id, generation, proposer, operator, note } = candidate;
  const maker = oneLine(proposer === operator ? proposer : `${proposer} (${operator})`, 60);
  const remark = note ? `, "${oneLine(note, 50)}"` : "";
  return `Candidate ${id}: ${describeOutcome(candidate)}, generation ${generation}, ${maker}${remark}`;
}

/** A score, with its interval if it comes from fresh measurements. */
export function describeScore({ score, measured }: Pick<Candidate, "score" | "measured">): string {
  return `${rounded(score!)}${measured ? ` ± ${Number((measured.high - measured.mean).toPrecision(2))}` : ""}`;
}

export function describeOutcome(outcome: Outcome & Pick<Candidate, "heldOut" | "measured">): string {
  const { score, status, reason, heldOut } = outcome;
  if (score === null) return reason ? `${status} (${oneLine(reason, 60)})` : status;
  return `score ${describeScore(outcome)}${heldOut ? `, held out ${heldOut.score === null ? heldOut.status : rounded(heldOut.score)}` : ""}`;
}

export function describeTask({ name, goal, initial, baselines, heldOut, finalTest }: Task): string {
  const parts = [
    counted(initial.length, "initial program"),
    counted(Object.keys(baselines).length, "baseline"),
    heldOut && "held-out cases",
    finalTest && "a final test",
  ];
  return `Task ${oneLine(name, 60)} (${parts.filter(Boolean).join(", ")}): ${oneLine(goal, MAX_LINE)}`;
}

export function describeExchange({ model, generation, slot, outcome, rejection }: Exchange): string {
  const ending = rejection ? `rejected (${oneLine(rejection, 60)})` : outcome;
  return `Exchange with ${oneLine(model, 60)}: generation ${generation}, slot ${slot}, ${ending}`;
}

export function describePrompt({ system, user }: Prompt): string {
  return `Prompt of ${counted(system.length + user.length, "character")}, in system and user. show(prompt) gives the text.`;
}

export function describeIsland({ elites, stall }: IslandRecord): string {
  const best = elites.length > 0 ? `, best ${rounded(elites[0].score)} (${elites[0].id})` : "";
  return `Island of ${counted(elites.length, "elite")}${best}, ${counted(stall, "candidate")} since a gain`;
}

export function counted(number: number, noun: string): string {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}

function rounded(value: number): number {
  return Number(value.toPrecision(6));
}

function describeAny(value: unknown): string {
  return inspect(value, { depth: 0, breakLength: Infinity, maxStringLength: 40 });
}

/** Without the control characters that a terminal would obey. */
function oneLine(text: string, length: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}
