import { cpSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { runTool } from "../../../lib/agent/tools/tool.js";
import { standardToolset } from "../../../lib/agent/toolkits/standard.js";
import { scratch } from "../../support/scratch.js";

export const folder = () => realpathSync(scratch());

/** The standard tools, as an agent with these rights would call them. */
export function equip({ rights = {}, workspace = folder(), fixtures = false, ...options }: any = {}) {
  if (fixtures) cpSync(new URL("fixtures", import.meta.url), workspace, { recursive: true });
  const toolset = standardToolset({ dir: folder(), workspace, ...options });
  const tools = new Map(toolset.tools.map((tool) => [tool.name, tool]));
  const [cleanUps, recipes, prompts, answers]: any[][] = [[], [], [], []];
  let calls = 0;
  const context = (more = {}): any => ({
    agentId: "main",
    callId: `call-${++calls}`,
    workspace,
    rights: { tools: [], mounts: [], network: false, write: true, ...rights },
    isolation: "bubblewrap",
    stateDir: workspace,
    signal: new AbortController().signal,
    ask: async (prompt) => (prompts.push(prompt), answers.shift()),
    addTools: (added, recipe) => (recipes.push(recipe), added.forEach((tool) => tools.set(tool.name, tool))),
    onEnd: (cleanUp) => cleanUps.push(cleanUp),
    ...more,
  });
  const use = (name, input = {}, more = {}) => runTool(tools.get(name)!, input, context(more));
  return {
    ...{ toolset, tools, workspace, context, recipes, prompts, answers, use },
    call: (name, input, more = {}) => use("call_tool", { name, input }, more),
    end: () => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())),
  };
}

/** How many processes have this word on their command line. */
export function processesWith(word: string): number {
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && commandOf(pid).includes(word)).length;
}
