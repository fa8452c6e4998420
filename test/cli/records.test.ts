import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findRecord, records, verify } from "../../lib/index.js";
import { RECIPES } from "../../lib/tasks/gallery/records/recipes.js";
import { evosage, launch } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));

describe("evosage records", function () {
  this.timeout(300_000);

  it("lists a shipped construction for each recipe, which is exactly valid and the best of its trials", async () => {
    const rows = records();
    assert.deepEqual(
      rows.map(({ name }) => name),
      Object.keys(RECIPES),
    );
    for (const { problem, construction, ours, best, trials, seed } of rows) {
      const checked = verify(problem, construction);
      assert.deepEqual([checked.exact, checked.best], [true, best]);
      assert.equal(trials.find((trial) => trial.seed === seed)!.value, ours);
    }
    const { u, v, w, modulus } = rows.find(({ name }) => name === "matmul-5x5")!.construction as any;
    assert.ok(!modulus && [u, v, w].flat(2).every(Number.isInteger));
    const { stdout } = await evosage(["records"]);
    assert.match(stdout, /matmul-5x5 +lower +93 +93 +93 +matched +5 of 5 +[\d.]+ s/);
    assert.match(stdout, /ratio-16x2 +lower +12\.889266 +12\.88923 +12\.88923 +beaten/);
  });

  it("finds again what ships, from its seed, and writes a file that verifies", async () => {
    const { seed, ours, trials } = records().find(({ name }) => name === "ratio-14x3")!;
    const cwd = scratch();
    const { stdout, stderr } = await evosage(
      ["records", "Ratio-14X3", "--seed", `${seed}`, "--out", "a.json", "--json"],
      { cwd },
    );
    const { value, reached, work } = JSON.parse(stdout);
    assert.deepEqual([reached, work], [true, trials.find((trial) => trial.seed === seed)!.work]);
    assert.ok(Math.abs(value - ours) < 1e-6);
    assert.match(stderr, /attempt \d+: 4\.1657/);
    assert.deepEqual([readdirSync(cwd), verify("ratio", read(join(cwd, "a.json"))).value], [["a.json"], value]);
  });

  it("gives a seed the same result on any number of threads", async () => {
    const [one, three] = await Promise.all([1, 3].map((workers) => findRecord("matmul-3x3", { seed: 2, workers })));
    assert.deepEqual([one.value, one.work, one.construction], [23, three.work, three.construction]);
  });

  it("keeps its best and its place at an interrupt", async () => {
    const cwd = scratch();
    const interrupted = async () => {
      const child = launch(["records", "matmul-4x4x6", "--out", "a.json", "--workers", "1"], { cwd, stdio: "pipe" });
      const [line] = await once(child.stderr!, "data");
      child.kill("SIGINT");
      assert.deepEqual(await once(child, "exit"), [130, null]);
      return Number(/attempt (\d+)/.exec(line)![1]);
    };
    assert.equal(await interrupted(), 1);
    assert.ok(verify("matmul", read(join(cwd, "a.json"))).exact);
    assert.ok((await interrupted()) > 1);
  });

  it("has written its best when it is killed, but never over a better one of the same problem", async () => {
    const cwd = scratch();
    const afterKill = async (shipped: string) => {
      const { construction } = records().find(({ name }) => name === shipped)!;
      writeFileSync(join(cwd, "a.json"), JSON.stringify(construction));
      const child = launch(["records", "matmul-4x4x6", "--out", "a.json", "--workers", "1"], { cwd, stdio: "pipe" });
      await once(child.stderr!, "data");
      child.kill("SIGKILL");
      await once(child, "exit");
      return verify("matmul", read(join(cwd, "a.json"))).value!;
    };
    assert.ok((await afterKill("matmul-3x3")) > 75);
    assert.equal(await afterKill("matmul-4x4x6"), 75);
  });

  it("names a mistake before it searches", async () => {
    const cwd = scratch();
    for (const [words, cause] of [
      [["circles-27"], /no record 'circles-27'\. The records are matmul-3x3, /],
      [["--seed", "1"], /--seed needs the name of a record/],
      [["matmul-5x5", "--seconds", "0"], /a number above 0/],
      [["matmul-5x5", "--out", "."], /is a folder/],
    ] as const) {
      const { status, stderr } = await evosage(["records", ...words], { cwd });
      assert.equal(status, 1);
      assert.match(stderr, cause);
    }
    await assert.rejects(findRecord("circles-26", { second: 1 } as never), /findRecord: unknown option second/);
  });
});
