// A tree of agents as plain records, for people and for views.
import type { AgentStatus } from "./history/events.js";
import { type AgentState, isWorking } from "./history/state.js";
import type { Runtime } from "./runtime/runtime.js";

type Parts = Pick<Runtime, "state" | "permissions">;

const MAKING = ["create_tool", "repair_tool"];

export interface AgentRecord {
  readonly id: string;
  readonly parent?: string;
  readonly depth: number;
  /** The ensemble that it is a member of, and whether it won. */
  readonly ensemble?: string;
  readonly won?: boolean;
  readonly description?: string;
  readonly model: string;
  readonly status: AgentStatus;
  /** The answer to its last task, or why there is none. */
  readonly text: string;
  readonly workspace: string;
  readonly turns: number;
  readonly toolCalls: number;
  /** The tools that it has made or attached. */
  readonly toolsMade: readonly string[];
  /** By the usage that replies reported. Its children are not included. */
  readonly spent: { readonly usd: number; readonly tokens: number; readonly calls: number };
}

export interface CallRecord {
  readonly id: string;
  readonly agent: string;
  readonly name: string;
  readonly input: unknown;
  /** In full, however little the model was shown. Null until the call has ended. */
  readonly result: string | null;
  readonly isError: boolean;
}

export function statusOf(tree: Parts, agent: AgentState): AgentStatus {
  const { state } = tree;
  if (!isWorking(agent)) return agent.tasks.at(-1)?.ending!.status ?? "idle";
  const isHeld = ({ pending: [call] }: AgentState): boolean =>
    call !== undefined && tree.permissions.needsApproval(call);
  return state.pause?.status ?? (state.family(agent).some(isHeld) ? "needs-approval" : "working");
}

/** Each parent comes before its children. */
export function agentRecords(tree: Parts): AgentRecord[] {
  const { state } = tree;
  const calls = [...state.calls.values()];
  return state.family(state.main).map((agent) => {
    const { id, parent, depth, ensemble, call, definition, turns, added, spent, tasks } = agent;
    const verdict = ensemble && (state.calls.get(call!)!.kept.get("verdict") as { winner?: string } | undefined);
    const own = calls.filter((one) => one.agent === id);
    const made = own.flatMap(({ request: { name, input }, result }) =>
      MAKING.includes(name) && result && !result.isError ? [(input as { name: string }).name] : [],
    );
    return {
      ...{ id, parent: parent?.id, depth, ensemble, won: verdict ? verdict.winner === id : undefined },
      description: definition.description,
      model: tree.permissions.modelOf(agent).name,
      status: statusOf(tree, agent),
      text: (isWorking(agent) ? state.pause : tasks.at(-1)?.ending)?.text ?? "",
      workspace: tree.permissions.workspaceOf(agent),
      turns,
      toolCalls: own.length,
      toolsMade: [...new Set([...made, ...added.flatMap(({ names }) => names)])],
      spent: { ...spent },
    };
  });
}

export function callRecords({ state }: Parts): CallRecord[] {
  return [...state.calls.values()].map(({ id, agent, request: { name, input }, result }) => ({
    ...{ id, agent, name, input: structuredClone(input) },
    ...{ result: result?.text ?? null, isError: result?.isError ?? false },
  }));
}
