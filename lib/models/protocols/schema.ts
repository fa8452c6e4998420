// Servers refuse a whole request for one keyword in one tool's schema. So they are sent what they take, and the rest
// goes into descriptions, for the model to read. A tool's arguments are still checked against its own schema.
import type { Endpoint } from "../endpoint.js";
import type { ToolSpec } from "../model.js";

type Schema = Record<string, unknown>;

const COMBINATORS = ["allOf", "anyOf", "oneOf"];
/** What OpenAI and Anthropic refuse at the top of a schema, and take anywhere else. */
const NOT_AT_TOP = [...COMBINATORS, "not", "enum", "const"];
const SAYS_NOTHING = /^(\$.*|definitions|title|additionalProperties)$/;
/** References can nest so that writing them out takes exponential room. */
const MAX_REFERENCES = 200;

const isSchema = (value: unknown): value is Schema => typeof value === "object" && !!value && !Array.isArray(value);
const schemaOf = (value: unknown): Schema => (isSchema(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A tool in the form that a server accepts. */
export function toolFor({ provider, protocol, id }: Endpoint, tool: ToolSpec): ToolSpec {
  const parameters = asOneObject(tool.parameters);
  if (provider === "anthropic" || (provider === "openai" && protocol === "responses")) {
    // OpenAI refuses an array that says nothing of its items.
    const withItems = (_key: string, part: unknown): unknown =>
      isSchema(part) && part.type === "array" ? { items: {}, ...part } : part;
    return { ...tool, parameters: JSON.parse(JSON.stringify(parameters), withItems) };
  }
  return { ...tool, parameters: simplify(parameters, provider === "gemini" || /gemini/i.test(id)) };
}

/** What a schema's `$ref` names within `root`, under the schema's other keywords. */
export function dereference(schema: unknown, root: Schema): Schema {
  const { $ref, ...rest } = schemaOf(schema);
  if (typeof $ref !== "string" || !/^#(\/|$)/.test($ref)) return rest;
  const steps = $ref.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const target = steps.slice(1).reduce<unknown>((part, step) => (part as Schema | undefined)?.[step], root);
  return { ...schemaOf(target), ...rest };
}

/** An object with the properties of all the alternatives at a schema's top. It accepts whatever the schema does. */
export function asOneObject(root: Schema): Schema {
  if (![...NOT_AT_TOP, "$ref"].some((keyword) => keyword in root)) return { ...root, type: "object" };
  const forms = new Map<string, Map<string, unknown>>();
  const seen = new Set<unknown>();
  /** Collects the properties, and returns the names that every alternative requires. */
  const visit = (part: unknown): unknown[] => {
    if (seen.has(part)) return [];
    seen.add(part);
    const schema = dereference(part, root);
    for (const [name, form] of Object.entries(schemaOf(schema.properties))) {
      forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
    }
    const [all, ...choices] = COMBINATORS.map((keyword) => listOf(schema[keyword]).map(visit));
    const common = choices.flatMap(([first = [], ...others]) =>
      first.filter((name) => others.every((other) => other.includes(name))),
    );
    return [...listOf(schema.required), ...all.flat(), ...common];
  };
  const required = [...new Set(visit(root))];
  const properties = [...forms].map(([name, each]) => [
    name,
    each.size > 1 ? { anyOf: [...each.values()] } : [...each.values()][0],
  ]);
  const entries = Object.entries(dereference(root, root));
  const kept = Object.fromEntries(entries.filter(([keyword]) => !NOT_AT_TOP.includes(keyword)));
  const moved = entries.filter(([keyword]) => NOT_AT_TOP.includes(keyword));
  const { $defs, definitions } = root;
  return described(
    { $defs, definitions, ...kept, type: "object", properties: Object.fromEntries(properties), required },
    moved,
  );
}

/**
 * Keeps only the structure. llama.cpp compiles patterns and bounds into a grammar, which fails for many of them, and
 * Gemini knows a small part of JSON Schema.
 */
function simplify(root: Schema, gemini: boolean): Schema {
  let references = 0;
  const visit = (part: unknown, within: readonly unknown[]): Schema => {
    const { $ref } = schemaOf(part);
    if ($ref && (within.includes($ref) || ++references > MAX_REFERENCES)) return {};
    const next = (inner: unknown): Schema => visit(inner, $ref ? [...within, $ref] : within);
    const { type, description, properties, required, items, anyOf, oneOf, ...rest } = dereference(part, root);
    if (Array.isArray(type)) {
      return { description, anyOf: type.map((one) => next({ properties, required, items, ...rest, type: one })) };
    }
    const alone = listOf(rest.allOf).length === 1 && !type;
    if (alone) return { ...next(listOf(rest.allOf)[0]), ...(description ? { description } : {}) };
    const simple: Schema = { type, description };
    if (type !== "null" && isSchema(properties)) {
      simple.properties = Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, next(one)]));
      if (required) simple.required = listOf(required).filter((name) => Object.hasOwn(properties, String(name)));
    }
    if (type === "array") simple.items = next(items);
    if (anyOf ?? oneOf) simple.anyOf = listOf(anyOf ?? oneOf).map(next);
    const values = "const" in rest ? [rest.const] : listOf(rest.enum);
    if (values.length > 0 && (type ?? "string") === "string" && values.every((value) => typeof value === "string")) {
      Object.assign(simple, { type: "string", enum: values });
      delete rest.const;
      delete rest.enum;
    }
    const { additionalProperties: others } = rest;
    if (others !== undefined && !gemini) simple.additionalProperties = isSchema(others) ? next(others) : others;
    // zod gives every integer the bounds of a safe one.
    const says = ([keyword, value]: [string, unknown]): boolean =>
      !SAYS_NOTHING.test(keyword) && value !== Number.MAX_SAFE_INTEGER && value !== Number.MIN_SAFE_INTEGER;
    return described(simple, Object.entries(rest).filter(says));
  };
  return visit(root, []);
}

function described(schema: Schema, keywords: readonly [string, unknown][]): Schema {
  if (keywords.length === 0) return schema;
  const words = keywords.map(([keyword, value]) => `${keyword}: ${JSON.stringify(value)}`).join(", ");
  return { ...schema, description: schema.description ? `${schema.description} (${words})` : words };
}
