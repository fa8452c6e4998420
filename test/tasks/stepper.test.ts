import assert from "node:assert/strict";
import { rules } from "../../lib/solver/rules.js";
import { solve } from "../../lib/tasks/solve.js";
import { createSolver } from "../../lib/tasks/stepper.js";

describe("createSolver", () => {
  it("steps to the policy of one solve, for a rule's name and for its text", async () => {
    const whole = await solve("kuhn_poker", { rule: "dcfr", iterations: 10 });
    for (const rule of ["dcfr", rules.source("dcfr")]) {
      const solver = await createSolver("kuhn_poker", { rule });
      await solver.step();
      const { policy, curve } = await solver.step(9);
      assert.deepEqual([policy, curve.length, solver.iteration], [whole.policy, 2, 10]);
    }
  });
});
