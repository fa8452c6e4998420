import { existsSync, mkdirSync, mkdtempSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { isWithin } from "../base/files.js";
import { openMemory } from "../memory/memory.js";
import { resolveModel } from "../models/resolve.js";
import { acquireLock } from "../store/lock.js";
import { Account } from "./history/account.js";
import { Agent } from "./agent.js";
import { equip } from "./equip.js";
import { type AgentDefinition, MAIN } from "./history/events.js";
import { Journal } from "./history/journal.js";
import { MEMORY_AGENT } from "./toolkits/memory.js";
import type { AgentOptions, Settings } from "./options.js";
import { restricted, saveRestrictions } from "./restrictions.js";
import { secretsIn } from "../base/secrets.js";
import { EventLog } from "./history/log.js";
import { type Models, Permissions } from "./permissions/permissions.js";
import { Scheduler } from "./runtime/scheduler.js";
import { standardToolset } from "./toolkits/standard.js";
import { checkDefinition } from "./topology/topology.js";
import type { Runtime } from "./runtime/runtime.js";
import { realOf } from "../sandbox/personal/git.js";

/** The agents that this process has open, by folder. */
const open = new Map<string, Agent>();
const inTurn = pLimit(1);

/** Makes an agent, or reopens the one in `options.dir`. Nothing is spent until it is run or stepped. */
export async function createAgent(options: AgentOptions = {}): Promise<Agent> {
  const settings = restricted(options);
  const models = modelsOf(settings);
  const { dir, workspace } = foldersOf(settings);
  return inTurn(async () => {
    await open.get(dir)?.close();
    const refusal = (holder: string): string => `The agent in ${dir} is open in ${holder}. Close it there first.`;
    const closers: (() => unknown)[] = [acquireLock(join(dir, "agent.lock"), refusal), () => open.delete(dir)];
    const release = async (): Promise<void> => {
      const errors: unknown[] = [];
      for (const close of closers.toReversed()) await (async () => close())().catch((error) => errors.push(error));
      if (errors.length > 0) throw errors[0];
    };
    try {
      const agent = new Agent(await openTree(settings, { dir, workspace, models }, closers), release);
      open.set(dir, agent);
      return agent;
    } catch (error) {
      await release();
      throw error;
    }
  });
}

async function openTree(
  settings: Settings,
  { dir, workspace, models }: { dir: string; workspace: string; models: Models },
  closers: (() => unknown)[],
): Promise<Runtime> {
  const account = new Account(join(dir, "agent.db"));
  closers.push(() => account.close());
  const identity = account.identity();
  if (identity.workspace && resolve(dir, identity.workspace) !== workspace) {
    throw new Error(
      `The agent in ${dir} works in ${resolve(dir, identity.workspace)}. Give that workspace, or a new dir.`,
    );
  }
  const paid = [...models.allowed, models.fallback, settings.memory && settings.memory.embeddingModel];
  const budget = account.budget(
    paid.flatMap((model) => model || []),
    settings.budget,
  );

  const memory = settings.memory || (await openMemory({ path: join(dir, "memory.db") }));
  if (!settings.memory) closers.push(() => memory.close());
  const journal = await Journal.open(memory.traces, identity.tree);
  closers.push(() => journal.settled().catch(() => {}));
  if (identity.workspace && journal.past.length === 0) {
    throw new Error(`The events of the agent in ${dir} are in another memory. Give that memory, or a new dir.`);
  }
  const toolset = standardToolset({ ...settings, dir, workspace, keys: keysOf(models, settings) });
  closers.push(() => toolset.close());

  const log = new EventLog(journal, (value) => toolset.secrets.mask(value));
  const permissions = new Permissions({ ...settings, dir, workspace, models });
  // A repository is mended only while no command runs, so that none can put a link in the way.
  const scheduler = new Scheduler(() => toolset.backups.mendRepositories());
  log.listeners.add(() => scheduler.wake());
  const known = settings.memory === false ? undefined : memory;
  const tree = { state: log.state, log, permissions, scheduler, toolset, budget, memory: known, settings };
  equip(tree, settings);
  toolset.secrets.scan(permissions.folders());
  await define(tree, settings);
  saveRestrictions(settings, dir, workspace);
  account.begin(relative(dir, workspace));
  return tree;
}

/** Records the agents that the options define, where they are new or have changed. */
async function define(tree: Runtime, settings: Settings): Promise<void> {
  const { instruction, agents, memoryAgent, maxAgents, maxDepth } = settings;
  const put = async (definition: AgentDefinition, parent?: string): Promise<void> => {
    const known = tree.state.agents.get(definition.name);
    if (known?.call) throw new Error(`agents: an agent has already made one called ${definition.name}.`);
    if (isDeepStrictEqual(known?.definition, JSON.parse(JSON.stringify(definition)))) return;
    await tree.log.record(definition.name, { kind: "created", definition, parent });
  };
  const children = [...agents, ...(memoryAgent ? [MEMORY_AGENT] : [])];
  const twice = children.find(({ name }, index) => children.findIndex((other) => other.name === name) < index);
  if (twice) throw new Error(`agents: there are two called ${twice.name}.`);
  if (children.length >= maxAgents || (children.length > 0 && maxDepth === 0)) {
    throw new Error("agents: maxAgents or maxDepth leaves no room for them.");
  }
  if (children.length > 0 && !tree.permissions.tools.has("call_agent")) {
    throw new Error("builtInTools needs call_agent, or the main agent could not use its sub-agents.");
  }
  await put({ name: MAIN, instruction });
  for (const child of children) checkDefinition(tree, tree.state.main, child);
  for (const child of children) await put(child, MAIN);
}

function modelsOf({ model = process.env.EVOSAGE_MODEL, models, fallback }: Settings): Models {
  if (!model) throw new Error('An agent needs a model: give one, as in model: "openai:<id>", or set EVOSAGE_MODEL.');
  // The same option is the same model, wherever it is given.
  const options = [...new Set([model, ...models, ...(fallback ? [fallback] : [])])];
  const all = options.map(resolveModel);
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) < index);
  if (twice) throw new Error(`createAgent: two different models are called ${twice.name}.`);
  const allowed = all.filter((_, index) => index === 0 || models.includes(options[index]));
  return { main: all[0], allowed, fallback: fallback ? all[options.indexOf(fallback)] : undefined };
}

