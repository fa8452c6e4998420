import { plusMinus } from "../../base/text.js";
import type { Candidate } from "../../evolution/program/candidate.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** Text that stays text in HTML and SVG, between tags or in a quoted attribute. */
export function escape(text: string): string {
  return printable(text).replace(/[&<>"']/g, (sign) => ENTITIES[sign]);
}

/** Text without the control characters that XML forbids and terminals obey. */
export function printable(text: string): string {
  return text.replace(/(?![\t\n])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");
}

/** One line of at most `length` characters. */
export function shorten(text: string, length: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return printable(line.length > length ? `${line.slice(0, length - 1)}…` : line);
}

/** Five significant digits; whole numbers in full. */
export function formatNumber(value: number): string {
  if (Number.isSafeInteger(value) || !Number.isFinite(value)) return String(value);
  const size = Math.abs(value);
  return size < 1e-3 || size >= 1e5 ? value.toExponential(3) : value.toPrecision(5);
}

/** A score, with its interval if it is the mean of fresh measurements. */
export function formatScore({ score, measured }: Pick<Candidate, "score" | "measured">): string {
  return formatNumber(score!) + plusMinus(measured);
}

/** "1 candidate", "1,500 candidates". */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The start of a long text, with its line breaks, and how much is left out. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}… (${count(text.length - length, "more character")})` : text;
}

/** A change of score, with its sign. */
export function formatGain(gain: number): string {
  return `${gain > 0 ? "+" : ""}${formatNumber(Number(gain.toPrecision(3))).replace(/(\.\d*?[1-9])0+(?=e|$)|\.0+(?=e|$)/, "$1")}`;
}

/** The parts that are there, on one line. */
export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
