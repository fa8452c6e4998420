import { z } from "zod";
import { parseOptions } from "../base/options.js";
import type { Model, ModelReply, ModelRequest, ToolCall } from "../models/model.js";
import { readTextFile } from "../base/text-file.js";
import { messageOf } from "../base/text.js";

const MAX_MEGABYTES = 16;

/** Replies that were written beforehand: for each agent by name, its turns in order. */
export interface AgentScript {
  readonly version: 1;
  /** Who wrote it, and for what. */
  readonly about?: string;
  readonly agents: Readonly<Record<string, readonly ScriptedTurn[]>>;
}

interface ScriptedTurn {
  readonly text?: string;
  /** `answers` are for what the tool itself asks the model, such as a judge's verdict. */
  readonly calls?: readonly { readonly name: string; readonly input?: unknown; readonly answers?: readonly string[] }[];
}

const call = z.strictObject({
  name: z.string(),
  input: z.unknown().optional(),
  answers: z.array(z.string()).optional(),
});
const turn = z.strictObject({ text: z.string().optional(), calls: z.array(call).optional() });
const schema = z.strictObject({
  version: z.literal(1),
  about: z.string().optional(),
  agents: z.record(z.string(), z.array(turn)),
});

/**
 * A model for agents that reads its replies from a script, or from a JSON file of one, whatever it is asked. It keeps
 * no state, so timing and restarts change nothing. It is free, and counts a token for every four characters.
 */
export function scriptedModel(script: string | AgentScript): Model {
  const what = typeof script === "string" ? script : "The script";
  const agents = new Map(Object.entries(parseOptions(schema, read(script), what).agents));
  return {
    name: "scripted",
    price: { input: 0, output: 0 },
    async complete(request, { label = "" } = {}) {
      const [agent, number, index, ask] = label.split(".");
      const turn = agents.get(agent)?.[Number(number) - 1];
      if (turn && index === undefined) {
        const calls = (turn.calls ?? []).map(({ name, input = {} }, i) => ({ id: `call_${number}_${i}`, name, input }));
        return replyOf(request, turn.text ?? "", calls);
      }
      const answer = turn?.calls?.[Number(index) - 1]?.answers?.[Number(ask?.replace("ask", "")) - 1];
      if (answer !== undefined) return replyOf(request, answer, []);
      throw new Error(`${what} has no reply for ${label || "anything but an agent"}. Name a model to go beyond it.`);
    },
  };
}

function read(script: string | AgentScript): unknown {
  if (typeof script !== "string") return script;
  const text = readTextFile(script, MAX_MEGABYTES);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${script} is not JSON: ${messageOf(error)}`, { cause: error });
  }
}

function replyOf(request: ModelRequest, text: string, toolCalls: ToolCall[]): ModelReply {
  const message = { role: "assistant", text, ...(toolCalls.length > 0 && { toolCalls }) } as const;
  const [input, output] = [request, message].map((value) => Math.ceil(JSON.stringify(value).length / 4));
  return { outcome: toolCalls.length > 0 ? "tool-calls" : "complete", message, usage: { input, output } };
}