function foldersOf(settings: Settings): { dir: string; workspace: string } {
  const isFolder = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (settings.workspace && !isFolder(settings.workspace)) {
    throw new Error(`The workspace ${settings.workspace} is not a folder. Make it first.`);
  }
  const dir = realOf(resolve(settings.dir ?? mkdtempSync(join(tmpdir(), "evosage-agent-"))));
  if (existsSync(dir) && !isFolder(dir)) throw new Error(`${dir} is a file. Give a folder as dir.`);
  const workspace = realOf(resolve(settings.workspace ?? join(dir, "workspace")));
  const writable = [workspace, ...settings.mounts.filter(({ write }) => write).map(({ path }) => path)];
  const around = writable.find((folder) => isWithin(folder, dir));
  if (around) throw new Error(`dir must be outside ${around}, where the agent could change its own record and budget.`);
  for (const folder of [dir, workspace]) mkdirSync(folder, { recursive: true });
  return { dir, workspace };
}

/** The keys of the models and of the MCP servers, and those in this process's environment. */
function keysOf({ allowed, fallback }: Models, { mcp = {} }: Settings): string[] {
  const keys = [...allowed, fallback].flatMap((model) => model?.secret?.() ?? []);
  const given = Object.values(mcp).flatMap((server) =>
    "url" in server ? Object.values(server.headers ?? {}) : Object.values(server.env ?? {}),
  );
  return [...keys, ...secretsIn([mcp, { ...process.env }, { secrets: given }])];
}
