// The tools by which agents make and use agents. Each can be run again after a kill without doing anything twice.
// An agent waits only for its own children, so no two can wait for each other.
import { z } from "zod";
import { Waiting } from "../runtime/calls.js";
import { end } from "../runtime/ending.js";
import type { AgentDefinition } from "../history/events.js";
import { definition } from "./definition.js";
import { checkWithin } from "../permissions/rights.js";
import { type AgentState, changesNote, isWorking } from "../history/state.js";
import { clip } from "../../base/text.js";
import { defineTool, type Tool, type ToolContext } from "../tools/tool.js";
import type { Runtime } from "../runtime/runtime.js";

type Parts = Pick<Runtime, "state" | "log" | "permissions" | "scheduler" | "budget" | "settings" | "toolset">;

export const callerOf = ({ state }: Parts, { agentId }: ToolContext): AgentState => state.agents.get(agentId)!;

export function modelNames({ permissions }: Parts): string[] {
  return permissions.grants.models.allowed.map(({ name }) => name);
}

/** Throws unless a parent may have all of these as new children. */
export function checkChildren(tree: Parts, parent: AgentState, children: readonly AgentDefinition[]): void {
  const { maxDepth, maxAgents } = tree.settings;
  if (children.length === 0) return;
  if (parent.depth >= maxDepth) throw new Error(`The depth limit of ${maxDepth} allows ${parent.id} no sub-agent.`);
  if (tree.state.agents.size + children.length > maxAgents) {
    throw new Error(`The tree may have ${maxAgents} agents, and has ${tree.state.agents.size}. Reuse one.`);
  }
  for (const child of children) {
    if (tree.state.agents.has(child.name)) throw new Error(`There is already an agent called ${child.name}.`);
    checkDefinition(tree, parent, child);
  }
}

export function checkDefinition(tree: Parts, parent: AgentState, child: AgentDefinition): void {
  if (child.model !== undefined && !modelNames(tree).includes(child.model)) {
    throw new Error(`The model ${child.model} is not allowed. Choose from: ${modelNames(tree).join(", ")}.`);
  }
  checkWithin(tree.permissions.rightsOf(parent), child);
}

/** Sends a message to each of these agents that has not had it from this call. */
export async function deliver(
  tree: Parts,
  { callId: call }: ToolContext,
  recipients: readonly AgentState[],
  message: { from: string; text: string; quiet?: boolean },
): Promise<string> {
  const sent = tree.state.events.filter((event) => event.kind === "message" && event.call === call);
  const left = recipients.filter(({ id }) => !sent.some(({ agent }) => agent === id));
  await Promise.all(left.map((agent) => tree.log.record(agent, { kind: "message", call, ...message })));
  return `Sent to ${recipients.map(({ id }) => id).join(", ") || "nobody"}.`;
}

const statusOf = ({ tasks }: AgentState): string =>
  tasks.length ? (tasks.at(-1)!.ending?.status ?? "working") : "idle";

export function createTool(tree: Parts): Tool {
  return defineTool({
    name: "create_agent",
    description: `Defines a sub-agent, with its own context and at most your rights, in your workspace. Give it work with call_agent. Models: ${modelNames(tree).join(", ")}.`,
    parameters: definition,
    repeatable: true,
    async run(child, context) {
      const parent = callerOf(tree, context);
      if (tree.state.agents.get(child.name)?.call !== context.callId) {
        checkChildren(tree, parent, [child]);
        await tree.log.record(child.name, {
          kind: "created",
          definition: child,
          parent: parent.id,
          call: context.callId,
        });
      }
      return `Created ${child.name}.`;
    },
  });
}

