import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import type { AgentEvent } from "../agent/history/events.js";
import { Interrupted } from "../base/interrupt.js";
import { type Agent, type AgentOptions, type AgentResult, createAgent, scriptedModel } from "../index.js";
import { openMemory } from "../memory/memory.js";
import type { ModelOption } from "../models/resolve.js";
import { readTextFile } from "../base/text-file.js";
import { printable, shorten } from "../views/shared/text.js";
import {
  apiKeyEnvOption,
  baseUrlOption,
  type ModelFlags,
  modelOf as namedModel,
  parseBudget,
  priceOption,
  wholeNumber,
} from "./arguments.js";

interface Flags extends Omit<AgentOptions, "model" | "memory">, ModelFlags {
  readonly script?: string;
  readonly memory?: string | boolean;
  readonly approve?: string;
  readonly refuse?: string;
  readonly json?: boolean;
}

export const list = (text: string): string[] => text.split(",").flatMap((part) => part.trim() || []);

export function addAgent(program: Command): void {
  program
    .command("agent")
    .description("give an agent a task in a folder, or go on with one")
    .argument("[task]", "what to do (default: go on with the task in --dir)")
    .option("--workspace <folder>", "the folder that it works in", ".")
    .option("--dir <folder>", "its own folder, outside the workspace (default: a new temporary one)")
    .option("--model <name>", "such as openai:<id> (default: EVOSAGE_MODEL)")
    .addOption(baseUrlOption())
    .addOption(apiKeyEnvOption())
    .addOption(priceOption())
    .addOption(new Option("--script <file>", "replay written replies").conflicts(["model", "baseUrl", "price"]))
    .option("--models <names>", "further models that agents may choose, with commas between", list)
    .option("--fallback <name>", "a stronger model, for an agent that is stuck")
    .option(
      "--budget <limits>",
      "hard limits for the whole tree, such as usd=5,calls=200, or none (default: usd=10)",
      parseBudget,
    )
    .option("--instruction <text>", "added to the system prompt")
    .option("--memory [file]", "a memory to use and add to (default: one in --dir)")
    .option("--memory-agent", "add the memory agent")
    .option("--skills <folder>", "a library of tools to use and add to (default: one in --dir)")
    .option(
      "--built-in-tools <names>",
      "the tools to offer, with commas between, or all (the default)",
      (text) => text === "all" || list(text),
    )
    .option("--mcp <file>", "a JSON file of the MCP servers that agents may attach", readServers)
    .option("--python <path>", "the interpreter or virtual environment for commands and tools (default python3)")
    .option("--confirm <tools>", "ask before these tools run, with commas between", list)
    .option("--no-confirm", "lift a stored --confirm")
    .option("--approve <id>", "first approve this waiting call")
    .option("--refuse <id>", "first refuse this waiting call")
    .option("--network", "let commands use the network")
    .option("--write", "lift a stored --no-write")
    .option("--no-write", "change no file, fact or tool")
    .option("--isolation <level>", "none runs commands with all of your own rights")
    .option("--max-turns <n>", "turns of one agent in one task (default 200)", wholeNumber(1))
    .option("--max-depth <n>", "levels of sub-agents (default 3)", wholeNumber(0))
    .option("--sub-agents", "lift a stored --no-sub-agents")
    .option("--no-sub-agents", "agents create no agents")
    .option("--ensembles", "lift a stored --no-ensembles")
    .option("--no-ensembles", "agents run no ensembles")
    .option("--synthesis", "lift a stored --no-synthesis")
    .option("--no-synthesis", "agents make no tools")
    .option("--no-memory", "agents have no memory tools")
    .option("--json", "print one JSON object")
    .action(runAgent);
}

async function runAgent(task: string | undefined, flags: Flags): Promise<void> {
  const { baseUrl, apiKeyEnv, price, script, approve, refuse, json, ...options } = flags;
  if (task === undefined && flags.dir === undefined) throw new Error("Give a task, or the --dir of one to go on with.");
  const model = script === undefined ? modelOf(flags) : scriptedModel(script);
  const memory = typeof flags.memory === "string" ? await openMemory({ path: flags.memory }) : flags.memory;
  let agent: Agent | undefined;
  try {
    agent = await createAgent({ ...options, model, memory });
    if (flags.dir === undefined) console.error(`To go on later, add --dir ${agent.dir}`);
    agent.on("change", reportProgress);
    if (approve) await agent.approve(approve);
    if (refuse) await agent.refuse(refuse);
    const result = await converse(agent, task);
    const { dir, pending } = agent;
    if (json) process.stdout.write(`${JSON.stringify({ ...result, dir, pending, agents: agent.agents() })}\n`);
    if (result.status !== "done") throw new Error(printable(`${result.status}: ${result.text}`));
    if (!json) process.stdout.write(`${printable(result.text)}\n`);
  } finally {
    await agent?.close();
    if (typeof memory === "object") await memory.close();
  }
}

/** Runs the task, and at a terminal asks about each call that needs approval. */
async function converse(agent: Agent, task?: string): Promise<AgentResult> {
  let result = await agent.run(task);
  while (result.status === "needs-approval" && process.stdin.isTTY) {
    const [{ id, name, input }] = agent.pending;
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const question = printable(`${id} ${name} ${JSON.stringify(input, null, 2)}\nRun it? y, or a reason why not: `);
    const answer = await new Promise<string>((resolve, reject) => {
      terminal.once("close", () => reject(new Interrupted()));
      terminal.question(question).then(resolve, reject);
    }).finally(() => terminal.close());
    await (/^\s*y(es)?\s*$/i.test(answer) ? agent.approve(id) : agent.refuse(id, answer));
    result = await agent.run();
  }
  return result;
}

/** An agent's model, which unlike a run's cannot be left out. */
export function modelOf(flags: ModelFlags): ModelOption {
  const model = namedModel(flags) ?? process.env.EVOSAGE_MODEL;
  if (!model) throw new Error("An agent needs a model: give --model, such as openai:<id>, or set EVOSAGE_MODEL.");
  return model;
}

/** Servers by name, or under `mcpServers` as other programs list them. */
function readServers(file: string): AgentOptions["mcp"] {
  const text = readTextFile(file, 1);
  try {
    const servers = JSON.parse(text);
    return servers?.mcpServers ?? servers;
  } catch {
    // The parser's message quotes the text, which may hold a key.
    throw new Error(`${file} is not JSON.`);
  }
}

function reportProgress(event: AgentEvent): void {
  const say = (text: string): void => console.error(shorten(`${event.agent}: ${text}`, 160));
  if (event.kind === "ended") say(event.status);
  if (event.kind === "retry") say(`trying again after: ${event.text}`);
  if (event.kind !== "reply") return;
  for (const { name, input } of event.reply.message.toolCalls ?? []) say(`${name} ${JSON.stringify(input)}`);
}
