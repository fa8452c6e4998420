// The agent loop. An agent's next move follows from its recorded state alone, so resuming is the same as going on.
import { BudgetExhausted } from "../../models/budget/budget.js";
import { ModelError } from "../../models/model.js";
import { withoutReasoning } from "../../models/reply-text.js";
import { askModel } from "./ask.js";
import { nextCall, runCall } from "./calls.js";
import { canShorten, compact, needsFreshStart } from "./compaction.js";
import { end, Halt } from "./ending.js";
import type { Ending } from "../history/events.js";
import { frameOf, requestFor } from "./prompt.js";
import { troubleOf } from "./recovery.js";
import { type AgentState, hasNews, isWorking } from "../history/state.js";
import { messageOf } from "../../base/text.js";
import type { Runtime } from "./runtime.js";

type Move = (signal: AbortSignal) => Promise<void>;

const NO_ROOM = "the task and the tools alone are too long for it: see builtInTools, or give it a larger context";

/**
 * Moves every agent on, side by side, until none can move. With `once`, only those whose turn it is now get a turn,
 * and one each. Nothing is in progress when it returns or throws.
 */
export async function drive(tree: Runtime, signal: AbortSignal, once: boolean): Promise<void> {
  const { state } = tree;
  const { busy } = tree.scheduler;
  const due = new Set([...state.agents.values()].filter((agent) => isWorking(agent) && agent.pending.length === 0));
  const mayAsk = (agent: AgentState): boolean => !once || due.delete(agent);
  const errors: unknown[] = [];
  const wake = (): void => tree.scheduler.wake();
  tree.scheduler.halt = (reason) => {
    errors.push(reason);
    for (const { controller } of busy.values()) controller.abort(reason);
  };

  const begin = (agent: AgentState, move: Move): void => {
    const controller = new AbortController();
    const finished = Promise.resolve()
      .then(() => move(controller.signal))
      .catch((error: unknown) => void (controller.signal.aborted || errors.push(error)))
      .finally(() => busy.delete(agent) && wake());
    busy.set(agent, { controller, finished });
  };

  signal.addEventListener("abort", wake);
  try {
    while (!signal.aborted && errors.length === 0) {
      for (const agent of state.agents.values()) {
        const move =
          isWorking(agent) && !busy.has(agent) && !tree.scheduler.ending.has(agent) && nextMove(tree, agent, mayAsk);
        if (move) begin(agent, move);
      }
      if (busy.size === 0 && tree.scheduler.ending.size === 0) return;
      await new Promise<void>((resolve) => (tree.scheduler.wake = resolve));
      // A model that answers at once must not keep timers and Ctrl-C from being heard.
      await new Promise(setImmediate);
    }
    throw signal.aborted ? signal.reason : errors[0];
  } finally {
    signal.removeEventListener("abort", wake);
    for (const { controller } of busy.values()) controller.abort(signal.reason ?? errors[0]);
    await Promise.all([...busy.values()].map(({ finished }) => finished));
  }
}

/** What a working agent does next, or false while it waits for a person, for other agents or for its turn. */
function nextMove(tree: Runtime, agent: AgentState, mayAsk: (agent: AgentState) => boolean): Move | false {
  const call = nextCall(tree, agent);
  if (agent.pending.length > 0) return call !== undefined && ((signal) => runCall(tree, agent, call, signal));

  const trouble = troubleOf(agent);
  if (trouble) return () => recover(tree, agent, trouble.status, trouble.text);

  const answer = agent.reply && !agent.reply.message.toolCalls?.length ? agent.reply.message.text : undefined;
  if (answer !== undefined && !hasNews(agent)) {
    // The answer of a child that is still at work will wake it.
    return (
      !tree.state.childrenOf(agent).some(isWorking) && (() => end(tree, agent, "done", withoutReasoning(answer).trim()))
    );
  }

  const { maxTurns } = tree.settings;
  if (agent.tasks.at(-1)!.turns >= maxTurns) {
    return () => giveUp(tree, agent, "turn-limit", `${agent.id} has had its ${maxTurns} turns (see maxTurns).`);
  }
  return mayAsk(agent) && ((signal) => takeTurn(tree, agent, signal));
}

async function takeTurn(tree: Runtime, agent: AgentState, signal: AbortSignal): Promise<void> {
  const ask = async (): Promise<void> => {
    await tree.log.record(agent, { kind: "turn", frame: frameOf(tree, agent) });
    const label = `${agent.id}.${agent.turns + 1}`;
    await tree.log.record(agent, {
      kind: "reply",
      ...(await askModel(tree, agent, requestFor(tree, agent), label, signal)),
    });
  };
  try {
    if (needsFreshStart(tree, agent)) await compact(tree, agent, signal);
    await ask().catch(async (error: unknown) => {
      if (!(error instanceof ModelError && error.kind === "too-long")) throw error;
      if (!canShorten(agent)) throw new Error(`${error.message} (${NO_ROOM})`, { cause: error });
      await compact(tree, agent, signal, { overflowed: true });
      await ask();
    });
  } catch (error) {
    if (signal.aborted || error instanceof BudgetExhausted) throw error;
    await recover(tree, agent, "failed", messageOf(error));
  }
}

/** Hands the task to the stronger model, if there is one that has not had it. A provider's refusal stands. */
async function recover(tree: Runtime, agent: AgentState, status: Ending, text: string): Promise<void> {
  const { fallback } = tree.permissions.grants.models;
  if (!fallback || tree.permissions.modelOf(agent) === fallback || status === "refused")
    return giveUp(tree, agent, status, text);
  const note = `You are taking over from another model, which could not go on: ${text}`;
  await tree.log.record(agent, { kind: "switch", model: fallback.name, text: note });
}

/** A child's parent decides what to do about its ending. What a person can put right only pauses the main agent. */
async function giveUp(tree: Runtime, agent: AgentState, status: Ending, text: string): Promise<void> {
  if (!agent.parent && (status === "failed" || status === "turn-limit")) throw new Halt(status, text);
  await end(tree, agent, status, text);
}
