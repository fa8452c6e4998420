import { inspect } from "node:util";
import type { ZodType } from "zod";

/** Checks a user's options against a schema, and throws one message that names each fault. */
export function parseOptions<T>(schema: ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value, { reportInput: true });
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
