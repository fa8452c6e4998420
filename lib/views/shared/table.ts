import { inspect } from "node:util";
import type { Candidate } from "../../evolution/program/candidate.js";
import { count, escape, formatNumber, formatScore, shorten } from "./text.js";
import { Html } from "./view.js";

export interface TableOptions {
  /** The most rows to show. Default 20. */
  readonly limit?: number;
}

/** What a view reads from an Arquero table. */
export interface DataTable {
  numRows(): number;
  objects(options: { limit: number }): object[];
}

/** A table of candidates, of any other records, or of an Arquero table. Columns with nothing in them are left out. */
export function table(data: readonly object[] | DataTable, { limit = 20 }: TableOptions = {}): Html {
  if (!Array.isArray(data) && !isDataTable(data)) throw new Error("plot.table needs a list or an Arquero table.");
  if (!(limit >= 1)) throw new Error(`plot.table: limit must be at least 1 (got ${limit}).`);
  const total = isDataTable(data) ? data.numRows() : data.length;
  if (total === 0) return new Html("<p>No rows.</p>", "No rows.");
  const first = isDataTable(data)
    ? data.objects({ limit })
    : data.slice(0, limit).map((row) => (isCandidate(row) ? candidateRow(row) : row));
  const rows = first as Record<string, unknown>[];
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))]
    .filter((name) => rows.some((row) => row[name] != null))
    .map((name) => {
      const cells = [shorten(name, 40), ...rows.map((row) => formatCell(row[name]))];
      const numeric = rows.every((row) => typeof (row[name] ?? 0) === "number" || row[name] === "none");
      return { cells, numeric, width: cells.reduce((most, cell) => Math.max(most, cell.length), 0) };
    });
  const htmlRow = (i: number, tag: string): string => {
    const cells = columns.map(({ cells, numeric, width }) => {
      const style = `text-align:${numeric ? "right" : "left"};padding:3px 8px${width < 16 ? ";white-space:nowrap" : ""}`;
      return `<${tag} style="${style}">${escape(cells[i])}</${tag}>`;
    });
    return `<tr>${cells.join("")}</tr>`;
  };
  const textRow = (i: number): string => {
    const cells = columns.map(({ cells, numeric, width }) => cells[i][numeric ? "padStart" : "padEnd"](width));
    return cells.join("  ").trimEnd();
  };
  const more = total > rows.length ? `The first ${rows.length} of ${count(total, "row")}.` : "";
  const body = rows.map((_, i) => htmlRow(i + 1, "td")).join("\n");
  return new Html(
    `<table style="margin-left:0;table-layout:auto;font-variant-numeric:tabular-nums"><thead>${htmlRow(0, "th")}</thead><tbody>\n${body}\n</tbody></table>${more && `<p>${more}</p>`}`,
    [textRow(0), ...rows.map((_, i) => textRow(i + 1)), more].join("\n").trimEnd(),
  );
}

export function isDataTable(value: unknown): value is DataTable {
  const { numRows, objects } = (value ?? {}) as DataTable;
  return typeof numRows === "function" && typeof objects === "function";
}

export function isCandidate(value: unknown): value is Candidate {
  const { id, code, status, parents } = (value ?? {}) as Candidate;
  return [id, code, status].every((field) => typeof field === "string") && Array.isArray(parents);
}

function candidateRow(candidate: Candidate): object {
  const { id, score, heldOut, generation, island, origin, operator, status, reason, note } = candidate;
  const failure = status === "ok" ? null : [status, reason].filter(Boolean).join(": ");
  return {
    id,
    score: candidate.measured ? formatScore(candidate) : score,
    "held out": heldOut?.score ?? heldOut?.status,
    generation,
    island,
    origin,
    operator,
    failure,
    note,
  };
}

export function formatCell(value: unknown, length = 80): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") return formatNumber(value);
  return shorten(typeof value === "string" ? value : inspect(value, { depth: 1 }), length);
}
