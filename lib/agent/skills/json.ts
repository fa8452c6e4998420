export const MAX_JSON_MB = 4;
const MAX_NESTING = 100;

/** The JSON of a value, which must lose nothing by it. */
export function toJson(value: unknown, what: string): string {
  const check = (part: unknown, depth: number): void => {
    if (depth > MAX_NESTING) throw new Error(`${what} is nested more than ${MAX_NESTING} levels deep.`);
    if (part === null || typeof part === "string" || typeof part === "boolean" || Number.isFinite(part)) return;
    const kind = Object.prototype.toString.call(part).slice(8, -1);
    if (kind === "Array") return (part as unknown[]).forEach((item) => check(item, depth + 1));
    if (kind !== "Object") throw new Error(`${what} must be JSON, but holds ${kind === "Number" ? part : kind}.`);
    for (const item of Object.values(part as object)) if (item !== undefined) check(item, depth + 1);
  };
  check(value, 0);
  const text = JSON.stringify(value);
  if (text.length > MAX_JSON_MB * 2 ** 20) throw new Error(`${what} is over the limit of ${MAX_JSON_MB} MB.`);
  return text;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** JSON with sorted keys, so that equal values have equal text. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isObject(part) && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}… (${text.length} characters)` : text;

export const brief = (value: unknown, length = 300): string => clip(JSON.stringify(value) ?? "nothing", length);

/**
 * Where a result first differs from the expected one, or undefined. Numbers may differ by `tolerance`; without one,
 * whole numbers must be equal and others agree to nine digits.
 */
export function difference(expected: unknown, actual: unknown, tolerance?: number, at = "result"): string | undefined {
  if (isObject(expected) && isObject(actual) && Array.isArray(expected) === Array.isArray(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      const [a, b] = [expected, actual].map((side) => (Object.hasOwn(side, key) ? side[key] : undefined));
      const found = difference(a, b, tolerance, Array.isArray(expected) ? `${at}[${key}]` : `${at}.${key}`);
      if (found) return found;
    }
    return undefined;
  }
  if (typeof expected === "number" && typeof actual === "number") {
    const exact = Number.isInteger(expected) && Number.isInteger(actual);
    if (Math.abs(expected - actual) <= (tolerance ?? (exact ? 0 : 1e-9 * Math.abs(expected)))) return undefined;
  }
  return expected === actual ? undefined : `${at} should be ${brief(expected)}, but is ${brief(actual)}`;
}
