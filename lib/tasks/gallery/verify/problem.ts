// What the verifiers share: their interface, and readers of untrusted data that say what is wrong with it.
import { inspect } from "node:util";

/** The best published value for a problem of some size. */
export interface BestKnown {
  readonly value: number;
  readonly source: string;
}

/** A construction's fields by name, in lower case and without separators. */
export type Fields = Readonly<Record<string, unknown>>;

export interface Measured {
  readonly value: number;
  /** Set if the construction is valid only up to rounding. It says how it was repaired, and `value` is the repair's. */
  readonly repair?: string;
  /** Anything else that a reader of `value` must know. */
  readonly remark?: string;
  readonly best?: BestKnown;
}

export interface Problem<T = unknown> {
  readonly direction: "max" | "min";
  /** What the value is, in words. */
  readonly measure: string;
  /** The field that a bare list stands for. */
  readonly list?: string;
  /** The fields, besides `value`, in which a file may state its own value. */
  readonly claims?: readonly string[];
  /** Checks the layout. Both methods throw `Invalid`. */
  read(fields: Fields): T;
  /** Checks the rules, and computes the value. */
  check(construction: T): Measured;
}

export class Invalid extends Error {}

export const shown = (value: unknown): string =>
  inspect(value, { depth: 0, maxArrayLength: 4, maxStringLength: 30, breakLength: Infinity }).slice(0, 80);

export function list(value: unknown, name: string, least: number, most: number): unknown[] {
  if (value === undefined) throw new Invalid(`${name} is missing`);
  const typed = ArrayBuffer.isView(value) && !(value instanceof DataView);
  if (!Array.isArray(value) && !typed) throw new Invalid(`${name} must be a list (got ${shown(value)})`);
  const items = value as ArrayLike<unknown>;
  const has = `${name} has ${items.length} ${items.length === 1 ? "entry" : "entries"}`;
  if (least === most && items.length !== least) throw new Invalid(`${has}, not ${least}`);
  if (items.length < least) throw new Invalid(`${has}, and needs at least ${least}`);
  if (items.length > most) throw new Invalid(`${has}, over the limit of ${most}`);
  return Array.from(items);
}

export function finite(value: unknown, name: string): number {
  const number = typeof value === "bigint" ? Number(value) : value;
  if (typeof number !== "number" || !Number.isFinite(number)) {
    throw new Invalid(value === undefined ? `${name} is missing` : `${name} is ${shown(value)}, not a finite number`);
  }
  // Rounding it would have another construction checked than the one given.
  if (typeof value === "bigint" && BigInt(number) !== value) {
    throw new Invalid(`${name} is ${value}, which has more digits than a double holds`);
  }
  return number;
}

export function whole(value: unknown, name: string, least: number, most: number): number {
  const number = finite(value, name);
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new Invalid(`${name} is ${number}, not a whole number from ${least} to ${most}`);
}

/** The rows of a table. Without a `width`, all must be as long as the first, and at most `widest`. */
export function table<T>(
  value: unknown,
  name: string,
  shape: { readonly least: number; readonly most: number; readonly width?: number; readonly widest?: number },
  cell: (value: unknown, name: string) => T,
): T[][] {
  const rows = list(value, name, shape.least, shape.most);
  const width = shape.width ?? list(rows[0], `${name}[0]`, 1, shape.widest ?? 1).length;
  return rows.map((row, i) => list(row, `${name}[${i}]`, width, width).map((x, j) => cell(x, `${name}[${i}][${j}]`)));
}

/** A size that the file need not state, but must not misstate under any of its names. */
export function agree(fields: Fields, names: readonly string[], actual: number): void {
  const wrong = names.find((name) => fields[name] !== undefined && fields[name] !== actual);
  if (wrong) throw new Invalid(`${wrong} is stated as ${shown(fields[wrong])}, but is ${actual}`);
}

/** A field that is null, as Python's None is written, counts as absent. */
export function toFields(value: unknown, name: string): Fields {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new Invalid(`${name} must be an object (got ${shown(value)})`);
  }
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [plainName(key), field ?? undefined]));
}

export const plainName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
