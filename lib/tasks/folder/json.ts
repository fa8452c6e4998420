import { isRecord } from "../../base/values.js";

export type Values = Readonly<Record<string, unknown>>;

/** A string, or one of the bare words that Python writes for numbers that are not finite. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g;

/** JSON as Python writes it, with bare NaN and Infinity. */
export function parsePythonJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const words: Record<string, string> = { NaN: '{"\\u0000":0}', Infinity: "1e999", "-Infinity": "-1e999" };
    const strict = text.replace(TOKEN, (token) => (token[0] === '"' ? token : words[token]));
    return JSON.parse(strict, (_, value) => (isRecord(value) && "\0" in value ? NaN : value));
  }
}

/** The numbers and truth values of a record, with those of nested records under dotted names. */
export function numbersOf(values: Values, prefix = ""): Record<string, number> {
  const entries = Object.entries(values).flatMap(([name, value]) => {
    if (isRecord(value)) return Object.entries(numbersOf(value, `${prefix}${name}.`));
    return isNumeric(value) ? [[prefix + name, Number(value)]] : [];
  });
  return Object.fromEntries(entries);
}

export const isNumeric = (value: unknown): value is number | boolean => /^(number|boolean)$/.test(typeof value);

/** A line or more of `name: value` for each entry. */
export function asText(entries: readonly (readonly [string, unknown])[]): string[] {
  return entries
    .filter(([, value]) => value !== null && value !== undefined && value !== "")
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
}
