/** A call that a model asks for. `input` is the parsed arguments. */
export interface ToolCall {
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
}

/** A tool that a model may call. `parameters` is a JSON Schema. */
export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly parameters: Record<string, unknown>;
}

/** A model's turn. `native` is the provider's own form of it, which goes back untouched to the same model. */
export interface AssistantMessage {
  readonly role: "assistant";
  readonly text: string;
  readonly toolCalls?: readonly ToolCall[];
  readonly native?: {
    readonly model: string;
    readonly protocol?: string;
    readonly content: unknown;
    /** @internal The size of the prompt that this turn answered, by the server's count and by ours. */
    readonly prompt?: { readonly tokens: number; readonly pieces: number };
  };
}

export type Message =
  | { readonly role: "user"; readonly text: string }
  | AssistantMessage
  | { readonly role: "tool"; readonly callId: string; readonly text: string; readonly isError?: boolean };

/** Plain data, so that it can be stored and hashed. */
export interface ModelRequest {
  readonly system?: string;
  readonly messages: readonly Message[];
  readonly tools?: readonly ToolSpec[];
  /** Cap on the reply, reasoning included, in tokens. Default: the model's own `maxTokens`. */
  readonly maxTokens?: number;
  /** @internal Parts of the text that depend on the machine, such as a running time. They do not identify a request. */
  readonly incidental?: readonly string[];
}

/** Token counts. `input` includes cached tokens and `output` includes reasoning. */
export interface Usage {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
}

/** Plain data, so that it can be stored. */
export interface ModelReply {
  /** Why the reply ended. Only `complete` and `tool-calls` replies should be acted on. */
  readonly outcome: "complete" | "tool-calls" | "cut-off" | "refused" | "malformed";
  /** The provider's own word for the ending, where it adds something. */
  readonly detail?: string;
  readonly message: AssistantMessage;
  /** Null when the server reported none. */
  readonly usage: Usage | null;
}

/** US dollars per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
  /** Dearer rates, for the whole of a call whose prompt has more than `above` tokens. In ascending order. */
  readonly tiers?: readonly (Omit<Price, "tiers"> & { readonly above: number })[];
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Receives the reply's text as it streams in. */
  readonly onText?: (delta: string) => void;
  /** Tells this call from others with an equal request: `g3-s0` is a proposal for slot 0 of generation 3. */
  readonly label?: string;
}

/** A language model. Implement `complete` to bring your own. */
export interface Model {
  readonly name: string;
  /** Undefined when unknown, which is never taken to mean free. */
  readonly price?: Price;
  /** The cap on a reply when the request sets none, in tokens. */
  readonly maxTokens?: number;
  /** @internal Its calls draw on no budget. */
  readonly unmetered?: boolean;
  /** @internal Its price is that of a recording, and nobody pays it. */
  readonly replayed?: boolean;
  /** @internal A command with a bill of its own, which only `calls` and `seconds` can limit. */
  readonly billsItself?: boolean;
  /** @internal Its address. */
  readonly server?: string;
  /** @internal What decides its replies, besides its name, its address and `maxTokens`. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** @internal Its key, for masking. A function, so that printing a model does not show it. */
  readonly secret?: () => string | undefined;
  /** Makes one attempt, with no retry. Throws a `ModelError` when no reply arrives. */
  complete(request: ModelRequest, options?: CallOptions): Promise<ModelReply>;
}

/**
 * No reply arrived. `auth` (a wrong key, no credit, or a cap on spending) and `rejected` (a wrong model name or request)
 * will not pass by trying again. `server` is an error that the server reported before any output; `garbled` is a reply
 * that began well, and so may be billed, but could not be read to its end.
 */
export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind:
      | "auth"
      | "rejected"
      | "too-long"
      | "rate-limited"
      | "server"
      | "garbled"
      | "unreachable"
      | "connection"
      | "timeout",
    message: string,
    /** How long the server asked us to wait. */
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}
