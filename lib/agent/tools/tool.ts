import { z } from "zod";
import type { Memory } from "../../memory/memory.js";
import type { Budget } from "../../models/budget/budget.js";
import type { ToolSpec } from "../../models/model.js";
import { unquoteArguments } from "./unquote.js";

/** A folder outside the workspace that an agent's tools may use. */
export interface Mount {
  /** Absolute. It has the same path inside the sandbox. */
  readonly path: string;
  /** Default false. */
  readonly write?: boolean;
}

/** What an agent may do. A child has at most its parent's rights. */
export interface Rights {
  /** The names of the tools that it was given. */
  readonly tools: readonly string[];
  readonly mounts: readonly Mount[];
  readonly network: boolean;
  /** Whether it may change its workspace, the memory and the skill library. */
  readonly write: boolean;
}

/** What a tool is told about one call. The tool itself must keep to `rights`. */
export interface ToolContext {
  /** The caller: `main`, or the name that a sub-agent was given. Unique in its tree, and safe as a file name. */
  readonly agentId: string;
  /** Unique in the tree, safe as a file name, and the same when a call is repeated after a resume. */
  readonly callId: string;
  /** The caller's folder, as a real path. Each member of an ensemble has its own copy. */
  readonly workspace: string;
  readonly rights: Rights;
  /** `none` only if the user asked for it. */
  readonly isolation: "bubblewrap" | "none";
  /** Aborts when the call is interrupted or the agent is cancelled. */
  readonly signal: AbortSignal;
  /** Long-term memory. Undefined when it is switched off. */
  readonly memory: Memory | undefined;
  /** The caller's own folder outside the workspace. It exists, and outlasts the process. */
  readonly stateDir: string;
  /** @internal When the caller got its first task, in milliseconds since 1970. */
  readonly since?: number;
  /** @internal The tree's budget. Its clock runs throughout the call. */
  readonly budget?: Budget;
  /** @internal The tools that the caller may call. */
  readonly tools?: readonly Tool[];
  /** Asks the caller's model, within the budget. A repeated call gets the recorded answers, in the order asked. */
  ask(prompt: string, options?: { readonly system?: string }): Promise<string>;
  /**
   * @internal Gives the caller more tools from its next turn on, replacing added ones of the same name. `recipe` is
   * stored as JSON, and after a resume the toolset's `restore` makes the tools again from it.
   */
  addTools(tools: readonly Tool[], recipe: unknown): void;
  /** Runs `cleanUp` once, when the caller ends its task, is cancelled or is closed. */
  onEnd(cleanUp: () => void | Promise<void>): void;
}

/** Something that an agent can call. */
export interface Tool<Args = unknown> {
  /** 1 to 64 letters, digits, `_` or `-`. */
  readonly name: string;
  readonly description: string;
  /** A zod object, by which arguments are checked before `run`; or a JSON Schema, which `run` must check itself. */
  readonly parameters: z.ZodType<Args> | Readonly<Record<string, unknown>>;
  /** Whether a call that was cut short may simply be run again. Default false: the model is told, and decides. */
  readonly repeatable?: boolean;
  /** Whether it changes something that lasts, so that a read-only agent does not get it. Default false. */
  readonly writes?: boolean;
  /** @internal It decides for itself whether an argument is JSON text. */
  readonly verbatim?: boolean;
  /** Returns text, or data that is sent as JSON. The message of what it throws goes to the model as an error. */
  run(args: Args, context: ToolContext): unknown;
}

/** The tools of one tree of agents, and whatever they hold open. */
export interface Toolset {
  readonly tools: readonly Tool[];
  /** Makes again the tools that `addTools` was given with this recipe. */
  restore?(recipe: unknown, context: ToolContext): Promise<readonly Tool[]>;
  close(): Promise<void>;
}

/** Checks a tool, and gives `run` the types of its zod schema. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  if (typeof tool?.name !== "string" || !/^[\w-]{1,64}$/.test(tool.name)) {
    throw new Error(`A tool's name is 1 to 64 letters, digits, _ or -, not ${JSON.stringify(tool?.name)}.`);
  }
  const { name, description, parameters, run } = tool;
  if (typeof description !== "string") throw new Error(`The tool ${name} needs a description.`);
  if (typeof run !== "function") throw new Error(`The tool ${name} needs a run(args, context) function.`);
  if (typeof parameters !== "object" || parameters === null) {
    throw new Error(`The tool ${name} needs parameters: a zod object or a JSON Schema.`);
  }
  return tool;
}

const isZod = (parameters: Tool["parameters"]): parameters is z.ZodType => "_zod" in parameters;
const specs = new WeakMap<Tool, ToolSpec>();

/** Zod gives every integer the bounds of a safe one, which tell a model nothing. */
function dropSafeRange({ jsonSchema }: { jsonSchema: { minimum?: number; maximum?: number } }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

/** What a model is told about a tool. */
export function specOf(tool: Tool): ToolSpec {
  if (!specs.has(tool)) {
    const { name, description, parameters } = tool;
    const schema: Record<string, unknown> = isZod(parameters)
      ? z.toJSONSchema(parameters, { io: "input", unrepresentable: "any", override: dropSafeRange })
      : parameters;
    const { $schema, ...rest } = schema;
    specs.set(tool, { name, description, parameters: { type: "object", properties: {}, ...rest } });
  }
  return specs.get(tool)!;
}

/** Checks the arguments, runs the tool and returns its result as text. */
export async function runTool(tool: Tool, given: unknown, context: ToolContext): Promise<string> {
  const input = tool.verbatim ? given : unquoteArguments(specOf(tool).parameters, given);
  const parsed = isZod(tool.parameters) ? tool.parameters.safeParse(input) : undefined;
  if (parsed?.error) throw new Error(`Wrong arguments for ${tool.name}:\n${z.prettifyError(parsed.error)}`);
  const result = await tool.run(parsed ? parsed.data : input, context);
  return typeof result === "string" ? result : (JSON.stringify(result) ?? "Done.");
}
