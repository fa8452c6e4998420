import assert from "node:assert/strict";
import { createSolver } from "../../lib/tasks/stepper.js";
import { assertClose } from "./support.js";

const vad = async (game: string, options: object) =>
  (await (await createSolver(game, { rule: "vad", ...options })).step(1000)).exploitability;

describe("readings of VAD-CFR's loop", () => {
  // Exploitability on 3-player Kuhn, to two digits, from a separate implementation.
  const independent: [object, number][] = [
    [{ reading: "standard" }, 6.3e-11],
    [{ reading: "average-per-history" }, 6.3e-11],
    [{ reading: "average-new-policy" }, 7.5e-11],
    [{ reading: "reverse-order" }, 7.3e-6],
    [{ parameters: { volatilityPerSet: 1 } }, 2.1e-16],
    // From a plain walk of the tree that updates player by player. With all players' sets in one order it gives 6.3e-4.
    [{ reading: "simultaneous" }, 4.1e-4],
  ];
  for (const [options, expected] of independent) {
    it(`${JSON.stringify(options)} agrees with a separate implementation`, async () => {
      assertClose(await vad("kuhn_poker(players=3)", options), expected, Math.max(0.05 * expected, 1e-14));
    });
  }

  it("averages per history to another answer, which shows on Leduc", async () => {
    const perHistory = await vad("leduc_poker", { reading: "average-per-history" });
    assertClose(perHistory, 2.0e-5, 1e-6);
    assert.ok(perHistory > 1.02 * (await vad("leduc_poker", {})));
  });
});
