// Views of the library's smaller values, which `show` tells apart by their shape.
import { inspect } from "node:util";
import type { Outcome } from "../evolution/program/candidate.js";
import type { RunEvent } from "../evolution/history/events.js";
import type { Exchange } from "../evolution/history/exchanges.js";
import type { Prompt } from "../evolution/proposers/prompting/prompt.js";
import type { Baseline, IslandRecord } from "../evolution/history/records.js";
import type { Task } from "../evolution/task/task.js";
import type { Budget } from "../models/budget/budget.js";
import type { Question } from "../models/manual.js";
import { code, filesView, outcomeView } from "./shared/code.js";
import { exchangeList, messageView, textSection } from "./run/exchanges.js";
import { facts, heading, paragraph, section } from "./shared/html.js";
import { isCandidate, table } from "./shared/table.js";
import { count, formatNumber, joined, shorten } from "./shared/text.js";
import { type Html, stack } from "./shared/view.js";

const MAX_PROGRAMS = 12;
const MAX_EVENTS = 40;
const MAX_ONE_BY_ONE = 5;

/** The view of a value that is no run, chart or solution, or undefined if it is best printed. */
export function objectView(value: object): Html | undefined {
  if (Array.isArray(value)) return listView(value);
  if (isCandidate(value)) return code(value);
  if (has<Task>(value, "name", "goal", "initial", "try")) return taskView(value);
  if (has<Budget>(value, "limits", "spent")) return budgetView(value);
  if (has<Prompt>(value, "system", "user")) return promptView(value);
  if (has<Question>(value, "id", "system", "messages")) return questionView(value);
  if (has<Outcome>(value, "status", "score", "metrics", "feedback")) return outcomeView(value, outcomeRow(value));
  if (isExchange(value) || isEvent(value) || isIsland(value)) return listView([value]);
  const isPlain = Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;
  return isPlain && !(inspect.custom in value) && Object.keys(value).length > 0 ? facts(value) : undefined;
}

function listView(list: readonly unknown[]): Html | undefined {
  if (!list.every((item): item is object => typeof item === "object" && item !== null && !Array.isArray(item))) return;
  if (list.length === 0 || list.every(isCandidate)) return table(list);
  if (list.every(isExchange)) return exchangeList(list);
  if (list.every(isEvent)) return eventsView(list);
  if (list.every(isIsland)) return table(list.map(islandRow), { limit: 64 });
  if (list.every((item) => has<Outcome>(item, "status", "score", "feedback"))) return table(list.map(outcomeRow));
  if (!list.every((item) => has(item, "goal", "try") || has(item, "system") || has(item, "limits", "spent")))
    return table(list);
  const more = list.length > MAX_ONE_BY_ONE ? [paragraph(`The first ${MAX_ONE_BY_ONE} of ${list.length}.`)] : [];
  return stack(...list.slice(0, MAX_ONE_BY_ONE).map((item) => objectView(item) ?? facts(item)), ...more);
}

function has<T>(value: object, ...fields: string[]): value is T & object {
  return fields.every((field) => field in value);
}

const isExchange = (value: object): value is Exchange => has(value, "request", "reply", "rejection");
const isEvent = (value: object): value is RunEvent => has(value, "seq", "kind", "upto", "at");
const isIsland = (value: object): value is IslandRecord => has(value, "elites", "stall", "restarts");

