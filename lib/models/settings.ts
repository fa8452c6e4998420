import { z } from "zod";
import type { Price } from "./model.js";

/** OpenAI's Chat Completions, OpenAI's Responses, or Anthropic's Messages. */
export type Protocol = "chat" | "responses" | "anthropic";

/** A model behind an HTTP interface. */
export interface ModelSettings {
  /** `openai:<id>`, `anthropic:<id>`, `gemini:<id>` or `ollama:<id>`; with `baseURL`, also any id that the server knows. */
  readonly name: string;
  /** A server of your choice, such as `http://localhost:8080/v1`. It gets no key or header from the environment. */
  readonly baseURL?: string;
  /** Default: the named provider's, or else `chat`. */
  readonly protocol?: Protocol;
  /** Default: the named provider's variable, and none with `baseURL`. */
  readonly apiKey?: string;
  /** US dollars per million tokens. Default: the named provider's list price, where it is known. */
  readonly price?: Price;
  /** Cap on a reply, reasoning included, in tokens. Default: 32,000 for hosted providers, otherwise 4,096. */
  readonly maxTokens?: number;
  /** The cap's name in Chat Completions. Default: `max_completion_tokens` for `openai:`, otherwise `max_tokens`. */
  readonly maxTokensField?: "max_tokens" | "max_completion_tokens";
  /** Reasoning effort, such as `low` or `high`; models differ in the words they take. Default: not sent. */
  readonly effort?: string;
  /** Most reasoning models refuse it. Default: not sent. */
  readonly temperature?: number;
  /** Limit on one attempt, from the request to the reply's last byte, in seconds. Default 1,800. */
  readonly timeoutSeconds?: number;
  /** The most requests that the server gets at once. The others wait, untimed. Default: 1 for Ollama, otherwise any. */
  readonly concurrency?: number;
  /** More fields for each request, such as `{ chat_template_kwargs: { enable_thinking: false } }`. */
  readonly extraBody?: Readonly<Record<string, unknown>>;
}

const dollars = z.number().nonnegative();
const rates = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});
const tiers = z
  .array(rates.extend({ above: z.int().nonnegative() }))
  .overwrite((all) => all.toSorted((a, b) => a.above - b.above));

/** Fields that would change what is asked, or what it can cost, behind the back of the history and the budget. */
const OWN_FIELD =
  /^(models?|messages|input|system|instructions|tools|stream(_options)?|n|n_predict|max_(\w+_)?tokens)$/;

const schema = z.strictObject({
  name: z.string().trim().min(1),
  baseURL: z.string().trim().min(1).optional(),
  protocol: z.enum(["chat", "responses", "anthropic"]).optional(),
  apiKey: z.string().optional(),
  price: rates.extend({ tiers: tiers.optional() }).optional(),
  maxTokens: z.int().positive().optional(),
  maxTokensField: z.enum(["max_tokens", "max_completion_tokens"]).optional(),
  effort: z.string().min(1).optional(),
  temperature: z.number().nonnegative().optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  concurrency: z.int().positive().optional(),
  extraBody: z
    .record(z.string(), z.json())
    .superRefine((fields, context) => {
      const own = Object.keys(fields).find((field) => OWN_FIELD.test(field));
      if (own) context.addIssue(`${own} is set by evosage${/max_|predict/.test(own) ? "; use maxTokens" : ""}`);
    })
    .optional(),
});

/** Checks a user's settings. The message shows no value, since any of them might be a misplaced key. */
export function parseSettings(value: unknown): ModelSettings {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    issue.code === "unrecognized_keys"
      ? `unknown option ${issue.keys.join(", ")}`
      : `${issue.path.join(".")}: ${issue.message.replace(/^Invalid input: /, "")}`,
  );
  throw new Error(`model: ${faults.join("; ")}.`);
}