export function topologyTools(tree: Parts): Tool[] {
  const { state } = tree;
  const childOf = (context: ToolContext, name: string): AgentState => {
    const children = state.childrenOf(callerOf(tree, context));
    const child = children.find(({ id }) => id === name);
    if (child) return child;
    throw new Error(`You have no sub-agent ${name}. Yours: ${children.map(({ id }) => id).join(", ") || "none"}.`);
  };
  return [
    defineTool({
      name: "list_agents",
      description: "Lists your sub-agents, which you can call again, and what is left of the budget.",
      parameters: z.object({}),
      repeatable: true,
      run: (_, context) => ({
        agents: state.childrenOf(callerOf(tree, context)).map((child) => ({
          name: child.id,
          description: child.definition.description ?? clip(child.definition.instruction, 300),
          model: tree.permissions.modelOf(child).name,
          status: statusOf(child),
          tools: child.definition.tools ?? "all of yours",
        })),
        budget: tree.budget.limits,
        spent: tree.budget.spent,
      }),
    }),
    defineTool({
      name: "call_agent",
      description:
        "Gives a sub-agent a task and returns its answer and the files that it changed. A later call continues its conversation. With wait: false " +
        "it works beside you, and its answer comes as a message.",
      parameters: z.object({ name: z.string(), task: z.string().trim().min(1), wait: z.boolean().default(true) }),
      repeatable: true,
      async run({ name, task: text, wait }, context) {
        const child = childOf(context, name);
        const { callId: call, agentId: from } = context;
        if (child.tasks.at(-1)?.call !== call) {
          if (isWorking(child)) throw new Error(`${name} is still working. Use send_message or wait_agents.`);
          await tree.log.record(child, { kind: "task", text, from, call, notify: !wait });
        }
        if (!wait) return `${name} has started.`;
        const { ending, changed } = child.tasks.at(-1)!;
        if (!ending) throw new Waiting(() => !isWorking(child));
        if (ending.status === "done") return ending.text + changesNote(changed);
        throw new Error(`${name} ended without an answer (${ending.status}): ${ending.text}${changesNote(changed)}`);
      },
    }),
    defineTool({
      name: "wait_agents",
      description: "Waits until sub-agents have ended, or until someone sends you a message. Their answers follow.",
      parameters: z.object({
        names: z.array(z.string()).optional().describe("Default: all of yours."),
        until: z.enum(["all", "any"]).default("all"),
      }),
      repeatable: true,
      run({ names, until }, context) {
        const caller = callerOf(tree, context);
        const children =
          names?.map((name) => childOf(context, name)) ??
          state
            .childrenOf(caller)
            .filter((child) => isWorking(child) || caller.inbox.some(({ ended }) => ended === child.id));
        const isOver = (): boolean =>
          !children.some(isWorking) ||
          (until === "any" && !children.every(isWorking)) ||
          caller.inbox.some(({ quiet, ended }) => !quiet && !ended);
        if (!isOver()) throw new Waiting(isOver);
        return children.map((child) => `${child.id}: ${statusOf(child)}`).join("\n") || "No sub-agent is working.";
      },
    }),
    defineTool({
      name: "terminate_agent",
      description: "Cancels the task of a sub-agent, with all the agents and processes under it.",
      parameters: z.object({ name: z.string() }),
      repeatable: true,
      async run({ name }, context) {
        const child = childOf(context, name);
        await end(tree, child, "cancelled", `${context.agentId} terminated it.`);
        return `${name}: ${statusOf(child)}`;
      },
    }),
    defineTool({
      name: "send_message",
      description: "Sends a message to your parent, a sub-agent or a sibling, who reads it at its next turn.",
      parameters: z.object({
        to: z.string().describe("A name, or * for all of them that are working."),
        text: z.string(),
      }),
      repeatable: true,
      run({ to, text }, context) {
        const caller = callerOf(tree, context);
        // A read-only agent reports to its parent, and cannot get a sibling to make its changes.
        const isPeer = (other: AgentState): boolean =>
          other.parent === caller.parent && (context.rights.write || !tree.permissions.rightsOf(other).write);
        const near = [...state.agents.values()].filter(
          (other) => other !== caller && (other === caller.parent || other.parent === caller || isPeer(other)),
        );
        const recipients = near.filter((other) => (to === "*" ? isWorking(other) : other.id === to));
        if (to !== "*" && recipients.length === 0) {
          throw new Error(`You cannot reach ${to}, only: ${near.map(({ id }) => id).join(", ") || "nobody"}.`);
        }
        return deliver(tree, context, recipients, { from: caller.id, text });
      },
    }),
  ];
}

export function switchTool(tree: Parts): Tool {
  return defineTool({
    name: "switch_model",
    description: "Hands your own task, with its record, to another model: a stronger one, if you cannot get further.",
    parameters: z.object({ model: z.enum(modelNames(tree)), reason: z.string() }),
    repeatable: true,
    async run({ model, reason }, context) {
      const caller = callerOf(tree, context);
      if (tree.permissions.modelOf(caller).name !== model) {
        await tree.log.record(caller, {
          kind: "switch",
          model,
          text: `You are taking over from another model: ${reason}`,
        });
      }
      return `The model is ${model}.`;
    },
  });
}
