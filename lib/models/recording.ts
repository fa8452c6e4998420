import { appendFileSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { writeWhole } from "../base/files.js";
import { type Message, type Model, ModelError, type ModelReply, type ModelRequest, type Price } from "./model.js";
import { type ModelOption, resolveModel, wrapModel } from "./resolve.js";
import { redact } from "../base/secrets.js";
import { readTextFile } from "../base/text-file.js";
import { attempt } from "../base/values.js";

const FORMAT = "evosage-recording";
const VERSION = 1;
const MAX_MEGABYTES = 256;

/** The first line of a recording. */
export interface Header {
  readonly model: string;
  readonly price?: Price;
  readonly maxTokens?: number;
}

/** Every later line: one attempt, with its reply or its error. */
export interface Take {
  /** When it was asked, in milliseconds since 1970. Lines are in the order in which replies came. */
  readonly at: number;
  readonly label?: string;
  readonly request: ModelRequest;
  readonly reply?: ModelReply;
  readonly error?: Pick<ModelError, "kind" | "message">;
}

const count = z.number().nonnegative();
const amounts = z.object({ input: count, output: count, cacheRead: count.optional(), cacheWrite: count.optional() });
const message = z.looseObject({
  role: z.enum(["user", "assistant", "tool"]),
  text: z.string(),
  toolCalls: z.array(z.looseObject({ id: z.string(), name: z.string() })).optional(),
});
const HEADER = z.object({ model: z.string().min(1), price: amounts.optional(), maxTokens: count.optional() });
const TAKE = z
  .object({
    at: z.number(),
    label: z.string().optional(),
    request: z.looseObject({ messages: z.array(message), tools: z.array(z.looseObject({})).optional() }),
    reply: z
      .looseObject({
        outcome: z.enum(["complete", "tool-calls", "cut-off", "refused", "malformed"]),
        message,
        usage: amounts.nullable(),
      })
      .optional(),
    error: z.object({ kind: z.string(), message: z.string() }).optional(),
  })
  .refine(({ reply, error }) => !reply !== !error, "expected either a reply or an error");

/** The same model, which also adds each request and its reply to a JSON Lines file, for `replayModel`. */
export function recordModel(option: ModelOption, path: string): Model {
  const model = resolveModel(option);
  const file = resolve(path);
  if (statSync(file, { throwIfNoEntry: false })?.size) reopen(path, model.name);
  else {
    const { name, price, maxTokens } = model;
    writeWhole(file, toLine({ format: FORMAT, version: VERSION, model: name, price, maxTokens }));
  }
  return wrapModel(model, async (request, options) => {
    const asked = {
      at: performance.timeOrigin + performance.now(),
      label: options?.label,
      request: redact({ ...request, messages: request.messages.map(neutral) }, [model.secret?.()]),
    };
    try {
      const reply = await model.complete(request, options);
      const { outcome, detail, message, usage } = reply;
      appendFileSync(file, toLine({ ...asked, reply: { outcome, detail, message: neutral(message), usage } }), {
        flush: true,
      });
      return reply;
    } catch (error) {
      if (error instanceof ModelError && !options?.signal?.aborted) {
        appendFileSync(file, toLine({ ...asked, error: { kind: error.kind, message: error.message } }), {
          flush: true,
        });
      }
      throw error;
    }
  });
}

/** A recording, with its takes in the order in which they were asked. A last line that a kill cut short is left out. */
export function readRecording(path: string): { header: Header; takes: Take[] } {
  const lines = readTextFile(path, MAX_MEGABYTES).split("\n");
  const [first, ...rest] = lines.flatMap((text, index) => {
    const value = attempt(() => JSON.parse(text));
    return text.trim() && (value !== undefined || index < lines.length - 1) ? [{ value, number: index + 1 }] : [];
  });
  const { format, version } = (first?.value ?? {}) as { format?: unknown; version?: unknown };
  if (format !== FORMAT) throw new Error(`${path} is not a recording: its first line lacks "format": "${FORMAT}".`);
  if (version !== VERSION)
    throw new Error(`${path} has version ${JSON.stringify(version)}; this evosage reads ${VERSION}.`);
  const check = (schema: z.ZodType, { value, number }: typeof first): unknown => {
    const issue = schema.safeParse(value).error?.issues[0];
    if (!issue) return value;
    const fault = value === undefined ? "it is not JSON" : `${issue.path.join(".")} ${issue.message}`.trim();
    throw new Error(`${path}, line ${number}: ${fault}.`);
  };
  const header = check(HEADER, first) as Header;
  return { header, takes: rest.map((line) => check(TAKE, line) as Take).sort((a, b) => a.at - b.at) };
}

/** Makes a recording ready for more lines. */
function reopen(path: string, name: string): void {
  const { model } = readRecording(path).header;
  if (model !== name) throw new Error(`${path} is a recording of ${model}. Record ${name} in another file.`);
  const bytes = readFileSync(path);
  if (bytes.at(-1) === 10 && !bytes.includes(0)) return;
  const lines = readTextFile(path, MAX_MEGABYTES).split("\n");
  if (attempt(() => JSON.parse(lines.at(-1)!)) === undefined) lines.pop();
  writeWhole(path, `${lines.join("\n")}\n`);
}

/** Without the provider's own form, which may hold encrypted reasoning and is of use only to that provider. */
function neutral(message: Message): Message {
  return message.role === "assistant" ? { ...message, native: undefined } : message;
}

function toLine(value: object): string {
  return `${JSON.stringify(value)}\n`;
}
