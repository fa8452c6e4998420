import { join } from "node:path";
import { checkAgentSandbox } from "../sandbox/backends/levels.js";
import { ensembleTools } from "./topology/ensemble.js";
import { historyTools } from "./toolkits/history.js";
import { memoryTools } from "./toolkits/memory.js";
import { snapshotTools } from "./toolkits/snapshots.js";
import { Snapshots } from "./workspace/snapshots.js";
import { DEFERRED } from "./tools/deferred.js";
import { defineTool, specOf, type Tool } from "./tools/tool.js";
import { createTool, switchTool, topologyTools } from "./topology/topology.js";
import type { Runtime } from "./runtime/runtime.js";
import type { Settings } from "./options.js";

/** A shortened result and a summary send the model to the first two. Only an ensemble's members see the last. */
const ALWAYS = ["read_result", "search_history", "post_to_board"];

/** Gives the main agent its tools, which are the most that any agent of the tree starts with. */
export function equip(tree: Runtime, settings: Settings): void {
  const { builtInTools: wanted, tools: own, confirm, kept = [] } = settings;
  const builtIns = builtInsFor(tree, settings);
  const all = [...builtIns, ...own.map(defineTool)];
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) < index);
  if (twice) throw new Error(`There are two tools called ${twice.name}.`);
  if (!kept.includes("builtInTools")) checkNames("builtInTools", wanted ?? [], builtIns);
  if (!kept.includes("confirm")) checkNames("confirm", Array.isArray(confirm) ? confirm : [], all);
  const chosen = builtIns.filter(({ name }) => !wanted || wanted.includes(name) || ALWAYS.includes(name));
  for (const tool of [...chosen, ...own]) tree.permissions.tools.set(specOf(tool).name, tool);
  // Sub-agents that the user has defined are meant to be called.
  const isNeeded = (name: string): boolean =>
    name === "call_agent" && (settings.agents.length > 0 || settings.memoryAgent);
  for (const { name } of wanted ? [] : builtIns)
    if (DEFERRED.includes(name) && !isNeeded(name)) tree.permissions.deferred.add(name);
  if (tree.permissions.tools.has("shell")) checkAgentSandbox(settings.isolation);
}

function checkNames(option: string, given: readonly string[], tools: readonly Tool[]): void {
  const names = tools.map(({ name }) => name);
  const unknown = given.filter((name) => !names.includes(name));
  if (unknown.length === 0) return;
  throw new Error(`${option}: there is no tool ${unknown.join(", ")}, only: ${names.join(", ")}.`);
}

function builtInsFor(tree: Runtime, settings: Settings): Tool[] {
  const { toolset, memory } = tree;
  const { models, dir } = tree.permissions.grants;
  const snapshots = new Snapshots(join(dir, "snapshots"));
  return [
    ...toolset.tools,
    ...historyTools(tree.state, settings.maxResult),
    ...snapshotTools(snapshots, toolset),
    ...(memory ? memoryTools(memory) : []),
    ...(settings.subAgents ? [createTool(tree)] : []),
    ...(settings.subAgents || settings.agents.length > 0 || settings.memoryAgent ? topologyTools(tree) : []),
    ...(settings.ensembles ? ensembleTools(tree, snapshots) : []),
    ...(models.allowed.length > 1 ? [switchTool(tree)] : []),
  ];
}
