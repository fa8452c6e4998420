import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { call, folderWith, processesWith, read, together } from "../support/agents.js";
import { evosage, launch } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";

const sh = (command) => call("shell", { command });
const scriptOf = (main) => join(folderWith({ s: JSON.stringify({ version: 1, agents: { main } }) }), "s");

describe("evosage agent", function () {
  this.timeout(180_000);

  it("resumes a whole tree after SIGKILL, repeating no finished call and no recorded reply", async () => {
    const sleeper = `sleep 1003.${process.pid}`;
    const ensemble = { name: "t", task: "x", members: [{}, {}], merge: "test", command: "grep -q two member" };
    const turns = {
      main: [
        together(
          sh("echo main >> log"),
          call("create_agent", { name: "kid", instruction: "" }),
          call("call_agent", { name: "kid", task: "x" }),
        ),
        "All done.",
      ],
      kid: [together(sh("echo kid >> log"), call("run_ensemble", ensemble)), "Kid done."],
      "t-1": [sh("echo one >> member"), "One."],
      "t-2": [
        together(sh("echo two >> member"), sh(`echo cut >> member; ${sleeper}`), sh("echo after >> member")),
        "Two.",
      ],
    };
    const asked: string[] = [];
    const server = await startModelServer(({ text, body }) => {
      const [id, turn] = [
        /the agent "(.+?)"/.exec(text)![1],
        body.messages.filter(({ role }) => role === "assistant").length,
      ];
      const reply = turns[id][turn];
      // This reply is on its way at the kill, so it alone is asked for twice.
      const hangs = id === "t-1" && turn === 1 && !asked.includes("t-1.2");
      asked.push(`${id}.${turn + 1}`);
      return hangs ? { text: "lost", fault: "hang" } : reply.calls ? { toolCalls: reply.calls } : reply;
    });
    const [workspace, dir] = [scratch(), scratch()];
    const args = [
      "agent",
      "Go.",
      "--workspace",
      workspace,
      "--dir",
      dir,
      "--model",
      "m",
      "--base-url",
      server.url,
      "--json",
    ];
    const victim = launch(args);
    try {
      const member = join(dir, "copies/t-2/member");
      await eventually(
        () => asked.includes("t-1.2") && existsSync(member) && read(member).includes("cut"),
        "the middle",
      );
      assert.match((await evosage(args)).stderr, /is open in process/);
      victim.kill("SIGKILL");
      await once(victim, "exit");
      await eventually(() => processesWith(sleeper).length === 0, "no process");

      const { status, stdout } = await evosage(args);
      const result = JSON.parse(stdout);
      assert.deepEqual([status, result.text, result.spent.calls, result.agents.length], [0, "All done.", 9, 4]);
      assert.deepEqual([read(workspace, "log"), read(workspace, "member")], ["main\nkid\n", "two\ncut\nafter\n"]);
      assert.equal(asked.sort().join(" "), "kid.1 kid.2 main.1 main.2 t-1.1 t-1.2 t-1.2 t-2.1 t-2.2");
      assert.equal(server.requests.filter(({ text }) => text.includes("This call was interrupted")).length, 1);
    } finally {
      victim.kill("SIGKILL");
      await server.close();
    }
  });

  it("stops at a call that needs approval, and goes on when it is given", async () => {
    const cwd = scratch();
    const args = [
      "--script",
      scriptOf([sh("touch made"), { text: "Made." }]),
      "--dir",
      scratch(),
      "--confirm",
      "shell",
    ];
    const first = await evosage(["agent", "Go.", ...args], { cwd });
    assert.deepEqual([first.status, first.stdout, existsSync(join(cwd, "made"))], [1, "", false]);
    assert.match(first.stderr, /touch made[^]*needs-approval.*main\.1\.1/);
    const second = await evosage(["agent", ...args, "--approve", "main.1.1"], { cwd });
    assert.deepEqual([second.status, second.stdout, existsSync(join(cwd, "made"))], [0, "Made.\n", true]);
  });

  it("ends with status 130 at Ctrl-C, and leaves no process", async () => {
    const sleeper = `sleep 1004.${process.pid}`;
    const child = launch(["agent", "Go.", "--script", scriptOf([sh(sleeper)]), "--dir", scratch()], { cwd: scratch() });
    await eventually(() => processesWith(sleeper).length, "a sleep");
    child.kill("SIGINT");
    assert.equal((await once(child, "exit"))[0], 130);
    await eventually(() => processesWith(sleeper).length === 0, "no process");
  });

  it("attaches a server from --mcp, with only the tools of --built-in-tools", async () => {
    const reference = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
    const servers = { mcpServers: { ref: { command: "node", args: [reference, "stdio"], tools: ["get-sum"] } } };
    const cwd = folderWith({ "mcp.json": `\uFEFF${JSON.stringify(servers)}\r\n`, "bad.json": '{ "key": swordfish }' });
    const server = await startModelServer([
      { toolCalls: call("attach_mcp", { server: "ref" }).calls },
      { toolCalls: call("ref__get-sum", { a: 2, b: 40 }).calls },
      "Added.",
    ]);
    const args = ["agent", "Go.", "--model", "m", "--base-url", server.url, "--dir", scratch()];
    const { stdout } = await evosage([...args, "--mcp", "mcp.json", "--built-in-tools", "attach_mcp"], { cwd }).finally(
      server.close,
    );
    const { text, body } = server.requests.at(-1)!;
    assert.equal(stdout, "Added.\n");
    assert.match(text, /40 is 42/);
    assert.equal(
      body.tools.map((tool) => tool.function.name).join(),
      "attach_mcp,read_result,search_history,ref__get-sum",
    );
    assert.equal((await evosage([...args, "--mcp", "bad.json"], { cwd })).stderr, "evosage: bad.json is not JSON.\n");
  });

  it("says in one line that it needs a model", async () => {
    const { status, stderr } = await evosage(["agent", "Go."], { cwd: scratch() });
    assert.equal(status, 1);
    assert.match(stderr, /^evosage: An agent needs a model[^\n]*\n$/);
  });
});
