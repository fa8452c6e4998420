// test/cli/agent.test.ts kills a real process once. Here the record is cut off at every event in turn.
import assert from "node:assert/strict";
import { openMemory } from "../../lib/memory/memory.js";
import { call, opener, read, script, statuses, together } from "../support/agents.js";
import { scratch } from "../support/scratch.js";

const write = (text) => call("write_file", { path: "answer", text });
const turns = {
  main: [
    together(
      call("effect"),
      call("create_agent", { name: "kid", instruction: "" }),
      call("call_agent", { name: "kid", task: "x", wait: false }),
      call("send_message", { to: "kid", text: "Hello." }),
      call("wait_agents"),
    ),
    "Done.",
  ],
  kid: [
    call("run_ensemble", { name: "t", task: "x", members: [{}, {}], merge: "judge" }, ["WINNER: t-2"]),
    "Kid done.",
  ],
  "t-1": [together(write("one"), call("effect")), "One."],
  "t-2": [together(write("two"), call("post_to_board", { text: "Two." })), "Two."],
};

describe("a tree whose record is cut off", function () {
  this.timeout(300_000);
  const open = opener();

  it("reaches the same end from every event, and does nothing twice", async () => {
    for (let cut = 1; ; cut++) {
      const memory = await openMemory({ path: ":memory:" });
      const append = memory.traces.append.bind(memory.traces);
      let left = cut;
      memory.traces.append = (...args) =>
        left-- > 0 ? append(...args) : Promise.reject(new Error("The disk is full."));
      const effects: string[] = [];
      const tools = [{ name: "effect", description: "", parameters: {}, run: (_, { callId }) => effects.push(callId) }];
      const options = { dir: scratch(), memory, tools, synthesis: false };
      const first = await open({ ...options, model: script(turns) });
      const ending = await first.run("Go.").then(({ status }) => status, String);
      if (ending === "done") return assert.ok(cut > 40);
      assert.match(ending, /disk is full/);

      left = Infinity;
      const model = script(turns);
      const agent = await open({ ...options, model });
      const recorded = agent
        .agents()
        .flatMap(({ id, turns }) => Array.from({ length: turns }, (_, i) => `${id}.${i + 1}`));
      assert.equal((await agent.run("Go.")).text, "Done.", `cut at ${cut}`);
      assert.deepEqual(statuses(agent), { main: "done", kid: "done", "t-1": "done", "t-2": "done" });
      assert.equal(read(agent.workspace, "answer"), "two");
      assert.deepEqual([effects, model.asked.filter((label) => recorded.includes(label))], [[...new Set(effects)], []]);
      const count = (kind) => agent.events().filter((event) => event.kind === kind).length;
      assert.deepEqual(["task", "message", "reply", "result", "kept"].map(count), [4, 2, 8, 10, 2]);
      await agent.close();
      await memory.close();
    }
  });
});
