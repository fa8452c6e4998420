// Some models write each argument as text, which their server turns into data only where the schema gives one type.
import { asOneObject, dereference } from "../../models/protocols/schema.js";

type Schema = Record<string, unknown>;

const kindOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The data that a text is the JSON of, unless it should stay text, going by values of the kinds that are expected. */
export function unquoteLike(samples: readonly unknown[], value: unknown): unknown {
  const [kinds, data] = [samples.map(kindOf), parsed(value)];
  return kindOf(data) !== "string" && (kinds.includes(kindOf(data)) || !kinds.includes("string")) ? data : value;
}

/** Reads JSON text as data where a parameter cannot be text. Where it can be anything, only objects and arrays are. */
export function unquoteArguments(schema: Schema, input: unknown): unknown {
  if (kindOf(input) !== "object") return input;
  const { properties = {} } = asOneObject(schema) as { properties?: Schema };
  const typesOf = (part: unknown, depth = 0): unknown[] => {
    const { type, anyOf, oneOf, allOf, enum: values, const: only } = dereference(part, schema);
    const listed = only === undefined ? values : [only];
    const choices = anyOf ?? oneOf ?? allOf;
    if (type) return [type].flat();
    if (Array.isArray(listed)) return listed.map(kindOf);
    return Array.isArray(choices) && depth < 4 ? choices.flatMap((one) => typesOf(one, depth + 1)) : ["any"];
  };
  const entries = Object.entries(input as object).map(([name, value]) => {
    const types = typesOf(properties[name]);
    if (!Object.hasOwn(properties, name) || types.includes("string")) return [name, value];
    return [name, unquoteLike(types.includes("any") ? ["", {}, []] : [], value)];
  });
  return Object.fromEntries(entries);
}
