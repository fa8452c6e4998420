// Whole trees through the real SDKs, against a loopback server with scripted replies.
import assert from "node:assert/strict";
import { call, folderWith, opener, read, resultOf, statuses, together } from "../support/agents.js";
import { type ModelServer, type Received, type Reply, startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";

const sh = (command) => call("shell", { command });

/** The ids of the calls and of the results in a request, and how many turns came back with their signed reasoning. */
function partsOf({ body }: Received) {
  const items = (body.input ?? body.messages)
    .flatMap((item) => [item, ...[item.content].flat(), ...(item.tool_calls ?? [])])
    .filter(Boolean);
  return {
    calls: items
      .filter(({ type }) => /^(tool_use|function_call|function)$/.test(type))
      .map((item) => item.call_id ?? item.id),
    results: items.flatMap(
      (item) => item.tool_use_id ?? item.tool_call_id ?? (item.type === "function_call_output" ? item.call_id : []),
    ),
    signed: items.filter((item) => item.signature || item.encrypted_content || item.reasoning_content).length,
  };
}

const agentOf = ({ text }: Received) => /You are the agent "(.+?)"/.exec(text)?.[1];

for (const protocol of ["responses", "anthropic", "chat"]) {
  describe(`agents over ${protocol}`, () => {
    const open = opener();
    let server: ModelServer;
    const model = () => ({ name: "m", baseURL: server.url, protocol, price: { input: 1, output: 5 } });

    /** Serves each agent's turns in order, all with reasoning, and `other` to anything that is not an agent. */
    async function serve(agents: Record<string, any[]>, other = "") {
      server = await startModelServer((request, index) => {
        const turn = agentOf(request) ? agents[agentOf(request)!].shift() : other;
        const toolCalls = turn.calls?.map((one, i) => ({ ...one, id: `call_${index}_${i}` }));
        return turn.status ? turn : { thinking: "Hmm.", ...(toolCalls ? { toolCalls } : { text: turn }) };
      });
    }

    afterEach(async () => {
      await server.close();
      for (const { calls, results } of server.requests.map(partsOf)) assert.deepEqual(results, calls);
    });

    it("decomposes a task", async () => {
      const hire = (name, task) =>
        together(
          call("create_agent", { name, instruction: "Be exact.", tools: ["shell"] }),
          call("call_agent", { name, task }),
        );
      await serve({
        main: [hire("adder", "Add the numbers."), hire("writer", "Write 60 to sum."), "It is 60."],
        adder: [sh("awk '{ s += $1 } END { print \"total\", s }' numbers"), "60"],
        writer: [sh("echo 60 > sum"), "Written."],
      });
      const agent = await open({
        model: model(),
        workspace: folderWith({ numbers: "10\n20\n30\n" }),
        budget: { usd: 1 },
      });
      const { text, spent } = await agent.run("Sum it.");
      assert.deepEqual([text, read(agent.workspace, "sum")], ["It is 60.", "60\n"]);
      assert.deepEqual(server.requests.filter((one) => one.text.includes("total 60")).map(agentOf), ["adder"]);
      assert.deepEqual([spent.calls, spent.tokens, spent.usd.toFixed(6)], [7, 7 * 120, "0.001400"]);
      const { calls, signed } = partsOf(server.requests.at(-1)!);
      assert.deepEqual([calls.length, signed], [4, 2]);
    });

    it("runs an ensemble with a judge", async () => {
      const members = [{ plan: "One." }, { plan: "Two." }];
      const main = [call("run_ensemble", { name: "t", task: "Write two.", members, merge: "judge" }), "Done."];
      await serve({ main, "t-1": [sh("echo 1 > n"), "One."], "t-2": [sh("echo 2 > n"), "Two."] }, "WINNER: t-2");
      const agent = await open({ model: model() });
      await agent.run("Go.");
      assert.deepEqual(statuses(agent), { main: "done", "t-1": "done", "t-2": "done" });
      assert.deepEqual([read(agent.workspace, "n"), read(agent.agents()[1].workspace, "n")], ["2\n", "1\n"]);
    });

    it("compacts into a new conversation, with no thinking block of the old one", async () => {
      const main = [
        ...[1, 2, 3].map((n) => sh(`seq ${n}000 ${n}300`)),
        call("search_history", { find: "1150" }),
        "Done.",
      ];
      await serve({ main }, "I counted.");
      const agent = await open({ model: model(), maxContext: 4000 });
      await agent.run("Count in thousands.");
      const turns = server.requests.filter(agentOf);
      assert.deepEqual(
        turns.map((request) => partsOf(request).signed),
        [0, 1, 2, 0, 1],
      );
      assert.match(turns[3].text, /Count in thousands[^]*I counted[^]*You called shell[^]*3300/);
      assert.doesNotMatch(turns[3].text, /1150/);
      assert.match(resultOf(agent, "main.4.1"), /1149\n1150/);
    });

    it("goes on after a refusal, a dropped reply and a cancelled call", async () => {
      const broken = { name: "shell", input: '{"command": "l' };
      const replies = [
        { toolCalls: sh("true").calls, ending: "refused" },
        { toolCalls: [...sh("true").calls, broken] },
        { toolCalls: together(call("list_files"), sh("true")).calls },
        { text: "Done." },
      ];
      server = await startModelServer(replies.map((reply) => ({ thinking: "Hmm.", ...reply })) as Reply[]);
      const agent = await open({ model: model(), confirm: ["shell"] });
      assert.equal((await agent.run("One.")).status, "refused");
      assert.equal((await agent.run("Two.")).status, "needs-approval");
      await agent.cancel();
      assert.equal((await agent.run("Three.")).status, "done");
      const { calls, signed } = partsOf(server.requests.at(-1)!);
      assert.deepEqual([calls.length, signed], [2, 1]);
    });

    it("resumes after an interrupt, and sends no bound thinking block after other tools or instructions", async () => {
      await serve({ main: [call("list_files"), together(call("halt"), call("list_files")), sh("true"), "Done."] });
      const halt = { name: "halt", description: "", parameters: {}, run: () => void process.emit("SIGINT") };
      const options = { model: model(), dir: scratch(), tools: [halt] };
      const listeners = process.listeners("SIGINT");
      process.removeAllListeners("SIGINT");
      try {
        await assert.rejects((await open(options)).run("Go."), { name: "Interrupted" });
      } finally {
        for (const listener of listeners) process.on("SIGINT", listener);
      }
      const again = await open(options);
      await again.step();
      await again.step();
      assert.equal((await (await open({ ...options, tools: [] })).run()).status, "done");
      assert.deepEqual(
        server.requests.map((request) => partsOf(request).signed),
        [0, 1, 2, protocol === "anthropic" ? 0 : 3],
      );
      assert.match(server.requests.at(-1)!.text, /Go\.[^]*The folder is empty/);
    });

    it("compacts when the server finds the context too long", async () => {
      await serve(
        { main: [sh("seq 2000"), { status: 400, text: "prompt is too long: maximum context length" }, "Done."] },
        "Counted.",
      );
      assert.equal((await (await open({ model: model() })).run("Count.")).status, "done");
      const [before, after] = server.requests.filter(agentOf).slice(1);
      assert.ok(after.text.length < before.text.length - 4000);
    });
  });
}
