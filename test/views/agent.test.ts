import assert from "node:assert/strict";
import { timeline } from "../../lib/views/agent/timeline.js";
import { agentViews, transcript } from "../../lib/views/agent/transcript.js";
import { agents } from "../../lib/views/agent/tree.js";
import { call, opener, script, together } from "../support/agents.js";

describe("views of agents", () => {
  const open = opener();
  const HOSTILE = "<script>alert(1)</script>";

  it("draw the tree with tools made and spend, and keep a model's text as text", async () => {
    const made = { name: "made", description: "", parameters: {}, run: () => HOSTILE };
    const tools = [{ ...made, name: "make", run: (_, { addTools }) => addTools([made], null) }];
    const create = call("create_agent", { name: "kid", instruction: "", description: HOSTILE });
    const model = script({
      main: [together(create, call("call_agent", { name: "kid", task: HOSTILE })), HOSTILE],
      kid: [call("make"), together(call("made"), call("send_message", { to: "main", text: HOSTILE })), HOSTILE],
    });
    const agent = await open({ model, tools });
    assert.match(String(timeline(agent)), /no agent has had a turn/);
    await agent.run("Go.");
    assert.match(
      String(agents(agent)),
      /2 agents · 5 model calls.*\nmain · done.*\n {2}kid · done · 3 model calls · 3 tool calls · made made/,
    );
    assert.match(
      String(timeline(agent)),
      /model ×2, create_agent ×1, call_agent ×1\nkid · .*\n +model ×3, make ×1, made ×1, send_message ×1/,
    );
    assert.match(String(transcript(agent, "kid")), /kid\.1\.1 · make[^]*kid\.2\.2 · send_message/);
    for (const { markup } of [...agentViews(agent), transcript(agent, "kid")]) {
      assert.ok(markup.includes("&lt;script&gt;") && !/<script|NaN/.test(markup));
    }
  });

  it("agree on the calls, and draw each by name, with a tool that asks the model and a spent budget", async () => {
    const ask = { name: "ask", description: "", parameters: {}, run: (_, { ask }) => ask("Well?") };
    const asking = call("ask", {}, ["Yes."]);
    const model = script({ main: [together(asking, call("unknown")), asking, "Never asked for."] });
    const agent = await open({ model, tools: [ask], budget: { calls: 4 } });
    await agent.run("Go.");
    await agent.run();
    assert.equal(model.asked.length, 4);
    for (const view of [agents(agent), timeline(agent), transcript(agent)]) {
      assert.deepEqual(
        new Set(String(view).match(/\d+ model calls · \d+ tool calls/g)),
        new Set(["4 model calls · 3 tool calls"]),
      );
      assert.ok(String(view).includes(`${agent.spent.tokens.toLocaleString("en-US")} tokens`));
    }
    const { markup } = timeline(agent);
    const bars = [...markup.matchAll(/<title>main: (\w+)</g)].map(([, name]) => name);
    assert.deepEqual(bars.sort(), ["ask", "ask", "model", "model", "model", "model", "unknown"]);
    assert.match(markup, />model ×4<[^]*>ask ×2<[^]*>unknown ×1</);
  });

  it("leave pauses out of the time", () => {
    const events = [
      ["turn", 0],
      ["reply", 2],
      ["turn", 5000],
      ["resumed", 9000],
      ["turn", 9000],
      ["reply", 9002],
    ];
    const spent = { calls: 2, tokens: 0, usd: 0 };
    const source: any = {
      agents: () => [{ id: "main", toolCalls: 0, spent }],
      spent,
      calls: () => [],
      events: () => events.map(([kind, at]) => ({ agent: "main", kind, at: Number(at) * 1000 })),
    };
    const ticks = [...timeline(source).markup.matchAll(/>([\d.,]+)<\/text>/g)].map(([, tick]) => Number(tick));
    assert.equal(Math.max(...ticks), 4);
  });

  it("say what they need", () => {
    assert.throws(() => agents(Promise.resolve() as any), /Is an await missing/);
  });
});
