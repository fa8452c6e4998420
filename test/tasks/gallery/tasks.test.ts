import assert from "node:assert/strict";
import { evolve } from "../../../lib/evolution/evolve.js";
import { recordOf } from "../../../lib/evolution/evaluation/identity.js";
import { galleryTasks as tasks } from "../../../lib/tasks/gallery/tasks.js";
import { replay, restoreTask } from "../../../lib/tasks/restore.js";
import { scratch } from "../../support/scratch.js";
import { fourCircles, near, strassen, valueOf } from "./support.js";

const plain = (task) => task.try(task.initial[0]);
const returning = (value) => `export const search = () => (${JSON.stringify(value)});`;

describe("the gallery's tasks", function () {
  this.timeout(300_000);

  // Each plain program must come within the range, whose upper end is a proven optimum or a record.
  const cases = [
    ["circles", { n: 4, steps: 5000 }, 0.9, 1.0068],
    ["matmul", {}, -7, -7],
    ["matmul", { ring: "halves" }, -7, -7],
    ["matmul", { ring: "complex-halves", steps: 40 }, -7, -7],
    ["matmul", { ring: "mod2", steps: 300_000 }, -7, -7],
    ["matmul", { n: 3, method: "flips" }, -23, -23],
    ["matmul", { p: 3, ring: "mod2", method: "flips" }, -11, -11],
    ["circles", { n: 2, method: "optimiser", steps: 10 }, 2 - Math.SQRT2 - 1e-12, 2 - Math.SQRT2],
    ["heilbronn", { n: 5, method: "optimiser", steps: 60 }, 3 - 2 * Math.SQRT2 - 1e-12, 3 - 2 * Math.SQRT2],
    ["heilbronn", { variant: "convex", n: 6, method: "optimiser", steps: 60 }, 1 / 6 - 1e-9, 1 / 6],
    // The regular pentagon, whose ratio is the golden one.
    ["ratio", { n: 5, steps: 10 }, -2.618033989, -2.6180339887],
    ["capset", { n: 4 }, 16, 16],
    ["kissing", { dimension: 4, steps: 2000 }, 24, 24],
    ["heilbronn", { n: 5, steps: 5000 }, 0.14, 3 - 2 * Math.SQRT2],
    ["heilbronn", { variant: "convex", n: 6, steps: 5000 }, 0.14, 1 / 6],
    ["autocorr", { n: 20, steps: 3000 }, -1.8, -1.5],
    ["autocorr", { variant: "c2", n: 20, steps: 3000 }, 0.7, 0.97],
    ["autocorr", { variant: "c3", n: 20, steps: 3000 }, -1.8, -1.45],
    ["autocorr", { variant: "c3-abs", n: 20, steps: 3000 }, -1.8, -1.46],
    ["erdos", { n: 20, steps: 3000 }, -0.45, -0.379],
    ["sorting", { n: 6 }, -12, -12],
    ["scheduling", {}, 80, 100],
  ] as const;
  for (const [name, options, least, most] of cases) {
    it(`${name} ${JSON.stringify(options)} scores what its artifact verifies at`, async () => {
      const { score, reason, artifact } = await plain(tasks[name](options as never));
      assert.ok(score !== null && score >= least && score <= most, `${score} ${reason}`);
      assert.equal(valueOf(name, artifact), Math.abs(score));
    });
  }

  it("are restored from what a history records", () => {
    for (const [name, options] of [
      ...cases,
      ["binpack", { family: "weibull" }],
      ["circles", { seconds: 1, carry: false }],
    ] as const) {
      const record = recordOf(tasks[name](options as never));
      assert.deepEqual(recordOf(restoreTask(record)), record);
    }
    const own = tasks.binpack({ instances: [{ capacity: 2, items: [1] }] });
    assert.throws(() => restoreTask(recordOf(own)), /Give the task/);
  });

  it("refuse an answer to another question, and ignore what a program claims", async () => {
    async function refuses(task, value, reason) {
      const outcome = await task.try(returning(value));
      assert.equal(outcome.status, "invalid");
      assert.match(outcome.reason, reason);
    }
    const { u, v, w } = strassen();
    const times = (rows, factor) => rows.map((row) => row.map((x) => x * factor));
    await refuses(tasks.circles({ n: 3 }), { circles: fourCircles() }, /4 entries, not 3/);
    await refuses(tasks.circles({ n: 1 }), { circles: [[0.5, 0.5, 0.5000001]] }, /leaves the square/);
    await refuses(tasks.circles(), null, /must be an object/);
    await refuses(tasks.matmul(), { u: times(u, 0.5), v: times(v, 2), w }, /an entry is 0\.5/);
    await refuses(tasks.matmul(), { u: times(u, 0), uImag: u, v: times(v, 0), vImag: times(v, -1), w }, /complex/);
    await refuses(tasks.matmul(), { u: times(u, -1), v, w, modulus: 2 }, /of the tensor/);
    await refuses(tasks.matmul(), { n: 1, m: 1, p: 1, u: [[1]], v: [[1]], w: [[1]] }, /u has 1 entry, not 4/);
    await refuses(tasks.sorting({ n: 3 }), { n: 2, comparators: [[0, 1]] }, /is not sorted/);
    await refuses(tasks.kissing({ dimension: 2 }), { points: [[1, 0, 0]] }, /3 entries, not 2/);
    assert.equal((await tasks.circles({ n: 4 }).try(returning({ circles: fourCircles(), value: 9 }))).score, 1);
    assert.throws(() => tasks.matmul({ n: 6 }), /only one of n, m and p may be 6/);
    assert.throws(() => tasks.circles({ n: 0 }), /tasks\.circles: n: /);
  });

  it("tell a model of the building blocks, which any program of the task can import", async () => {
    for (const task of [tasks.matmul(), tasks.circles({ n: 1 }), tasks.heilbronn(), tasks.ratio()]) {
      const files = [...task.goal.matchAll(/"(\.\/[\w-]+\.js)" has (?:its starts, |the model, )?(\w+)/g)];
      const kinds = files.map(([, file, name]) => `typeof require("${file}").${name}`);
      const { reason } = await task.try(`export function search() { throw new Error([${kinds}].join()); }`);
      assert.match(reason!, new RegExp(`${files.map(() => "function")}`));
      assert.ok(files.length >= 2);
    }
  });

  it("give a search its steps, or its time", async () => {
    const counting = `export function search(_, __, budget) {
      let steps = 0;
      while (budget.next()) steps++;
      return { circles: [[0.5, 0.5, 0.5 / (1 + steps)]] };
    }`;
    assert.equal((await tasks.circles({ n: 1, steps: 7 }).try(counting)).score, 0.5 / 8);
    const timed = tasks.circles({ n: 1, seconds: 0.05 });
    assert.deepEqual([timed.noisy, (await timed.try(counting)).status], [true, "ok"]);
  });

  it("start each child from the best construction, and replay", async () => {
    const dir = scratch();
    const run = await evolve(tasks.circles({ n: 6, steps: 50 }), { dir, batch: 4, workers: 1 });
    await run.until({ generation: 3 });
    const child = run.candidates().findLast(({ status }) => status === "ok")!;
    const start = JSON.parse(child.files["start.json"]);
    assert.equal(valueOf("circles", start), run.best({ generation: child.generation - 1 }).score);
    assert.ok(run.best().score! > run.candidates()[0].score!);
    await run.close();
    assert.ok((await replay(dir, { workers: 1 })).ok);
  });

  it("give circle programs an optimiser that solves Rosenbrock's valley", async () => {
    const { minimise } = await import("../../../lib/tasks/gallery/programs/lbfgs.js");
    const point = Float64Array.of(-1.2, 1);
    minimise(
      ([x, y], slope) => {
        slope.set([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)]);
        return (1 - x) ** 2 + 100 * (y - x * x) ** 2;
      },
      point,
      1000,
    );
    for (const coordinate of point) near(coordinate, 1, 1e-6);
  });
});
