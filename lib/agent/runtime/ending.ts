import { changedBy, type Scope } from "../changes/review.js";
import type { Ending, Pause } from "../history/events.js";
import { type AgentState, hasNews, isWorking } from "../history/state.js";
import type { Runtime } from "./runtime.js";

type Parts = Pick<Runtime, "state" | "log" | "scheduler" | "toolset">;

/** Pauses the whole tree. */
export class Halt extends Error {
  constructor(
    readonly status: Pause,
    message: string,
  ) {
    super(message);
  }
}

/** The agents' changes from a time on, in milliseconds since 1970. */
export function changesSince({ toolset }: Pick<Runtime, "toolset">, since: number): Scope {
  const { changes: record, project } = toolset;
  const steps = record.steps.filter(({ agents, at }) => agents.length > 0 && at >= since);
  return { record, repository: project.repository, steps };
}

function filesOf(tree: Parts, agent: AgentState): string[] | undefined {
  const family = tree.state.family(agent).map(({ id }) => id);
  const paths = agent.parent ? changedBy(changesSince(tree, agent.tasks.at(-1)!.at), family) : [];
  return paths.length > 0 ? paths.slice(0, 1000) : undefined;
}

/**
 * Ends an agent's task and cancels everything below it. What their tools left running is gone before the ending is
 * recorded, so whoever sees the ending may read their files.
 */
export async function end(tree: Parts, agent: AgentState, status: Ending, text: string): Promise<void> {
  const stopped: AgentState[] = [];
  // From the top down, so that no parent gets to start another child.
  const stop = async (member: AgentState): Promise<void> => {
    tree.scheduler.ending.add(member);
    stopped.push(member);
    // An agent that ends in any other way is ending itself, from its own move.
    const work = member !== agent || status === "cancelled" ? tree.scheduler.busy.get(member) : undefined;
    work?.controller.abort(new Error(`${member.id} was cancelled.`));
    await work?.finished;
    await Promise.all(tree.state.childrenOf(member).map(stop));
  };
  try {
    await stop(agent);
    await tree.scheduler.cleanUp(stopped);
    // A message may have come in the meantime.
    if (status === "done" && hasNews(agent)) return;
    for (const member of stopped.toReversed()) {
      if (!isWorking(member)) continue;
      // Providers refuse a context in which a call has no result.
      const results = member.pending.map(({ id, startedAt }) => {
        const text = `Cancelled ${startedAt === undefined ? "before it ran" : "while it ran"}.`;
        return tree.log.record(member, { kind: "result", call: id, text, isError: true });
      });
      const ending = member === agent ? { status, text } : { status: "cancelled" as const, text: `${agent.id} ended.` };
      await Promise.all([
        ...results,
        tree.log.record(member, { kind: "ended", ...ending, changed: filesOf(tree, member) }),
      ]);
    }
  } finally {
    for (const member of stopped) tree.scheduler.ending.delete(member);
    tree.scheduler.wake();
  }
}
