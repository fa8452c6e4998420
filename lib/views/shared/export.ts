import { createRequire } from "node:module";
import { extname } from "node:path";
import { z } from "zod";
import { writeWhole } from "../../base/files.js";
import { parseOptions } from "../../base/options.js";
import { type DataTable, isDataTable } from "./table.js";
import { formatNumber, printable } from "./text.js";

/** A list of records, or an Arquero table. */
type Rows = readonly object[] | DataTable;

type Cell = string | number | boolean | null;

interface Grid {
  readonly columns: string[];
  readonly rows: Cell[][];
  /** Whether each column holds only numbers and blanks. */
  readonly numeric: boolean[];
}

/** How a `.tex` table is set. */
export interface LatexOptions {
  /** Draws the rules of the package booktabs, which the document must then load. Default false. */
  readonly booktabs?: boolean;
  /** The significant digits of numbers that are not whole, from 1 to 17. Default: five, or four before a power of ten. */
  readonly digits?: number;
}

const latexSchema = z.strictObject({ booktabs: z.boolean().optional(), digits: z.int().min(1).max(17).optional() });

/** Writes every row to a `.csv` or `.tex` file. Missing folders are made. */
export function saveTable(data: Rows, path: string, options: LatexOptions = {}): void {
  const format = { ".csv": toCsv, ".tex": toLatex }[extname(path).toLowerCase()];
  if (!format) throw new Error(`Cannot save to ${path}: a table is saved as .csv or .tex.`);
  const text = format(data, parseOptions(latexSchema, options, "saveTable"));
  writeWhole(path, text);
}

/** @internal CSV as in RFC 4180, with numbers in full. */
export function toCsv(data: Rows): string {
  const { columns, rows } = gridOf(data);
  // A row of one blank cell would be read as no row.
  return [columns, ...rows].map((row) => `${row.map(csvCell).join(",") || '""'}\r\n`).join("");
}

/**
 * Where a spreadsheet would start a formula. Some split lines at semicolons or tabs whatever the quotes, so a cell can
 * also begin after one of those or after a line break.
 */
const FORMULA = /(^|[;\t\n])((?:[^\S\t\n]|")*)(?=[=+\-@＝＋－＠])/g;

function csvCell(cell: Cell): string {
  if (cell === null || Number.isFinite(cell)) return String(cell ?? "");
  const clean = printable(String(cell).replace(/\r\n?/g, "\n"));
  const text = /^-\d+(\.\d+)?$/.test(clean) ? clean : clean.replace(FORMULA, "$1'$2").replace(/^[\t\n]/, "'$&");
  return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @internal A `tabular`. */
export function toLatex(data: Rows, { booktabs, digits }: LatexOptions = {}): string {
  const { columns, rows, numeric } = gridOf(data);
  const line = (row: Cell[]): string => `${row.map((cell) => latexCell(cell, digits)).join(" & ")} \\\\`;
  const alignment = numeric.map((right) => (right ? "r" : "l")).join("") || "l";
  const [top, middle, bottom] = ["top", "mid", "bottom"].map((place) => (booktabs ? `\\${place}rule` : "\\hline"));
  const lines = [`\\begin{tabular}{${alignment}}`, top, line(columns), middle, ...rows.map(line), bottom];
  return `${lines.join("\n")}\n\\end{tabular}\n`;
}

const COMMANDS: Record<string, string> = {
  "\\": "textbackslash",
  "~": "textasciitilde",
  "^": "textasciicircum",
  "<": "textless",
  ">": "textgreater",
  "|": "textbar",
};

function latexCell(cell: Cell, digits?: number): string {
  if (typeof cell === "number" && Number.isFinite(cell)) {
    const usual = formatNumber(cell);
    const shown =
      !digits || Number.isSafeInteger(cell)
        ? usual
        : /e/.test(usual)
          ? cell.toExponential(digits - 1)
          : cell.toPrecision(digits);
    return `$${shown.replace(/e\+?(.+)/, " \\times 10^{$1}")}$`;
  }
  return (
    printable(String(cell ?? "").replace(/\s+/g, " "))
      .trim()
      .replaceAll("\uFFFD", "?")
      .replace(/[\\~^<>|&%$#_{}]/g, (sign) => (sign in COMMANDS ? `\\${COMMANDS[sign]}{}` : `\\${sign}`))
      // At a row's start these would be read as options of the line break before it; and -- would become a dash.
      .replace(/^[[*]|-(?=-)/g, "{$&}")
  );
}

const DANFO_HINT =
  "toDanfo needs the package danfojs-node, which is large and so not installed with evosage. In a clone of evosage, " +
  "run npm install. In your own project, add this to your " +
  'package.json:\n  "overrides": { "xlsx": "0.18.5", "@tensorflow/tfjs-node": "npm:@tensorflow/tfjs@3.21.0" }\n' +
  "and run: npm install danfojs-node@1.2.0";

/** A Danfo `DataFrame`. A blank among numbers becomes NaN. Danfo is loaded on the first call, which takes seconds. */
// Naming Danfo's type here would make every notebook load it, and fail where it is not installed.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export function toDanfo<DataFrame = any>(data: Rows): DataFrame {
  const { columns, rows, numeric } = gridOf(data);
  const require = createRequire(import.meta.url);
  try {
    require.resolve("danfojs-node");
  } catch (error) {
    throw new Error(DANFO_HINT, { cause: error });
  }
  const values = rows.map((row) => row.map((cell, i) => cell ?? (numeric[i] ? NaN : null)));
  // Danfo would guess each type from the first rows alone, and take the text "1" for a number.
  const dtypes = columns.map((_, i) => {
    if (numeric[i]) return values.every((row) => Number.isInteger(row[i])) ? "int32" : "float32";
    return values.every((row) => typeof row[i] === "boolean") ? "boolean" : "string";
  });
  return new (require("danfojs-node").DataFrame)(values, { columns, dtypes });
}

function gridOf(data: Rows): Grid {
  const records = (isDataTable(data) ? data.objects({ limit: Infinity }) : data) as Record<string, unknown>[];
  if (!Array.isArray(records) || records.some((record) => typeof record !== "object" || record === null)) {
    throw new Error("Expected a list of records or an Arquero table, such as run.table(). Is an await missing?");
  }
  // An Arquero table has columns even when it has no rows.
  const names = new Set((data as { columnNames?(): string[] }).columnNames?.());
  for (const record of records) Object.keys(record).forEach((name) => names.add(name));
  const columns = [...names];
  const rows = records.map((record) =>
    columns.map((name) => (Object.hasOwn(record, name) ? toCell(record[name]) : null)),
  );
  return { columns, rows, numeric: columns.map((_, i) => rows.every((row) => typeof (row[i] ?? 0) === "number")) };
}

function toCell(value: unknown): Cell {
  if (value === undefined || value === null || Number.isNaN(value)) return null;
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (value instanceof Date) return value.toJSON();
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
