import { BudgetExhausted } from "../../models/budget/budget.js";
import { ask } from "../../models/budget/meter.js";
import { ModelError, type ModelReply, type ModelRequest } from "../../models/model.js";
import { costOf, NOTHING } from "../../models/budget/spend.js";
import { Halt } from "./ending.js";
import type { Cost } from "../history/events.js";
import type { AgentState } from "../history/state.js";
import { messageOf } from "../../base/text.js";
import type { Runtime } from "./runtime.js";

type Parts = Pick<Runtime, "log" | "permissions" | "scheduler" | "budget" | "settings">;

/** Asks an agent's model, within the tree's budget. `retells` is a conversation that the request quotes. */
export async function askModel(
  tree: Parts,
  agent: AgentState,
  request: ModelRequest,
  label: string,
  signal: AbortSignal,
  retells?: ModelRequest,
): Promise<{ model: string; reply: ModelReply; cost: Cost }> {
  const model = tree.permissions.modelOf(agent);
  const reply = await ask(model, request, {
    ...{ budget: tree.budget, signal, label, retells },
    onFailure(error, _attempt, waitSeconds) {
      if (waitSeconds !== null) void tree.log.record(agent, { kind: "retry", text: error.message });
    },
  }).catch((error: unknown) => {
    if (tree.settings.pauseOnOutage && !signal.aborted && isOutage(error))
      tree.scheduler.halt(new Halt("failed", messageOf(error)));
    throw error;
  });
  const { usd, tokens } = reply.usage ? costOf(model, reply.usage) : NOTHING;
  return { model: model.name, reply, cost: { usd, tokens } };
}

/** A request that is too long is the agent's own doing. */
function isOutage(error: unknown): boolean {
  return !(error instanceof BudgetExhausted || (error instanceof ModelError && error.kind === "too-long"));
}
