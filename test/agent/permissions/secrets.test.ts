import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { masksIn } from "../../../lib/agent/permissions/secrets.js";
import { call, folderWith, opener, read, resultOf, script, together } from "../../support/agents.js";
import { scratch } from "../../support/scratch.js";
import { equip } from "../toolkits/support.js";

describe("an agent's secrets (scripted model)", () => {
  const open = opener();
  const config = "port: 80\napi_key: madeup-config-1\n";

  it("reach no request and nothing stored, by any tool", async () => {
    const workspace = folderWith({
      ".env": "DB_PASSWORD=madeup-env-2\n",
      "deep/config.yaml": config,
      ".git/config": '[remote "origin"]\n\turl = https://me:madeup-remote-3@example.com/a.git\n',
      "settings.py": 'API_KEY = "madeup-0123456789-4"\npassword = read_password_from(terminal)\n',
      "log.txt": `madeup-env-2 madeup-model-5 madeup-mcp-6\n${"x".repeat(1992)}madeup-config-1 and more\n`,
    });
    const fails = { name: "cat", description: "Fails aloud.", language: "shell", profile: { workspace: "read" } };
    const code = "if [ -f log.txt ]; then cat log.txt deep/config.yaml >&2; exit 1; fi; echo 1";
    const turn = together(
      call("view_file", { path: ".env" }),
      call("search_files", { pattern: "made[u]p" }),
      call("view_file", { path: "log.txt" }),
      call("shell", { command: "cat .env deep/* .git/config settings.py log.txt; cut -d' ' -f2 deep/*" }),
      call("create_tool", { ...fails, code, examples: [{ input: {}, output: 1 }] }),
      call("call_tool", { name: "cat" }),
      call("own", {}, ["Yes."]),
    );
    const own = {
      ...{ name: "own", description: "", parameters: z.object({}) },
      run: async (_, { ask }) => [await ask(read(workspace, ".env")), read(workspace, "log.txt")],
    };
    const model = { ...script({ main: [turn, "Done."] }), secret: () => "madeup-model-5" };
    const mcp = { server: { command: "node", env: { ACCOUNT: "madeup-mcp-6" } } };
    const agent = await open({ model, workspace, mcp, tools: [own] });
    await agent.run("Is madeup-env-2 in use?");
    await agent.close();

    assert.match(resultOf(agent, "main.1.1"), /\.env holds secrets/);
    assert.match(resultOf(agent, "main.1.2"), /^No line matches/);
    assert.match(
      resultOf(agent, "main.1.4"),
      /port: 80\napi_key: \[secret:\w+\]\n[^]*= read_password_from\(terminal\)/,
    );
    assert.match(resultOf(agent, "main.1.6"), /failed: [^]*api_key: \[secret:/);
    assert.doesNotMatch(JSON.stringify([model.requests, agent.events()]), /madeup/);
    const stored = readdirSync(agent.dir, { recursive: true, encoding: "utf8" }).filter((path) =>
      /\.db(-wal)?$/.test(path),
    );
    assert.ok(stored.includes("memory.db") && stored.includes("skills/.evosage/library.db"));
    for (const path of stored) assert.ok(!readFileSync(join(agent.dir, path)).includes("madeup"), path);
  });

  it("cannot be spelt out by a command, while a tracked fixture stays as it is", async () => {
    const workspace = folderWith({ "config.yaml": config, "fixture.json": '{"token": "fixture-123"}' });
    execSync("git init -q && git add fixture.json", { cwd: workspace });
    const model = script({ main: [call("shell", { command: "rev config.yaml fixture.json" }), "Done."] });
    const agent = await open({ model, workspace });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /^08 :trop\n\]\w{8}:terces\[ :yek_ipa\n\}"321-erutxif"/);
  });

  it("stay in place when their masks are written back, and go to no other file", async () => {
    const kit = equip({ workspace: folderWith({ "config.yaml": config, ".env": "A=1\n" }) });
    const [mask] = masksIn(await kit.use("view_file", { path: "config.yaml" }));
    await kit.use("write_file", { path: "config.yaml", text: `api_key: ${mask}\nport: 81\n` });
    await kit.use("replace_in_file", { path: "config.yaml", old: `${mask}\nport: 81`, new: `"${mask}"\nport: 82` });
    assert.equal(read(kit.workspace, "config.yaml"), 'api_key: "madeup-config-1"\nport: 82\n');
    await assert.rejects(kit.use("write_file", { path: "copy", text: mask }), /cannot be copied/);
    await assert.rejects(kit.use("write_file", { path: ".env", text: "" }), /holds secrets/);
    assert.deepEqual(readdirSync(kit.workspace), [".env", "config.yaml"]);
    await kit.toolset.close();
  });

  it("are not overwritten by a command that holds a mask", async () => {
    const workspace = folderWith({ "config.yaml": config });
    const model = script({ main: [call("shell", { command: "echo '[secret:0123abcd]' > config.yaml" }), "Done."] });
    const agent = await open({ model, workspace, dir: scratch() });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /stands for a secret/);
    assert.equal(read(workspace, "config.yaml"), config);
  });
});
