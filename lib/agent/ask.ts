import { unlessAborted } from "../base/interrupt.js";
import type { ModelReply, ModelRequest } from "../models/model.js";
import { withRetries } from "../models/retry.js";
import { costOf, NOTHING } from "../models/spend.js";
import type { Cost } from "./events.js";
import type { AgentState } from "./state.js";
import type { Tree } from "./tree.js";

/** The one way to an agent's model: within the tree's budget, and again after a failure that can pass. */
export async function askModel(
  tree: Tree,
  agent: AgentState,
  request: ModelRequest,
  label: string,
  signal: AbortSignal,
): Promise<{ model: string; reply: ModelReply; cost: Cost }> {
  const model = tree.modelOf(agent);
  const send = (capped: ModelRequest): Promise<ModelReply> =>
    unlessAborted(Promise.resolve(model.complete(capped, { signal, label })), signal);
  const reply = await withRetries(() => tree.equipment.budget.call(model, request, send, signal), {
    signal,
    onFailure(error, _attempt, waitSeconds) {
      if (waitSeconds !== null) void tree.record(agent, { kind: "retry", text: error.message });
    },
  });
  if (typeof reply?.message?.text !== "string") throw new Error(`${model.name} gave a reply with no message.text.`);
  const { usd, tokens } = reply.usage ? costOf(model, reply.usage) : NOTHING;
  return { model: model.name, reply, cost: { usd, tokens } };
}
