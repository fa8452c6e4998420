// A tree of agents in ATIF, the Agent Trajectory Interchange Format that Harbor reads.
import { readFileSync } from "node:fs";
import { packagePath } from "../base/package.js";
import { paragraphs } from "../base/text.js";
import type { AgentEvent } from "./history/events.js";
import type { AgentState } from "./history/state.js";
import { requestFor } from "./runtime/prompt.js";
import type { Runtime } from "./runtime/runtime.js";

interface Result {
  readonly source_call_id: string;
  /** As the model was shown it. */
  readonly content: string;
  readonly subagent_trajectory_ref?: { readonly trajectory_id: string }[];
  readonly extra?: { readonly is_error: true };
}

interface Step {
  readonly step_id: number;
  readonly timestamp?: string;
  readonly source: "system" | "user" | "agent";
  readonly message: string;
  readonly model_name?: string;
  readonly tool_calls?: { readonly tool_call_id: string; readonly function_name: string; readonly arguments: object }[];
  readonly observation?: { readonly results: Result[] };
  readonly metrics?: Partial<Record<"prompt_tokens" | "completion_tokens" | "cached_tokens" | "cost_usd", number>>;
  readonly extra?: Readonly<Record<string, unknown>>;
}

/** An ATIF 1.8 document. Dollars are left out if a model's price is unknown. */
export interface Trajectory {
  readonly schema_version: "ATIF-v1.8";
  readonly session_id: string;
  /** The agent's id. */
  readonly trajectory_id: string;
  readonly agent: { name: string; version: string; model_name: string; tool_definitions: object[] };
  readonly steps: Step[];
  /** Of this agent and all below it. `extra.total_tokens` also counts summaries and what tools asked of a model. */
  readonly final_metrics: {
    readonly total_prompt_tokens: number;
    readonly total_completion_tokens: number;
    readonly total_cached_tokens: number;
    readonly total_cost_usd?: number;
    readonly total_steps: number;
    readonly extra: { readonly total_tokens: number };
  };
  readonly subagent_trajectories?: Trajectory[];
}

export function trajectoryOf(tree: Runtime): Trajectory {
  const { state, permissions } = tree;
  const { version } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const isPriced = [...state.agents.values()].every((agent) => permissions.modelOf(agent).price);
  const describe = (agent: AgentState): Trajectory => {
    const { system, messages, tools = [] } = requestFor(tree, { ...agent, messages: [] });
    // A sub-agent is told its role in its first message.
    const prompt = paragraphs(system, messages[0]?.text);
    const [family, children] = [state.family(agent), state.childrenOf(agent)];
    const steps = stepsOf(agent, prompt, state.events, { children: children.map(({ id }) => id), isPriced });
    const usages = state.events.flatMap((event) =>
      event.kind === "reply" && family.some(({ id }) => id === event.agent) ? (event.reply.usage ?? []) : [],
    );
    return {
      schema_version: "ATIF-v1.8",
      session_id: tree.log.journal.runOf(state.main.id),
      trajectory_id: agent.id,
      agent: {
        ...{ name: "evosage", version, model_name: permissions.modelOf(agent).name },
        tool_definitions: tools.map((spec) => ({ type: "function", function: spec })),
      },
      steps,
      final_metrics: {
        total_prompt_tokens: sum(usages.map(({ input }) => input)),
        total_completion_tokens: sum(usages.map(({ output }) => output)),
        total_cached_tokens: sum(usages.map(({ cacheRead = 0 }) => cacheRead)),
        total_cost_usd: isPriced ? sum(family.map(({ spent }) => spent.usd)) : undefined,
        total_steps: steps.length,
        extra: { total_tokens: sum(family.map(({ spent }) => spent.tokens)) },
      },
      subagent_trajectories: children.length > 0 ? children.map(describe) : undefined,
    };
  };
  return JSON.parse(JSON.stringify(describe(state.main)));
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

function stepsOf(
  agent: AgentState,
  system: string,
  events: readonly AgentEvent[],
  { children, isPriced }: { children: readonly string[]; isPriced: boolean },
): Step[] {
  const steps: Omit<Step, "step_id">[] = [{ source: "system", message: system }];
  const resultsOfCall = new Map<string, Result[]>();
  const delegated = events.flatMap((event) => (event.kind === "task" && children.includes(event.agent) ? [event] : []));
  let turn = 0;
  for (const event of events.filter((one) => one.agent === agent.id)) {
    const timestamp = new Date(event.at).toISOString();
    if (event.kind === "task" || event.kind === "message") {
      steps.push({ timestamp, source: "user", message: event.text, extra: { from: event.from } });
    } else if (event.kind === "summary" || event.kind === "switch") {
      steps.push({ timestamp, source: "system", message: event.text, extra: { kind: event.kind } });
    } else if (event.kind === "reply") {
      const { message, usage, outcome } = event.reply;
      const results: Result[] = [];
      turn++;
      // Providers repeat their own ids, so calls go by the tree's.
      const calls = (message.toolCalls ?? []).map(({ name, input }, index) => ({
        tool_call_id: `${agent.id}.${turn}.${index + 1}`,
        function_name: name,
        arguments: input && typeof input === "object" && !Array.isArray(input) ? input : { input },
      }));
      for (const { tool_call_id } of calls) resultsOfCall.set(tool_call_id, results);
      steps.push({
        ...{ timestamp, source: "agent", model_name: event.model, message: message.text, extra: { outcome } },
        ...(calls.length > 0 && { tool_calls: calls, observation: { results } }),
        metrics: {
          ...{ prompt_tokens: usage?.input, completion_tokens: usage?.output, cached_tokens: usage?.cacheRead },
          cost_usd: isPriced ? event.cost.usd : undefined,
        },
      });
    } else if (event.kind === "result") {
      const refs = delegated.filter(({ call }) => call === event.call).map((task) => ({ trajectory_id: task.agent }));
      resultsOfCall.get(event.call)!.push({
        ...{ source_call_id: event.call, content: event.shown ?? event.text },
        ...(refs.length > 0 && { subagent_trajectory_ref: refs }),
        ...(event.isError && { extra: { is_error: true } }),
      });
    }
  }
  return steps.map((step, index) => ({ step_id: index + 1, ...step }));
}
