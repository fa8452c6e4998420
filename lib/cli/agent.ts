import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { type Agent, type AgentOptions, createAgent, scriptedModel } from "../index.js";
import { openMemory } from "../memory/memory.js";
import type { ModelOption } from "../models/resolve.js";
import { readTextFile } from "../base/text-file.js";
import { printable } from "../views/shared/text.js";
import {
  apiKeyEnvOption,
  baseUrlOption,
  type ModelFlags,
  modelOf as namedModel,
  parseBudget,
  priceOption,
  wholeNumber,
} from "./arguments.js";
import {
  converse,
  describeUndone,
  printPatch,
  reportProgress,
  summaryOf,
  Terminal,
  transcriptOf,
  work,
} from "./conversation.js";
import { type SettingFlags, settingOptions, splitSettings, withSettings } from "./model-flags.js";

interface Flags extends Omit<AgentOptions, "model" | "memory">, ModelFlags, SettingFlags {
  readonly script?: string;
  readonly memory?: string | boolean;
  readonly approve?: string;
  readonly refuse?: string;
  readonly diff?: boolean;
  readonly undo?: boolean;
  readonly transcript?: boolean;
  readonly json?: boolean;
}

export const list = (text: string): string[] => text.split(",").flatMap((part) => part.trim() || []);

export function addAgent(program: Command): void {
  const command = program
    .command("agent")
    .description("give an agent a task in a folder, or talk with it")
    .argument("[task]", "what to do (default: go on with the task in --dir, and at a terminal start a conversation)")
    .option("--workspace <folder>", "the folder that it works in", ".")
    .option("--dir <folder>", "its own folder, outside the workspace (default: a new temporary one)")
    .option("--model <name>", "such as openai:<id> (default: EVOSAGE_MODEL)")
    .addOption(baseUrlOption())
    .addOption(apiKeyEnvOption())
    .addOption(priceOption());
  for (const option of settingOptions()) command.addOption(option.conflicts("script"));
  command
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
    .option("--python <path>", "the interpreter or virtual environment for commands and tools (default: the project's)")
    .option(
      "--env <name[=value]>",
      "a variable for commands, by default with your own value; may be repeated",
      addVariable,
    )
    .option(
      "--setup <command>",
      "prepare the project once, in the sandbox, with the network; may be repeated",
      addCommand,
    )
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
    .option("--diff", "print the patch of what it has changed, in place of the answer")
    .option("--undo", "take back what the agent in --dir has changed")
    .option("--transcript", "print all that was said and done, in place of the answer")
    .option("--json", "print one JSON object")
    .action(runAgent);
}

async function runAgent(task: string | undefined, flags: Flags): Promise<void> {
  const [settings, rest] = splitSettings(flags);
  const { baseUrl, apiKeyEnv, price, script, approve, refuse, diff, undo, transcript, json, ...options } = rest;
  const isStored = flags.dir !== undefined && existsSync(join(flags.dir, "agent.db"));
  const isReview = task === undefined && Boolean(diff || undo || transcript);
  if (undo && task !== undefined) throw new Error("--undo takes no task.");
  if (task === undefined && !isStored && (isReview || json)) throw new Error("Give a task, or the --dir of an agent.");
  const written = isReview ? ({ version: 1, agents: {} } as const) : script;
  const model = written === undefined ? withSettings(modelOf(flags), settings) : scriptedModel(written);
  const memory = typeof flags.memory === "string" ? await openMemory({ path: flags.memory }) : flags.memory;
  const terminal = new Terminal();
  let agent: Agent | undefined;
  try {
    agent = await createAgent({ ...options, model, memory });
    if (isReview) return await review(agent, flags);
    if (flags.dir === undefined) console.error(`To go on later, or for --diff and --undo, add --dir ${agent.dir}`);
    agent.on("change", reportProgress);
    if (approve) await agent.approve(approve);
    if (refuse) await agent.refuse(refuse);
    if (task !== undefined || json || (agent.status !== "idle" && !process.stdin.isTTY))
      return await runOnce(agent, terminal, task, flags);
    if (!(await converse(agent, terminal)) && !process.stdin.isTTY) process.exitCode = 1;
    if (agent.status === "idle" && !process.stdin.isTTY) throw new Error("Give a task, or the --dir of an agent.");
  } finally {
    terminal.close();
    await agent?.close();
    if (typeof memory === "object") await memory.close();
  }
}

/** However the work ends, the files and the spend are told. */
async function runOnce(agent: Agent, terminal: Terminal, task: string | undefined, flags: Flags): Promise<void> {
  try {
    const result = await work(agent, terminal, task);
    const { dir, pending } = agent;
    const isAnswered = result.status === "done";
    if (flags.json || flags.diff || flags.transcript)
      await review(agent, flags, { ...result, dir, pending, agents: agent.agents() });
    else if (isAnswered) console.log(printable(result.text));
    if (!isAnswered) throw new Error(printable(`${result.status}: ${result.text}`));
  } finally {
    console.error(summaryOf(agent));
  }
}

/** Prints what was asked for, and then undoes. */
async function review(agent: Agent, { diff, undo, transcript, json }: Flags, result: object = {}): Promise<void> {
  const [changes, patch, record] = [agent.changes(), diff && agent.diff(), transcript && transcriptOf(agent)];
  const undone = undo ? await agent.undo() : undefined;
  if (json) return console.log(JSON.stringify({ ...result, changes, diff: patch, transcript: record, ...undone }));
  if (record) console.log(record);
  if (patch) printPatch(patch);
  if (undone) console.error(describeUndone(undone));
  if (undone?.kept.length) process.exitCode = 1;
}

function addVariable(text: string, earlier: object = {}): Record<string, string> {
  const [name, ...parts] = text.split("=");
  const value = parts.length > 0 ? parts.join("=") : process.env[name];
  if (value === undefined) throw new Error("--env names a variable that is not set. Give it as name=value.");
  return { ...earlier, [name]: value };
}

const addCommand = (command: string, earlier: string[] = []): string[] => [...earlier, command];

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