function taskView(task: Task): Html {
  const { name, goal, initial, baselines, version, options, heldOut, finalTest, cascade, repeats, noisy } = task;
  const traits = joined(
    `version ${version ?? 1}`,
    heldOut ? "held-out cases" : "no held-out cases",
    finalTest && "a final test",
    cascade && `${count(cascade.length, "stage")} before the full evaluation`,
    repeats !== undefined && count(repeats, "repeat"),
    noisy && "noisy",
  );
  const programs = [
    ...initial.map((files, i) => [initial.length > 1 ? `Initial program ${i + 1}` : "Initial program", files] as const),
    ...Object.entries(baselines).map(([label, files]) => [`Baseline ${shorten(label, 60)}`, files] as const),
  ];
  return stack(
    heading(`Task ${name}`),
    paragraph(traits),
    paragraph(goal),
    ...(Object.keys(options ?? {}).length > 0 ? [facts(options!)] : []),
    ...programs
      .slice(0, MAX_PROGRAMS)
      .map(([title, files], i) => section(title, [filesView(files)], { open: i === 0, brief: i > 0 })),
    ...(programs.length > MAX_PROGRAMS
      ? [paragraph(`And ${count(programs.length - MAX_PROGRAMS, "more program")}.`)]
      : []),
  );
}

function budgetView({ limits, spent }: Budget): Html {
  return table(
    (["usd", "tokens", "calls", "seconds"] as const).map((unit) => {
      const limit = limits[unit];
      return {
        budget: unit,
        spent: spent[unit],
        limit: limit ?? "none",
        left: limit && Math.max(0, limit - spent[unit]),
      };
    }),
  );
}

function promptView({ system, user }: Prompt): Html {
  return stack(textSection("System prompt", system, true), textSection("Prompt", user, true));
}

function questionView({ id, system, messages }: Question): Html {
  const prompts = messages.map((message) => messageView(message, true));
  return stack(heading(`Question ${id}`), textSection("System prompt", system, true), ...prompts);
}

function outcomeRow(outcome: Outcome): object {
  const { name, score, heldOut, status, reason } = outcome as Partial<Baseline>;
  return { name, score, "held out": heldOut?.score ?? heldOut?.status, status, reason };
}

function islandRow({ elites, stall, restarts }: IslandRecord, island: number, all: readonly unknown[]): object {
  const { id, score } = elites[0] ?? {};
  return {
    island: all.length > 1 ? island : null,
    best: id,
    score,
    cells: elites.length,
    "since a gain": stall,
    restarts: restarts.length,
  };
}

/** The latest events, with each unbroken series of generations as one row. */
function eventsView(events: readonly RunEvent[]): Html {
  const series: RunEvent[][] = [];
  for (const event of events) {
    if (event.kind === "generation" && series.at(-1)?.[0].kind === "generation") series.at(-1)!.push(event);
    else series.push([event]);
  }
  const rows = series.slice(-MAX_EVENTS).map((each) => {
    const [first, last] = [each[0], each.at(-1)!];
    return {
      "time (UTC)": last.at.slice(5, 19).replace("T", " "),
      generation: first === last ? String(last.generation) : `${first.generation}–${last.generation}`,
      event: first === last ? last.kind : `${each.length} generations`,
      candidates: last.upto,
      detail: detailOf(each),
      note: "note" in last ? last.note : null,
    };
  });
  const earlier =
    series.length > rows.length ? [paragraph(`The last ${rows.length} of ${count(series.length, "row")}.`)] : [];
  return stack(...earlier, table(rows, { limit: MAX_EVENTS }));
}

function detailOf(series: readonly RunEvent[]): string {
  const [event] = series;
  if (event.kind === "generation")
    return `${series.reduce((sum, each) => sum + ("seconds" in each ? each.seconds : 0), 0).toFixed(1)} s`;
  if (event.kind === "task") return `${event.task.name}, version ${event.task.version}`;
  if (event.kind === "baselines") return Object.keys(event.hashes).join(", ");
  if (event.kind === "look")
    return `${event.id}: ${event.outcome.score === null ? event.outcome.status : formatNumber(event.outcome.score)}`;
  const { seq, generation, upto, at, kind, note, run, ...rest } = event as Record<string, unknown> & RunEvent;
  const pairs = (fields: object): string[] =>
    Object.entries(fields).flatMap(([name, value]) => {
      if (Array.isArray(value)) return value.filter((item) => typeof item === "string");
      return value === null ? [] : typeof value === "object" ? pairs(value) : [`${name} ${value}`];
    });
  return pairs(rest).join(", ");
}
