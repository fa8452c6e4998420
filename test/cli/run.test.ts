import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openRun } from "../../lib/evolution/evolve.js";
import { evosage, launch } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { scratch } from "../support/scratch.js";
import { newDir, programOf } from "../support/tasks.js";

const cfr = (dir, generations, ...more) => [
  "run",
  "cfr",
  "--dir",
  dir,
  "--generations",
  `${generations}`,
  "--seed",
  "2",
  "--batch",
  "5",
  ...more,
];

async function generationOf(dir) {
  const run = await openRun(dir).catch(() => undefined);
  const generation = run?.generation ?? -1;
  await run?.close();
  return generation;
}

describe("evosage run and export", function () {
  this.timeout(180_000);

  it("export the same run with 1 or 2 workers, and after SIGKILL and a resume", async () => {
    const [one, two] = [newDir(), newDir()];
    const result = await evosage(cfr(one, 8, "--workers", "1", "--json"));
    const { generation, candidates, best } = JSON.parse(result.stdout);
    assert.deepEqual([result.status, generation, candidates], [0, 8, 41]);

    for (const reached of [1, 4]) {
      const child = launch(cfr(two, 1000, "--workers", "2"));
      await eventually(async () => (await generationOf(two)) >= reached);
      child.kill("SIGKILL");
      await once(child, "exit");
    }
    assert.equal((await evosage(cfr(two, 8, "--workers", "2"))).status, 0);

    const [first, second] = await Promise.all(
      [one, two].map(async (dir) => (await evosage(["export", dir])).stdout.trim().split("\n")),
    );
    assert.deepEqual(second.slice(0, 41), first);
    assert.equal(best.score, Math.max(...first.map((line) => JSON.parse(line).score ?? -Infinity)));
  });

  it("tell a second writer who holds the run, and stop on Ctrl-C", async () => {
    const dir = newDir();
    const child = launch(cfr(dir, 100_000, "--workers", "1"));
    const exit = once(child, "exit");
    try {
      await eventually(async () => (await generationOf(dir)) >= 1);
      const second = await evosage(cfr(dir, 5));
      assert.equal(second.status, 1);
      assert.match(second.stderr, new RegExp(`being written by process ${child.pid} `));
    } finally {
      child.kill("SIGINT");
    }
    assert.deepEqual(await exit, [130, null]);
  });

  it("run a task module in TypeScript, and keep its prints out of the JSON", async () => {
    const path = join(scratch(), "my task.ts");
    const task = `name: "nine", goal: "", initial: ${JSON.stringify(programOf("x * 1.5"))}`;
    writeFileSync(
      path,
      `\uFEFFconsole.log("hello");\r\nconst target: number = 9;\r\nexport default { ${task}, evaluate: async (p) => -Math.abs(await p.call("f", 3) - target) };`,
    );
    const { stdout, stderr } = await evosage(["run", path, "--dir", newDir(), "--generations", "3", "--json"]);
    assert.ok(JSON.parse(stdout).best.score > -4.5);
    assert.match(stderr, /hello/);
  });

  it("answer a mistake with one message and no stack trace", async () => {
    const file = (name: string, text = "") => {
      const path = join(scratch(), name);
      writeFileSync(path, text);
      return path;
    };
    const mistakes = [
      [["run", "nonsense", "--dir", newDir(), "--generations", "1"], /neither a built-in task \(cfr/],
      [cfr(newDir(), "many"), /whole number/],
      [cfr(newDir(), 1, "--base-url", "http://127.0.0.1:9"), /needs --model/],
      [["export", scratch()], /There is no run in/],
      [cfr(join(file("notes"), "run"), 1), /Cannot use .*notes.run: part of that path is a file/],
      [["verify", "circles", scratch()], /is a folder, not a file/],
      [["run", file("config.yaml"), "--dir", newDir(), "--generations", "1"], /is a config. Give the task's folder/],
      [["run", file("task.mjs", 'throw "no data"'), "--dir", newDir(), "--generations", "1"], /task.mjs: no data/],
      [["replay", scratch(), "--option", "n=3"], /--option goes with --task/],
    ];
    for (const [args, message] of mistakes) {
      const { status, stdout, stderr } = await evosage(args);
      assert.deepEqual([status, stdout, stderr.trim().split("\n").length], [1, "", 1]);
      assert.match(stderr, message);
    }
  });
});
