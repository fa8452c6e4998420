// Replies here are scripted. `npm run bench -- harbor` gives such a trajectory to Harbor's own validator.
import assert from "node:assert/strict";
import { call, opener, script, together } from "../support/agents.js";

describe("agent.trajectory", () => {
  const open = opener();

  it("gives each reply with its calls and results, and links a call to the sub-agent that served it", async () => {
    const model = script({
      main: [
        together(call("call_agent", { name: "reader", task: "Read." }), call("view_file", { path: "x" })),
        "Done.",
      ],
      reader: ["Nothing there."],
    });
    const agent = await open({ model, agents: [{ name: "reader", instruction: "You read." }] });
    await agent.run("Go.");
    await agent.close();
    const { steps, subagent_trajectories: [child] = [], final_metrics: total } = agent.trajectory();
    assert.deepEqual(
      steps.map(({ step_id, source }) => `${step_id} ${source}`),
      ["1 system", "2 user", "3 agent", "4 agent"],
    );
    const results = steps[2].observation!.results.toSorted((a, b) => a.source_call_id.localeCompare(b.source_call_id));
    assert.deepEqual(
      results.map(({ source_call_id }) => source_call_id),
      steps[2].tool_calls!.map(({ tool_call_id }) => tool_call_id),
    );
    assert.deepEqual(results[0].subagent_trajectory_ref, [{ trajectory_id: child.trajectory_id }]);
    assert.deepEqual(results[1].extra, { is_error: true });
    assert.match(child.steps.map(({ message }) => message).join("\n"), /You read\.[^]*Read\.\nNothing there\.$/);
    assert.equal(total.total_prompt_tokens + total.total_completion_tokens, agent.spent.tokens);
  });

  it("has no dollars where the price is unknown", async () => {
    const agent = await open({ model: { ...script({ main: ["Done."] }), price: undefined }, budget: { calls: 1 } });
    await agent.run("Go.");
    assert.doesNotMatch(JSON.stringify(agent.trajectory()), /cost_usd/);
  });
});
