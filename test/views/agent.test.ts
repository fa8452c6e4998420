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
      /2 agents · 5 model calls.*\nmain · done.*\n {2}kid · done · made made · 3 turns · 3 tool calls/,
    );
    assert.match(String(timeline(agent)), /main: create_agent, call_agent\nkid: make, made, send_message/);
    assert.match(String(transcript(agent, "kid")), /kid\.1\.1 · make[^]*kid\.2\.2 · send_message/);
    for (const { markup } of [...agentViews(agent), transcript(agent, "kid")]) {
      assert.ok(markup.includes("&lt;script&gt;") && !/<script|NaN/.test(markup));
    }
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
    const source: any = {
      agents: () => [{ id: "main" }],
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
