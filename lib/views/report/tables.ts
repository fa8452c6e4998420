// The report's tables. Unlike a notebook's, they show every row and the whole of each note.
import type { Outcome } from "../../evolution/program/candidate.js";
import type { RunEvent } from "../../evolution/history/events.js";
import type { Point } from "../../evolution/history/records.js";
import { clip, count, escape, formatGain, formatNumber, joined } from "../shared/text.js";

type Cell = string | number | null | undefined;

const MAX_CELL = 2000;
const MAX_IDS = 5;

/** Columns with nothing in them are left out. */
export function rowsTable(rows: readonly Readonly<Record<string, Cell>>[]): string {
  const columns = Object.keys(rows[0] ?? {}).filter((name) => rows.some((row) => row[name] != null));
  const classes = columns.map((name) => {
    if (rows.some((row) => typeof row[name] === "number")) return ' class="number"';
    return rows.some((row) => String(row[name]).length > 24) ? ' class="text"' : "";
  });
  const line = (tag: string, cells: Cell[]): string =>
    `<tr>${cells.map((cell, i) => `<${tag}${classes[i]}>${escape(cellText(cell))}</${tag}>`).join("")}</tr>`;
  const body = rows.map((row) =>
    line(
      "td",
      columns.map((name) => row[name]),
    ),
  );
  return `<div class="rows"><table><thead>${line("th", columns)}</thead><tbody>\n${body.join("\n")}\n</tbody></table></div>`;
}

function cellText(cell: Cell): string {
  return typeof cell === "number" ? formatNumber(cell) : clip(String(cell ?? ""), MAX_CELL);
}

/** A score, or else why there is none. */
export function resultOf(outcome?: Pick<Outcome, "score" | "status"> | null): Cell {
  return outcome?.score ?? outcome?.status;
}

export function timeOf({ at }: RunEvent): string {
  return `${at.slice(0, 16).replace("T", " ")} UTC`;
}

export function looksTable(events: readonly RunEvent[], points: readonly Point[]): string {
  const byId = new Map(points.map((point) => [point.id, point]));
  const looks = events.filter((event) => event.kind === "look");
  return rowsTable(
    looks.map((look, i) => ({
      look: i + 1,
      when: timeOf(look),
      generation: look.generation,
      candidate: byId.has(look.id) ? look.id : `${look.id}, in the run that this was forked from`,
      training: resultOf(byId.get(look.id)),
      "final test": resultOf(look.outcome),
      note: look.note,
    })),
  );
}

/** A row for each thing that a person did, other than looking at the final test. */
export function actionsOf(events: readonly RunEvent[], points: readonly Point[]): Record<string, Cell>[] {
  let hints: readonly string[] = [];
  return events.flatMap((event, i) => {
    const row = (action: string, fields: Record<string, Cell>): Record<string, Cell> => ({
      ...{ when: timeOf(event), generation: event.generation, action, candidate: null, score: null, gain: null },
      ...{ note: "note" in event ? event.note : null, ...fields },
    });
    if (event.kind === "hints") {
      const before = hints;
      hints = event.hints;
      return [
        ...before.filter((hint) => !hints.includes(hint)).map((note) => row("withdraw hint", { note })),
        ...hints.filter((hint) => !before.includes(hint)).map((note) => row("hint", { note })),
      ];
    }
    if (event.kind === "recalled") return event.lessons.map((note) => row("recall", { note }));
    if (event.kind === "forked") return [row(event.rescored ? "fork, re-scored" : "fork", {})];
    if ("ids" in event) {
      const more = event.ids.length > MAX_IDS ? ` and ${count(event.ids.length - MAX_IDS, "other")}` : "";
      return [row(event.kind, { candidate: event.ids.slice(0, MAX_IDS).join(", ") + more })];
    }
    if (event.kind === "generation") return [];
    return points.slice(events[i - 1]?.upto ?? 0, event.upto).map((point) =>
      row(point.origin === "agent" ? "edit by an agent" : event.kind, {
        candidate: point.parents.length > 0 ? `${point.parents[0]} → ${point.id}` : point.id,
        score: resultOf(point),
        gain: point.gain === null ? null : formatGain(point.gain),
      }),
    );
  });
}

/** Each recorded setting with every value that it has had, and from which generation. */
export function historyTable(events: readonly RunEvent[], read: (event: RunEvent) => object | false): string {
  const values = new Map<string, { text: string; generation: number }[]>();
  for (const event of events) {
    for (const [name, value] of Object.entries(read(event) || {})) {
      const earlier = values.get(name) ?? values.set(name, []).get(name)!;
      const text = plain(value) || "none";
      if (earlier.at(-1)?.text !== text) earlier.push({ text, generation: event.generation });
    }
  }
  const rows = [...values].map(([name, all]) => {
    const texts = all.map(({ text, generation }, i) =>
      joined(cellText(text), i > 0 && `after generation ${generation}`),
    );
    return `<tr><th>${escape(name)}</th><td class="text">${escape(texts.join("\n"))}</td></tr>`;
  });
  return `<div class="rows"><table><tbody>\n${rows.join("\n")}\n</tbody></table></div>`;
}

function plain(value: unknown): string {
  if (Array.isArray(value)) return value.map(plain).join("; ");
  if (typeof value !== "object" || value === null) return String(value ?? "");
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return fields.map(([name, field]) => (name === "name" ? plain(field) : `${name} ${plain(field)}`)).join(", ");
}
