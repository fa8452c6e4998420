import { join } from "node:path";
import { paragraphs } from "../../base/text.js";
import type { Model } from "../../models/model.js";
import type { AgentState, Call } from "../history/state.js";
import { defineTool, type Rights, type Tool } from "../tools/tool.js";
import { narrow } from "./rights.js";
import { masksIn } from "./secrets.js";

export interface Models {
  readonly main: Model;
  readonly fallback?: Model;
  /** Those that an agent may choose, the main one first. */
  readonly allowed: readonly Model[];
}

/** A call that an agent has asked for and that has not run. */
export interface PendingCall {
  readonly id: string;
  readonly agent: string;
  readonly name: string;
  readonly input: unknown;
}

/** What the user has given the main agent. */
interface Grants extends Omit<Rights, "tools"> {
  readonly dir: string;
  readonly workspace: string;
  readonly models: Models;
  readonly confirm: boolean | readonly string[] | ((call: PendingCall) => boolean);
}

/** The tool whose holder may run commands. */
export const SHELL = "shell";

const INTERRUPTED =
  "This call was interrupted. It may have done all, part or none of its work: check before you repeat it.";

export function describeCall({ id, agent, request: { name, input } }: Call): PendingCall {
  return { id, agent, name, input: structuredClone(input) };
}

/** What each agent of a tree may use, and whether a call of a tool may run. */
export class Permissions {
  /** The main agent's tools, before any is added. */
  readonly tools = new Map<string, Tool>();
  /** Those of them that a request only names. */
  readonly deferred = new Set<string>();
  /** The tools that calls have added, by agent. An agent is missing until they have been made again after a resume. */
  readonly added = new Map<AgentState, Map<string, Tool>>();

  constructor(readonly grants: Grants) {}

  /** Whether a call must wait for a person. */
  needsApproval(call: Call): boolean {
    const { confirm } = this.grants;
    if (call.decision || call.startedAt !== undefined) return false;
    if (typeof confirm === "boolean") return confirm;
    const asks = typeof confirm === "function" ? confirm : ({ name }: PendingCall) => confirm.includes(name);
    const described = describeCall(call);
    // An ensemble's test is a command like any other.
    const command = described.name === "run_ensemble" && (described.input as { command?: unknown })?.command;
    return Boolean(asks(described) || (command && asks({ ...described, name: SHELL, input: { command } })));
  }

  /** The tool that a call may run, or the refusal that its agent is told. The tool keeps to the agent's rights. */
  permit(agent: AgentState, { request: { name, input }, decision, startedAt }: Call): Tool | string {
    const tools = this.toolsOf(agent);
    const tool = tools.find((tool) => tool.name === name);
    if (decision?.approved === false) return paragraphs("The user refused this call.", decision.text);
    if (startedAt !== undefined && !tool?.repeatable) return INTERRUPTED;
    if (!tool && name !== "post_to_board" && this.rightsOf(agent).tools.includes(name)) {
      return `You are read-only, and ${name} makes changes.`;
    }
    if (!tool) return `You have no tool ${name}. Yours are: ${tools.map(({ name }) => name).join(", ")}.`;
    // Only the file tools can put a secret back for its mask. A command would write the mask over it.
    const [mask] = tool.repeatable || name === "replace_in_file" ? [] : masksIn(JSON.stringify(input) ?? "");
    return mask ? `${mask} stands for a secret, which only write_file and replace_in_file keep in place.` : tool;
  }

  add(agent: AgentState, tools: readonly Tool[]): void {
    const taken = tools.find((tool) => this.tools.has(defineTool(tool).name));
    if (taken) throw new Error(`There is a built-in tool called ${taken.name}. Choose another name.`);
    const named = tools.map((tool) => [tool.name, tool] as const);
    this.added.set(agent, new Map([...(this.added.get(agent) ?? []), ...named]));
  }

  /** The user's folders that any agent can reach. */
  folders(): string[] {
    return [this.grants.workspace, ...this.grants.mounts.map(({ path }) => path)];
  }

  modelOf(agent: AgentState): Model {
    const { main, fallback, allowed } = this.grants.models;
    const name = agent.model ?? agent.definition.model;
    const named = [...allowed, fallback].find((model) => model && model.name === name);
    return named ?? (agent.parent ? this.modelOf(agent.parent) : main);
  }

  workspaceOf(agent: AgentState): string {
    if (agent.ensemble) return this.copyFor(agent.id);
    return agent.parent ? this.workspaceOf(agent.parent) : this.grants.workspace;
  }

  copyFor(name: string): string {
    return join(this.grants.dir, "copies", name);
  }

  rightsOf(agent: AgentState): Rights {
    const { write, network, mounts } = this.grants;
    const given = agent.parent
      ? narrow(this.rightsOf(agent.parent), agent.definition, this.workspaceOf(agent))
      : { write, network, mounts, tools: [...this.tools.keys()] };
    return { ...given, tools: [...new Set([...given.tools, ...(this.added.get(agent)?.keys() ?? [])])] };
  }

  toolsOf(agent: AgentState): Tool[] {
    const find = (owner: AgentState | undefined, name: string): Tool =>
      owner ? (this.added.get(owner)?.get(name) ?? find(owner.parent, name)) : this.tools.get(name)!;
    const { tools, write } = this.rightsOf(agent);
    return tools
      .filter((name) => name !== "post_to_board" || agent.ensemble)
      .map((name) => find(agent, name))
      .filter((tool) => write || !tool.writes);
  }

  /** An agent's tools, by whether a request spells them out. It does for all if they were chosen by name. */
  offerTo(agent: AgentState): { shown: Tool[]; deferred: Tool[] } {
    const tools = this.toolsOf(agent);
    const isChosen = (one?: AgentState): boolean => Boolean(one && (one.definition.tools || isChosen(one.parent)));
    const deferred = isChosen(agent) ? [] : tools.filter(({ name }) => this.deferred.has(name));
    return { shown: tools.filter((tool) => !deferred.includes(tool)), deferred };
  }
}
