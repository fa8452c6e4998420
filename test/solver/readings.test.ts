import assert from "node:assert/strict";
import { createSolver } from "../../lib/tasks/stepper.js";
import { assertClose } from "./support.js";

const vad = async (game: string, options: object) =>
  (await (await createSolver(game, { rule: "vad", ...options })).step(1000)).exploitability;

describe("readings of VAD-CFR's loop", () => {
  // Exploitability on these games, to two digits, from a separate implementation. Under 1e-14 it is rounding error.
  const games = [
    "kuhn_poker(players=3)",
    "leduc_poker",
    "goofspiel(imp_info=True,num_cards=4,points_order=descending)",
  ];
  const independent: [object, number[]][] = [
    [{ reading: "standard" }, [6.3e-11, 1.9e-5, 2.6e-15]],
    [{ reading: "average-per-history" }, [6.3e-11, 2.0e-5, 4.8e-15]],
    [{ reading: "average-new-policy" }, [7.5e-11, 2.0e-5, 3.5e-15]],
    [{ reading: "reverse-order" }, [7.3e-6, 2.0e-5, 3.8e-16]],
    [{ parameters: { volatilityPerSet: 1 } }, [2.1e-16, 3.3e-5, 4.4e-5]],
    [{ reading: "simultaneous" }, [6.3e-4, 6.6e-3, 1.8e-3]],
  ];
  for (const [options, expected] of independent) {
    it(`${JSON.stringify(options)} agrees with a separate implementation`, async () => {
      for (const [k, game] of games.entries()) {
        assertClose(await vad(game, options), expected[k], Math.max(0.05 * expected[k], 1e-14), game);
      }
    });
  }

  it("averages per history to another answer, which shows on Leduc", async () => {
    const perHistory = await vad("leduc_poker", { reading: "average-per-history" });
    assertClose(perHistory, 2.0e-5, 1e-6);
    assert.ok(perHistory > 1.02 * (await vad("leduc_poker", {})));
  });
});
