import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { call, folderWith, read } from "../support/agents.js";
import { evosage } from "../support/cli.js";
import { bash, repositoryWith } from "../support/git.js";
import { startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const sh = (command) => call("shell", { command });

describe("evosage agent, with scripted replies,", () => {
  it("holds a conversation, and later prints its patch and transcript and undoes it", async () => {
    const main = [sh("echo $WORD | tee a"), { text: "One." }, sh("echo more > b"), { text: "Two." }];
    const script = join(folderWith({ s: JSON.stringify({ version: 1, agents: { main } }) }), "s");
    const workspace = repositoryWith({ a: "old\n" });
    const args = ["agent", "--workspace", workspace, "--dir", scratch()];
    const input = "First.\nSecond.\n/diff last\n/undo last\n/exit\nNever read.\n";
    const words = [MAIN, ...args, "--script", script, "--env", "WORD=new"];
    const talk = spawnSync(process.execPath, words, { input, encoding: "utf8" });
    assert.equal(talk.status, 0, talk.stderr);
    assert.match(talk.stdout, /^One\.\nTwo\.\ndiff --git a\/b b\/b\n[^]*\+more\n$/);
    assert.match(
      talk.stderr,
      /main\.1\.1 \| new\n[^]*Changed 2 files:\n {2}changed a\n {2}added b\nSpent: [^]*1 file\./,
    );

    const { stdout } = await evosage([...args, "--diff"]);
    assert.equal(bash(repositoryWith({ a: "old\n" }), "git apply; cat *", stdout), "new\n");
    const last = await evosage([...args, "--transcript", "--undo"]);
    assert.match(last.stdout, /^## user to main\n {4}First\.\n\n## main\.1\.1 shell .*\n {4}new\n[^]*Two\./);
    assert.deepEqual([last.status, read(workspace, "a"), bash(workspace, "git status -s")], [0, "old\n", ""]);
  });

  it("sends the model's settings", async () => {
    let sent;
    const server = await startModelServer(({ body }) => ((sent = body), "Hello."));
    const settings = ["--temperature", "0.25", "--max-tokens", "77", "--max-tokens-field", "max_tokens"];
    const { status, stderr } = await evosage([
      ...["agent", "Hi.", "--workspace", scratch(), "--dir", scratch(), "--model", "openai:m", "--protocol", "chat"],
      ...["--base-url", server.url, ...settings, "--effort", "low", "--extra-body", '{"top_p":0.5}'],
    ]).finally(() => server.close());
    assert.equal(status, 0, stderr);
    assert.deepEqual([sent.temperature, sent.max_tokens, sent.reasoning_effort, sent.top_p], [0.25, 77, "low", 0.5]);
  });
});
