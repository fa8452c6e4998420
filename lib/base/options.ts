import { inspect } from "node:util";
import type { core, ZodSafeParseResult, ZodType } from "zod";

/** What a value that failed was meant to be, if that is beyond doubt. */
type Mend = (issue: core.$ZodIssue) => unknown;

/** One of a list of names, typed in another letter case. */
export function mendCase(issue: core.$ZodIssue): unknown {
  const typed = typeof issue.input === "string" && issue.input.toLowerCase();
  if (issue.code !== "invalid_value") return undefined;
  return issue.values.find((name) => typeof name === "string" && name.toLowerCase() === typed);
}

/** Parses a value, and once more with those of its faults put right that `mend` can. */
export function parseMended<T>(schema: ZodType<T>, value: unknown, mend: Mend): ZodSafeParseResult<T> {
  const result = schema.safeParse(value, { reportInput: true });
  const withMends = (whole: unknown, issues: readonly core.$ZodIssue[], above: readonly PropertyKey[]): unknown =>
    issues.reduce((mended, issue) => {
      const path = [...above, ...issue.path];
      if (issue.code === "invalid_union") return withMends(mended, issue.errors.flat(), path);
      const meant = mend(issue);
      return meant === undefined ? mended : replaced(mended, path, meant);
    }, whole);
  const mended = result.success ? value : withMends(value, result.error.issues.slice(0, 100), []);
  return Object.is(mended, value) ? result : schema.safeParse(mended, { reportInput: true });
}

function replaced(whole: unknown, [key, ...rest]: readonly PropertyKey[], part: unknown): unknown {
  if (key === undefined) return part;
  if (typeof whole !== "object" || whole === null || !Object.hasOwn(whole, key)) return whole;
  const inner = replaced((whole as Record<PropertyKey, unknown>)[key], rest, part);
  return Array.isArray(whole) ? whole.with(Number(key), inner) : { ...whole, [key]: inner };
}

/** Checks a user's options against a schema, and throws one message that names each fault. */
export function parseOptions<T>(schema: ZodType<T>, value: unknown, what: string): T {
  const result = parseMended(schema, value, mendCase);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => {
    const where = issue.path.join(".");
    if (issue.code === "unrecognized_keys") return `unknown option ${issue.keys.join(", ")}${where && ` in ${where}`}`;
    if (issue.input === undefined) return `${where || "an argument"} is missing`;
    // Objects are not shown, because a model's options may hold a key.
    const got = typeof issue.input === "object" ? "" : ` (got ${inspect(issue.input, { maxStringLength: 40 })})`;
    return `${where && `${where}: `}${issue.message.replace(/^Invalid input: /, "")}${got}`;
  });
  throw new Error(`${what}: ${faults.join("; ")}.`);
}
