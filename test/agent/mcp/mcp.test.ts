import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createAgent } from "../../../lib/agent/create.js";
import { scriptedModel } from "../../../lib/agent/scripted.js";
import { eventually } from "../../support/eventually.js";
import { setVariables } from "../../support/model-server.js";
import { equip, folder, processesWith } from "../toolkits/support.js";

const reference = (path) =>
  createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-everything/dist/${path}`);
const everything = { command: "node", args: [reference("index.js"), "stdio"] };

async function listen(handle) {
  const http = createServer(handle);
  await once(http.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(http.address() as any).port}/mcp`,
    close: () => (http.close(), http.closeAllConnections()),
  };
}

/** A server with one tool, which reads a file. It prints a banner first, and ends if asked for "exit". */
const READER = `console.log("Welcome!");
require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const read = (path) => { if (path === "exit") process.exit(1); try { return require("fs").readFileSync(path, "utf8"); } catch { return "no"; } };
  const result = method === "initialize" ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "r", version: "1" } }
    : method === "tools/list" ? { tools: [{ name: "files.read", inputSchema: { type: "object" } }] }
    : method === "tools/call" && { content: [{ type: "text", text: read(params.arguments.path) }] };
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

describe("the MCP client", function () {
  this.timeout(180_000);
  let kit: ReturnType<typeof equip>;
  afterEach(() => kit?.toolset.close());

  it("attaches the reference server over stdio, without our variables, and ends it with the agent", async () => {
    const [mark, restore] = [randomUUID(), setVariables({ EVOSAGE_TEST_SECRET: "swordfish" })];
    kit = equip({ mcp: { ref: { ...everything, args: [...everything.args, mark], env: { GIVEN: "on purpose" } } } });
    assert.equal(processesWith(mark), 0);
    assert.match(await kit.use("attach_mcp", { server: "ref" }).finally(restore), /ref__echo/);
    assert.equal(await kit.use("ref__get-sum", { a: 2, b: 40 }), "The sum of 2 and 40 is 42.");
    await assert.rejects(kit.use("ref__get-sum", { a: "two" }), /expected number/);
    assert.match(await kit.use("ref__get-tiny-image"), /\[image\/png, not shown\]/);
    const variables = await kit.use("ref__get-env");
    assert.ok(variables.includes("on purpose") && !variables.includes("swordfish"));
    const slow = kit.use(
      "ref__trigger-long-running-operation",
      { duration: 600, steps: 1 },
      { signal: AbortSignal.timeout(100) },
    );
    await assert.rejects(slow, { name: "TimeoutError" });
    assert.equal(await kit.use("ref__echo", { message: "é" }), "Echo: é");
    assert.ok(processesWith(mark) > 0);
    await kit.end();
    await eventually(() => processesWith(mark) === 0, "the end of the server");
  });

  it("attaches the reference server over HTTP, with headers that it does not store", async () => {
    const { server, cleanup } = (await import(pathToFileURL(reference("server/index.js")).href)).createServer();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await server.connect(transport);
    const seen: string[] = [];
    const http = await listen((request, response) => {
      seen.push(`${request.method} ${request.headers.authorization}`);
      return transport.handleRequest(request, response);
    });
    try {
      kit = equip({
        mcp: {
          ref: { url: http.url, headers: { authorization: "token" }, tools: ["echo", "toggle-simulated-logging"] },
        },
      });
      assert.match(
        await kit.use("attach_mcp", { server: "ref" }),
        /^You now have: ref__echo, ref__toggle-simulated-logging\./,
      );
      assert.equal(await kit.use("ref__echo", { message: "hi" }), "Echo: hi");
      assert.deepEqual(
        [kit.tools.get("ref__echo")!.writes, kit.tools.get("ref__toggle-simulated-logging")!.writes],
        [false, true],
      );
      await kit.end();
      assert.deepEqual([...new Set(seen)].sort(), ["DELETE token", "GET token", "POST token"]);
      assert.doesNotMatch(JSON.stringify(kit.recipes), /authorization|127\.0\.0\.1/);
    } finally {
      cleanup(transport.sessionId);
      http.close();
    }
  });

  it("reaches only the servers that the user listed, and follows no redirect", async () => {
    let strays = 0;
    const other = await listen((_, response) => (strays++, response.end()));
    const listed = await listen((_, response) => response.writeHead(307, { location: other.url }).end());
    try {
      kit = equip({ mcp: { listed: { url: listed.url } } });
      await assert.rejects(kit.use("attach_mcp", { server: other.url }), /Wrong arguments/);
      await assert.rejects(kit.use("attach_mcp", { server: "listed" }), /listed failed: .*redirect/);
      assert.equal(strays, 0);
      await fetch(listed.url);
      assert.equal(strays, 1, "the redirect does lead there");
      const none = equip();
      assert.ok(!none.tools.has("attach_mcp"));
      await none.toolset.close();
    } finally {
      [other, listed].forEach(({ close }) => close());
    }
  });

  it("shows a server only its own mounts, says why one fails, and starts one again after it ends", async () => {
    const outside = folder();
    writeFileSync(join(outside, "secret"), "swordfish");
    const reader = { command: "node", args: ["-e", READER] };
    const broken = { command: "node", args: ["-e", "throw new Error('no licence')"] };
    kit = equip({
      mcp: {
        walled: reader,
        trusted: { ...reader, mounts: [{ path: outside }] },
        broken,
        absent: { command: "no-such-server" },
      },
    });
    const [walled, trusted] = await Promise.all(
      ["walled", "trusted"].map(async (server) => /\w+__\w+/.exec(await kit.use("attach_mcp", { server }))![0]),
    );
    const path = join(outside, "secret");
    assert.deepEqual([await kit.use(walled, { path }), await kit.use(trusted, { path })], ["no", "swordfish"]);
    await assert.rejects(kit.use(trusted, { path: "exit" }), /trusted failed: .*Connection closed/);
    assert.equal(await kit.use(trusted, { path }), "swordfish");
    await assert.rejects(kit.use("attach_mcp", { server: "broken" }), /broken failed[^]*no licence/);
    await assert.rejects(kit.use("attach_mcp", { server: "absent" }), /no-such-server is not on the PATH/);
  });

  it("keeps an agent's attached tools when it is reopened (scripted replies)", async () => {
    const main = [
      { calls: [{ name: "attach_mcp", input: { server: "ref" } }] },
      { calls: [{ name: "ref__get-sum", input: { a: 1, b: 2 } }] },
      { text: "3" },
    ];
    const options = {
      model: scriptedModel({ version: 1, agents: { main } }),
      dir: folder(),
      mcp: { ref: { ...everything, env: { KEY: "swordfish" } } },
    };
    await assert.rejects(
      createAgent({ ...options, mcp: { ref: {} as any } }),
      /mcp\.ref: give either a command or a url/,
    );
    const first = await createAgent(options);
    await first.start("Add.");
    await first.step();
    await first.close();
    const second = await createAgent(options);
    await second.run();
    assert.ok(second.context().messages.some(({ text }) => text === "The sum of 1 and 2 is 3."));
    await second.close();
    assert.ok(!readFileSync(join(options.dir, "memory.db")).includes("swordfish"));
  });
});
