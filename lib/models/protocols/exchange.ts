import type { Endpoint } from "../endpoint.js";
import type { AssistantMessage, ModelReply, ModelRequest, ToolCall, Usage } from "../model.js";

/** Of a call's arguments. Storing or copying much deeper data overflows the stack. */
const MAX_NESTING = 200;

/** One attempt, as a protocol sees it. */
export interface Exchange {
  readonly endpoint: Endpoint;
  readonly request: ModelRequest;
  readonly signal: AbortSignal;
  /** Ends the attempt, which then throws `reason`. */
  fail(reason: unknown): void;
  /** Called when the model's output starts, reasoning included. */
  readonly onOutput?: () => void;
  readonly onText?: (delta: string) => void;
}

/** What a protocol reads from a response. */
export interface Turn {
  /** What the stop reason means. Whether a complete turn calls tools is decided by the calls, as Gemini says `stop`. */
  readonly ending: Exclude<ModelReply["outcome"], "tool-calls">;
  readonly detail?: string;
  readonly text: string;
  /** `json` is the arguments as the model wrote them. */
  readonly calls: readonly { readonly id: string; readonly name: string; readonly json: string }[];
  readonly native: unknown;
  readonly usage: Partial<Record<keyof Usage, number | null>>;
}

/** The neutral form of a turn. Only a turn that ended well shows its tool calls, so no other's can be run. */
export function toReply({ name, protocol }: Endpoint, turn: Turn): ModelReply {
  const message = {
    role: "assistant",
    text: turn.text,
    native: { model: name, protocol, content: turn.native },
  } as const;
  const usage = toUsage(turn.usage);
  if (turn.ending !== "complete") return { outcome: turn.ending, detail: turn.detail ?? "unknown", message, usage };
  if (turn.calls.length === 0) return { outcome: "complete", message, usage };
  const toolCalls: ToolCall[] = [];
  for (const call of turn.calls) {
    const malformed = (fault: string): ModelReply => ({
      ...{ outcome: "malformed", detail: `the arguments for ${call.name} are ${fault}` },
      ...{ message: { role: "assistant", text: turn.text }, usage },
    });
    let input: unknown;
    try {
      input = JSON.parse(call.json.trim() || "{}");
    } catch {
      return malformed("not JSON");
    }
    if (isDeeper(input, MAX_NESTING)) return malformed(`nested more than ${MAX_NESTING} levels deep`);
    toolCalls.push({ id: call.id, name: call.name, input });
  }
  return { outcome: "tool-calls", message: { ...message, toolCalls }, usage };
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeper(part, levels - 1));
}

/** The provider's own form of an earlier turn, if this same model wrote it. */
export function nativeTurn<T>({ name, protocol }: Endpoint, { native }: AssistantMessage): T | undefined {
  return native?.model === name && native.protocol === protocol ? (native.content as T) : undefined;
}

/** A tool's result, for the protocols that have no flag for an error. */
export function toolResult({ text, isError }: { readonly text: string; readonly isError?: boolean }): string {
  return isError ? `Error: ${text}` : text;
}

/** No request has zero tokens, so zeros mean that the server does not count, not that the call was free. */
function toUsage({ input, output, cacheRead, cacheWrite }: Turn["usage"]): Usage | null {
  const isCount = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 0;
  if (!isCount(input) || !isCount(output) || input + output === 0) return null;
  return { input, output, ...(cacheRead ? { cacheRead } : {}), ...(cacheWrite ? { cacheWrite } : {}) };
}
