// How values print in a cell or the REPL. Their JSON and their equality are untouched, and console.dir shows them whole.
import { inspect } from "node:util";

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

export function counted(number: number, noun: string): string {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}

export function rounded(value: number): number {
  return Number(value.toPrecision(6));
}

function describeAny(value: unknown): string {
  return inspect(value, { depth: 0, breakLength: Infinity, maxStringLength: 40 });
}

/** Without the control characters that a terminal would obey. */
export function oneLine(text: string, length: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}
