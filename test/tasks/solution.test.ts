import assert from "node:assert/strict";
import { mock } from "node:test";
import { rules } from "../../lib/solver/rules.js";
import { solve } from "../../lib/tasks/solve.js";
import { createSolver } from "../../lib/tasks/stepper.js";

async function warningsOf(action: () => Promise<unknown>) {
  const warn = mock.method(console, "warn", () => {});
  await action().finally(() => warn.mock.restore());
  return warn.mock.calls.map((call) => call.arguments[0]);
}

describe("the warning about VAD-CFR's warm start", () => {
  const solving = (options: object) => warningsOf(() => solve("kuhn_poker", { rule: "vad", ...options }));

  it("comes at 500 iterations, for the rule's name and for its text", async () => {
    for (const rule of ["vad", rules.source("vad")]) {
      assert.match((await solving({ rule, iterations: 500 })).join(), /at iteration 500.*uniform policy.*warmStart/);
    }
  });

  it("does not come once something is averaged", async () => {
    assert.deepEqual(await solving({ iterations: 501 }), []);
    assert.deepEqual(await solving({ iterations: 10, parameters: { warmStart: 0 } }), []);
  });

  it("comes once from a stepped solver", async () => {
    const solver = await createSolver("kuhn_poker", { rule: "vad" });
    assert.equal((await warningsOf(() => solver.step(10).then(() => solver.step(10)))).length, 1);
  });
});
