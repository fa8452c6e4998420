import assert from "node:assert/strict";
import { evolve } from "../../../lib/evolution/evolve.js";
import { Random } from "../../../lib/base/random.js";
import { kernel } from "../../../lib/tasks/kernel/kernel.js";
import { randomFactors, wrongRow } from "../../../lib/tasks/kernel/product.js";
import { needs } from "../../sandbox/needs.js";
import { scratch } from "../../support/scratch.js";

describe("the check of a matrix product", () => {
  it("accepts rounding in floats, and finds any one entry that is off by 0.01", () => {
    const [n, random] = [128, new Random(1)];
    const factors = randomFactors(n, random);
    const product = new Float32Array(n * n);
    for (let i = 0; i < n; i++)
      for (let k = 0; k < n; k++)
        for (let j = 0; j < n; j++) product[i * n + j] += factors[i * n + k] * factors[n * n + k * n + j];
    assert.equal(wrongRow(n, factors, product, random), -1);
    for (const error of [NaN, Infinity, ...Array(30).fill(0.01)]) {
      const at = random.int(n * n);
      assert.equal(wrongRow(n, factors, product.with(at, product[at] + error), random), Math.floor(at / n));
    }
  });
});

describe("tasks.kernel", () => {
  needs("cc");
  const task = kernel({ size: 64, runs: 2 });
  const initial = task.initial[0]["kernel.c"];

  it("scores its baselines, and steps with no model", async () => {
    const run = await evolve(task, { dir: scratch(), batch: 3, seed: 1 });
    await run.step();
    const children = run.candidates().slice(1);
    assert.equal(children.filter(({ code, status }) => code !== initial && status === "ok").length > 0, true);
    await run.close();
    for (const files of Object.values(task.baselines)) assert.equal((await task.try(files)).status, "ok");
  });

  it("rejects a kernel that skips work, and one that needs its tiles to fit", async () => {
    const skipping = await task.try(initial.replace("front = 0", "front = 1"));
    assert.match(`${skipping.status}: ${skipping.reason}`, /^invalid: row 0 of the product is wrong/);
    const even = initial.replace("left < n;", "left + COLUMNS <= n;");
    assert.match((await task.try(even)).reason!, /is wrong, for n = \d[13579]$/);
  });

  it("counts all of a program's time, whatever it says of it", async () => {
    const slow = initial.replace("  multiply(n, a", '  fputs("0 ms", stderr), usleep(200000);\n  multiply(n, a');
    assert.ok((await task.try(`#include <unistd.h>\n${slow}`)).metrics.milliseconds >= 200);
  });
});
