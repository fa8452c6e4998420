import assert from "node:assert/strict";
import { defineTask } from "../../../lib/evolution/define-task.js";
import { curveTask, fitAt, programOf } from "../../support/tasks.js";

describe("defineTask", () => {
  it("scores a program without a run, on training or held-out cases", async () => {
    const task = curveTask({ heldOut: fitAt([10]) });
    const outcome = await task.try(programOf("x * x + Math.PI + 2"));
    assert.deepEqual([outcome.status, Math.round(outcome.score), Math.round(outcome.metrics.error)], ["ok", -6, 6]);
    assert.equal((await task.try(programOf("Math.PI"), { heldOut: true })).score, -100);
  });

  it("gives each kind of failure a status and a reason, and never a score", async () => {
    const task = curveTask({ limits: { seconds: 0.5 } });
    const cases = [
      ["NaN", "invalid", /NaN, not a finite number/],
      ["1 / 0", "invalid", /-Infinity/],
      ["(() => { throw new Error('boom'); })()", "error", /boom/],
      ["(() => { for (;;); })()", "timeout", /0\.5/],
      ["x +* 2", "syntax", /main\.ts/],
    ];
    for (const [expression, status, reason] of cases) {
      const outcome = await task.try(programOf(expression));
      assert.deepEqual([outcome.status, outcome.score], [status, null], expression);
      assert.match(outcome.reason, reason);
    }
  });

  it("blames the evaluator by name when it throws or returns no score", async () => {
    const throwing = curveTask({ evaluate: () => assert.fail("too few circles") });
    assert.match((await throwing.try(programOf("1"))).reason, /the evaluator threw .*too few circles/);
    const silent = curveTask({ evaluate: () => ({ fitness: 1 }) });
    assert.match((await silent.try(programOf("1"))).reason, /returned \{ fitness: 1 \}, not \{ score \}/);
  });

  it("runs a harness beside the program", async () => {
    const task = curveTask({
      harness:
        "export function sum(program, n) { let s = 0; for (let i = 1; i <= n; i++) s += program.f(i); return s; }",
      evaluate: (program) => program.call("sum", 100),
    });
    assert.equal((await task.try(programOf("x"))).score, 5050);
  });

  it("takes programs of several files, saved with a BOM and CRLF", async () => {
    const initial = {
      "util.ts": "\uFEFFexport const k = 4;\r\n",
      "main.ts": `import { k } from "./util.js";\n${programOf("k")}`,
    };
    const task = curveTask({ initial, evaluate: (program) => program.call("f", 0) });
    assert.equal(task.initial[0]["util.ts"], "export const k = 4;\n");
    assert.equal((await task.try(task.initial[0])).score, 4);
  });

  it("names what is wrong with a definition", () => {
    assert.throws(() => defineTask({ name: "a", goal: "b", initial: "" }), /evaluate is missing/);
    assert.throws(() => curveTask({ heldout: () => 1 }), /unknown option heldout/);
    assert.throws(() => curveTask({ initial: "// EVOLVE-BLOCK-START\n" }), /initial program, main\.ts, line 1/);
    assert.throws(() => curveTask({ initial: { "../a.ts": "" } }), /plain relative paths/);
    assert.throws(() => curveTask({ initial: "x".repeat(1_000_001) }), /the limit is 1000000/);
  });
});
