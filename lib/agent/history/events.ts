// What is stored of a tree of agents. Every other fact about it is a replay of these events.
import type { ModelReply } from "../../models/model.js";
import type { Mount } from "../tools/tool.js";

/** The id of the agent that the user talks to. */
export const MAIN = "main";

/** The sender of what a person writes. No agent may have this name. */
export const USER = "user";

/**
 * How a task ends. `stuck`: the same calls over and over. `unusable`: replies that are empty, cut off or malformed.
 * `refused`: the provider declined. `failed`: no reply arrived.
 */
export type Ending = "done" | "cancelled" | "stuck" | "unusable" | "refused" | "failed" | "turn-limit";

/** Why a whole tree stopped with its task unfinished. It goes on from there when it is run again. */
export type Pause = "budget" | "interrupted" | "failed" | "turn-limit";

export type AgentStatus = "idle" | "working" | "needs-approval" | Ending | Pause;

/** An agent as plain data. Whatever is left out is as its parent has it, and it can have no right beyond those. */
export interface AgentDefinition {
  /** 1 to 40 lowercase letters, digits, `_` or `-`, unique in the tree. */
  readonly name: string;
  /** What it is for, which its parent reads. */
  readonly description?: string;
  readonly instruction: string;
  /** The name of `model` or of one of `models`. */
  readonly model?: string;
  /** The names of its tools. */
  readonly tools?: readonly string[];
  /** What it knows from the start. */
  readonly memory?: string;
  readonly write?: boolean;
  readonly network?: boolean;
  readonly mounts?: readonly Mount[];
}

/** What one call to a model cost. */
export interface Cost {
  readonly usd: number;
  readonly tokens: number;
}

/** A `call` is the tree's own id of a tool call: `main.3.1` is the first call in the third reply to `main`. */
export type Happening =
  /** A member of an `ensemble` has its own workspace. */
  | { kind: "created"; definition: AgentDefinition; parent?: string; call?: string; ensemble?: string }
  /** The state of git when the tree began, for every agent's prompt. */
  | { kind: "briefed"; text: string }
  /** With `notify`, the parent gets the answer as a message. */
  | { kind: "task"; text: string; from: string; call?: string; notify?: boolean }
  /** A `quiet` message waits for the next turn, and does not cause one. */
  | { kind: "message"; text: string; from: string; call?: string; quiet?: boolean }
  /** The model is about to be asked, and waiting messages enter the context. `frame` hashes its prompt and tools. */
  | { kind: "turn"; frame?: string }
  | { kind: "reply"; model: string; reply: ModelReply; cost: Cost }
  | { kind: "retry"; text: string }
  | { kind: "decision"; call: string; approved: boolean; text?: string }
  | { kind: "call"; call: string; name: string }
  /** A value that a call in progress must not compute twice, such as a model's answer. */
  | { kind: "kept"; call: string; key: string; value: unknown; cost?: Cost }
  /** `text` is the whole result, and `shown` what the model got if that differs. */
  | { kind: "result"; call: string; text: string; shown?: string; isError?: boolean }
  | { kind: "tools"; call: string; names: string[]; recipe: unknown }
  /** The context starts afresh from `text`. */
  | { kind: "summary"; text: string; cost?: Cost }
  | { kind: "switch"; model: string; text: string }
  /** `text` is the answer, or the reason for any other ending. `changed` has a sub-agent's files. */
  | { kind: "ended"; status: Ending; text: string; changed?: string[] }
  | { kind: "paused"; status: Pause; text: string }
  | { kind: "resumed" };

/** `at` is in milliseconds since 1970. */
export type AgentEvent = Readonly<Happening & { agent: string; at: number }>;

/** An event's words. */
export function textOf(event: AgentEvent): string {
  if (event.kind === "created") return event.definition.instruction;
  if (event.kind === "call") return event.name;
  if (event.kind === "tools") return event.names.join(", ");
  if (event.kind !== "reply") return ("text" in event && event.text) || "";
  const { text, toolCalls = [] } = event.reply.message;
  const calls = toolCalls.filter(({ name }) => name !== "search_history");
  return [text, ...calls.map(({ name, input }) => `${name} ${JSON.stringify(input)}`)].join("\n").trim();
}
