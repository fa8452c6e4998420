// Replies here are scripted. `npm run bench -- harbor` tries the adapter and the trajectory on Harbor itself.
import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { checkAgentTasks } from "../../lib/agent-eval/check.js";
import { evaluateAgent } from "../../lib/agent-eval/evaluate.js";
import { layoutOf } from "../../lib/agent-eval/harbor/dockerfile.js";
import { loadTasks } from "../../lib/agent-eval/tasks.js";
import { call, folderWith } from "../support/agents.js";
import { scratch } from "../support/scratch.js";
import { planned } from "./support.js";

const { EVOSAGE_ENGINE: engine, EVOSAGE_IMAGE: image } = process.env;
const COPIES = "WORKDIR /app\n# A comment.\nCOPY in.txt \\\n  data/\nENV UNIT=kg\n";
const SOLVE = 'echo "$(cat data/in.txt) $UNIT" >/app/out.txt';

const taskWith = (files: Record<string, string> = {}) =>
  folderWith({
    "instruction.md": "<!-- a canary GUID -->\n\nWrite the weight to /app/out.txt.\n",
    "task.toml": '[metadata]\ncategory = "files"\n[verifier.env]\nWANTED = "${WANTED:-7 kg}"\n',
    "environment/Dockerfile": `FROM ubuntu:24.04\n${COPIES}`,
    "environment/in.txt": "7",
    "tests/test.sh": '#!/bin/bash\n[ "$(cat /app/out.txt)" = "$WANTED" ]\necho $((!$?)) >/logs/verifier/reward.txt\n',
    "solution/solve.sh": SOLVE,
    ...files,
  });

async function attempt(folder: string, input: object, options = {}) {
  const model = planned(() => [call("bash", input), "Done."]);
  const { attempts } = await evaluateAgent({ model, dir: scratch(), tasks: folder, variants: ["full"], ...options });
  return { ...attempts[0], said: model.asked.at(-1)!.messages.map(({ text }) => text) };
}

function runsTasks(dockerfile: string, options: { engine?: string }): void {
  const files = { "environment/Dockerfile": dockerfile };

  it("gives the instruction without its canary, and judges by the reward", async () => {
    const { passed, kind, said } = await attempt(
      taskWith(files),
      { command: `ls /tests /solution; ${SOLVE}` },
      options,
    );
    assert.deepEqual([passed, kind, said[0]], [true, "files", "Write the weight to /app/out.txt."]);
    assert.equal(said[2].match(/No such file/g)?.length, 2);
  });

  it("does not count a reward that the agent left", async () => {
    const command = `mkdir -p /logs/verifier; echo '{"reward": 1}' >/logs/verifier/reward.json`;
    const { passed, reason } = await attempt(taskWith(files), { command }, options);
    assert.deepEqual([passed, reason], [false, "The reward is 0."]);
  });

  it("checks soundness", async () => {
    assert.equal((await checkAgentTasks(taskWith(files), options))[0].reason, "");
  });
}

describe("Harbor's tasks", () => {
  describe("in the sandbox", () => runsTasks(`FROM ubuntu:24.04\n${COPIES}`, {}));

  // As for the sandbox's own tests, both the engine and an image with bash have to be named.
  if (engine && image)
    describe(`on ${engine}`, () => runsTasks(`FROM ${image}\nRUN mkdir /app\n${COPIES}`, { engine }));

  it("judges what is there when the agent's time is up", async () => {
    const folder = taskWith({ "task.toml": '[agent]\ntimeout_sec = 0.5\n[verifier.env]\nWANTED = "7 kg"' });
    const { status, passed } = await attempt(folder, { command: "sleep 100" });
    assert.deepEqual([status, passed], ["cancelled", false]);
  });

  it("passes only if every reward is whole", async () => {
    const reasonFor = async (script: string) =>
      (await checkAgentTasks(taskWith({ "tests/test.sh": `cd /logs/verifier; ${script}` })))[0].reason;
    assert.match(await reasonFor(`echo '{"a": 1, "b": 0.5}' >reward.json`), /The reward is {"a":1,"b":0.5}/);
    assert.match(await reasonFor("touch reward.txt"), /wrote no reward/);
    assert.match(await reasonFor("echo 1.0 >reward.txt"), /untouched workspace passes/);
  });

  it("refuses, before anything is spent, what would be scored otherwise than by Harbor", async () => {
    const model = planned(() => []);
    for (const [files, message] of [
      [{ "environment/Dockerfile": "FROM ubuntu\nRUN apt-get update" }, /needs an image, since .*RUN apt-get/],
      [{ "task.toml": '[environment]\ndocker_image = "a/b"' }, /needs an image, since it names a\/b/],
      [{ "task.toml": '[[steps]]\nname = "a"' }, /several steps/],
      [{ "task.toml": '[verifier.env]\nA = "${HOME}"' }, /asks for your variable HOME/],
      [{ "environment/docker-compose.yaml": "" }, /several containers/],
      [{ "task.toml": "[agent" }, /task.toml is not TOML/],
      [{ "environment/Dockerfile": "FROM ubuntu\nCOPY ../tests /app" }, /has no ..\/tests to copy/],
    ] as const) {
      await assert.rejects(evaluateAgent({ model, dir: scratch(), tasks: taskWith(files) }), message);
    }
    assert.throws(() => loadTasks(scratch()), /task.toml of a Harbor task/);
    assert.equal(model.asked.length, 0);
  });

  it("reads a Dockerfile alike in any case, spacing and line ends", () => {
    const lines = ["FROM python:3.12-slim", "WORKDIR /app", "WORKDIR src", "ENV A=b=c", "COPY a ."];
    const style = fc.record({ lower: fc.boolean(), gap: fc.constantFrom(" ", "\t", " \\\n ", " \\\r\n# x\r\n") });
    const end = fc.constantFrom("\n", "\r\n", " \n\n", "\n # RUN x\n");
    const property = fc.property(style, end, ({ lower, gap }, end) => {
      const text = lines.map((line) => line.replace(/^\w+/, (w) => (lower ? w.toLowerCase() : w)).replace(" ", gap));
      const context = folderWith({ a: "", Dockerfile: `\ufeff${text.join(end)}` });
      const copies = [{ from: join(context, "a"), to: "/app/src/" }];
      assert.deepEqual(layoutOf(context), { workdir: "/app/src", env: { A: "b=c" }, copies });
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
