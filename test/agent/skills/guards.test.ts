// Each guard is tried on files and a loopback server of the test's own. The same tool then gets the right, and succeeds.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { openSkills } from "../../../lib/agent/skills/open.js";
import { setVariables } from "../../support/model-server.js";
import { equip, folder } from "../toolkits/support.js";

/** Each takes "verb target", and answers with what it got, or "no". */
const PROBES = {
  typescript: `import fs from "node:fs";
    export async function run(order: string) {
      const [verb, target] = order.split(" ");
      try {
        if (verb === "read") return fs.readFileSync(target, "utf8");
        if (verb === "write") return fs.writeFileSync(target, "x"), "wrote";
        if (verb === "connect") return await (await fetch("http://127.0.0.1:" + target)).text();
        return process.env[target] ?? "no";
      } catch { return "no"; }
    }`,
  python: `import os, socket
def run(order):
    verb, target = order.split(" ")
    try:
        if verb == "read": return open(target).read()
        if verb == "write": return open(target, "w").write("x") and "wrote"
        if verb == "connect": return socket.create_connection(("127.0.0.1", int(target))).recv(99).decode()[-5:]
        return os.environ.get(target, "no")
    except OSError: return "no"`,
  shell: `read verb target < <(tr -d '"')
    probe() { case $verb in
      read) cat "$target";; write) echo x > "$target" && echo wrote;;
      connect) tail -c 5 < /dev/tcp/127.0.0.1/$target;; *) printenv "$target";;
    esac; }
    echo "\\"$(probe || echo no)\\""`,
};

describe("the guards around a tool", () => {
  let server, port, restore;
  let connections = 0;
  before(async () => {
    const answer = "HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhello";
    server = createServer(
      (socket) => (
        connections++,
        socket
          .on("error", () => {})
          .end(answer)
          .resume()
      ),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    port = server.address().port;
    restore = setVariables({ EVOSAGE_TEST_SECRET: "swordfish" });
  });
  after(() => (server.close(), restore()));

  for (const [language, code] of Object.entries(PROBES)) {
    it(`keep ${language} within its own profile, though its caller has more`, async () => {
      const outside = folder();
      writeFileSync(join(outside, "secret"), "swordfish");
      const kit = equip({ rights: { network: true, mounts: [{ path: outside, write: true }] } });
      symlinkSync(outside, join(kit.workspace, "door"));
      const examples = [{ input: "env UNSET", output: "no" }];
      const create = (name, profile) =>
        kit.use("create_tool", { name, description: "Probes.", language, code, examples, profile });
      await create("narrow", { workspace: "write" });
      await create("wide", { workspace: "write", network: true, mounts: [{ path: outside, write: true }] });
      const ways = [outside, `../${basename(outside)}`, "door"];
      const orders = [...ways.flatMap((way) => [`read ${way}/secret`, `write ${way}/new`]), `connect ${port}`];
      const answers = async (name) =>
        (await Promise.all(orders.map((order) => kit.call(name, order)))).map((text) => JSON.parse(text));

      connections = 0;
      assert.deepEqual(
        await answers("narrow"),
        orders.map(() => "no"),
      );
      assert.deepEqual([readdirSync(outside), connections], [["secret"], 0]);
      assert.deepEqual(await answers("wide"), [...ways.flatMap(() => ["swordfish", "wrote"]), "hello"]);
      assert.deepEqual([readdirSync(outside).sort(), connections], [["new", "secret"], 1]);

      assert.equal(await kit.call("wide", "env EVOSAGE_TEST_SECRET"), '"no"');
      assert.match(await kit.call("wide", "env SKILL_DIR"), /skill"$/, "the probe does see variables");
      await kit.toolset.close();
    });
  }

  it("never give a tool more than its caller has, whatever its folder says", async () => {
    const outside = folder();
    const skills = await openSkills(folder(), { network: true, mounts: [{ path: outside, write: true }] });
    const profiles = {
      "the network": { network: true },
      "the right to change the workspace": { workspace: "write" },
      "the right to read": { mounts: [{ path: outside }] },
    };
    const kit = equip({ skills, rights: { write: false } });
    const everything = { rights: { write: true, network: true, mounts: [{ path: outside }] } };
    for (const [need, profile] of Object.entries<any>(profiles)) {
      const draft = {
        name: need.replaceAll(" ", "-"),
        description: "One.",
        language: "shell",
        code: "echo 1",
        profile,
      } as const;
      await skills.add({ ...draft, examples: [{ input: {}, output: 1 }] });
      await assert.rejects(kit.call(draft.name, {}), new RegExp(`needs ${need}.*which its caller does not have`));
      assert.equal(await kit.call(draft.name, {}, everything), "1");
    }
    const greedy = {
      name: "greedy",
      description: "One.",
      code: "export const run = () => 1;",
      examples: [{ input: {}, output: 1 }],
    };
    symlinkSync(outside, join(kit.workspace, "door"));
    for (const profile of [
      { network: true },
      { mounts: [{ path: outside }] },
      { mounts: [{ path: join(kit.workspace, "door") }] },
    ]) {
      await assert.rejects(kit.use("create_tool", { ...greedy, profile }), /which its caller does not have/);
    }
    await kit.toolset.close();
    skills.close();
  });

  it("let no example change a mount, and no state hold a link", async () => {
    const outside = folder();
    const skills = await openSkills(folder(), { mounts: [{ path: outside, write: true }] });
    const base = { description: "One.", language: "shell", examples: [{ input: {}, output: 1 }] } as const;
    await skills.add({
      ...base,
      name: "mark",
      code: `touch ${outside}/mark; echo 1`,
      profile: { mounts: [{ path: outside, write: true }] },
    });
    assert.deepEqual(readdirSync(outside), []);
    await skills.call("mark");
    const linking = {
      ...base,
      name: "link",
      code: `ln -s ${outside}/mark $STATE_DIR/x; echo 1`,
      profile: { state: true },
    };
    await assert.rejects(skills.add(linking), /x is a link/);
    rmSync(join(outside, "mark"));
    skills.close();
  });

  it("hold for the shell tool, by the agent's rights", async () => {
    const outside = folder();
    writeFileSync(join(outside, "secret"), "swordfish");
    const kit = equip();
    const command = `ln -sfn ${outside} door; cat door/secret ../${basename(outside)}/secret; touch door/new; cat < /dev/tcp/127.0.0.1/${port}`;
    assert.doesNotMatch(await kit.use("shell", { command }), /swordfish|hello/);
    assert.deepEqual(readdirSync(outside), ["secret"]);
    const rights = { write: true, network: true, mounts: [{ path: outside, write: true }] };
    assert.match(await kit.use("shell", { command }, { rights }), /swordfishswordfish[^]*hello/);
    assert.deepEqual(readdirSync(outside).sort(), ["new", "secret"]);
    const variables = await kit.use("shell", { command: "env" });
    assert.ok(variables.includes("HOME=/tmp") && !variables.includes("swordfish"));
    await kit.toolset.close();
  });
});
