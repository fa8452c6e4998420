// Where the commands of a Harbor task run, and how an agent reaches that place.
import { z } from "zod";
import type { AgentOptions } from "../../agent/options.js";
import { defineTool } from "../../agent/tools/tool.js";

export interface Command {
  readonly script: string;
  readonly seconds: number;
  readonly user?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

export interface Outcome {
  /** Standard output and error. */
  readonly output: string;
  /** Such as "exited with status 0". */
  readonly ending: string;
}

export interface Machine {
  /** Runs bash in the task's working folder. */
  run(command: Command): Promise<Outcome>;
  /** Shows the task's folder of this name at the root, and empties /logs/verifier. */
  reveal(name: "tests" | "solution"): Promise<void>;
  close(): Promise<void>;
}

/** The built-in tools that touch no file of this machine. */
const SUB_AGENTS = ["create_agent", "call_agent"];
const MEMORY = ["search_memory", "update_memory"];

/** The options of an agent that runs here, with your keys, and whose one way to the task's files is `run`. */
export function workingThrough(
  run: Machine["run"],
  { subAgents, memory }: Pick<AgentOptions, "subAgents" | "memory"> = {},
): AgentOptions {
  const bash = defineTool({
    name: "bash",
    description: "Runs a command in a new shell, in the task's working folder. It is the only way to the task's files.",
    parameters: z.strictObject({ command: z.string().min(1), seconds: z.int().min(1).max(3600).default(120) }),
    writes: true,
    async run({ command, seconds }, { signal }) {
      const { output, ending } = await run({ script: command, seconds, signal });
      return `${output.trimEnd()}\n[${ending}]`.trimStart();
    },
  });
  const builtInTools = [...(subAgents === false ? [] : SUB_AGENTS), ...(memory === false ? [] : MEMORY)];
  return { tools: [bash], builtInTools, toolkits: false, ensembles: false, synthesis: false, backupMB: 0 };
}
