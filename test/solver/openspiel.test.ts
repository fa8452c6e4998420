import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { assess, toPolicy } from "../../lib/solver/exploitability.js";
import { loadGame } from "../../lib/solver/load.js";
import { findRule } from "../../lib/solver/rules.js";
import { assertClose, startSolver } from "./support.js";

const read = (path: string) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8")).games;

/** The recorded drift is one sample of what rounding does, so a second sample is allowed to be larger. */
const DRIFT_FACTOR = 5;

describe("agreement with OpenSpiel", () => {
  for (const expected of read("../../datasets/openspiel.json")) {
    it(`${expected.id}: sizes, and NashConv and values under CFR and CFR+`, async function () {
      this.timeout(300_000);
      const game = await loadGame(expected.game_string);
      assert.equal(game.nodes, expected.histories);
      assert.equal(game.terminals, expected.terminals);
      assert.deepEqual(game.infosets, expected.infostates_per_player);
      const { firstAction, firstSet } = game.form;
      const actions = game.infosets.map((_, p) => firstAction[firstSet[p + 1]] - firstAction[firstSet[p]]);
      assert.deepEqual(actions, expected.infostate_actions_per_player);

      for (const [rule, { checkpoints }] of [
        ["cfr", expected.cfr],
        ["cfr+", expected.cfr_plus],
      ]) {
        const runUntil = await startSolver(game, findRule(rule).module);
        assertClose(runUntil(0).nashConv, expected.uniform_nash_conv, 1e-10, "uniform");
        for (const cell of checkpoints) {
          const { nashConv, values } = runUntil(cell.iterations);
          const what = `${rule} after ${cell.iterations}`;
          const drift = cell.iterations <= 10 ? 0 : DRIFT_FACTOR * cell.independent_abs_diff;
          assertClose(nashConv, cell.nash_conv, Math.max(1e-10, drift), what);
          values.forEach((value, p) => assertClose(value, cell.values[p], Math.max(1e-10, drift), `${what}, value`));
        }
      }
    });
  }

  for (const expected of read("variants.json")) {
    it(expected.game, async () => {
      const game = await loadGame(expected.game);
      assert.equal(game.nodes, expected.nodes);
      assert.deepEqual(game.infosets, expected.infosets);
      const runUntil = await startSolver(game, findRule("cfr+").module);
      assertClose(runUntil(0).nashConv, expected.uniformNashConv, 1e-10, "uniform");
      const { size, firstAction } = game.form;
      const weights = new Float64Array(size);
      firstAction.forEach((first, set) => {
        for (let a = first; a < firstAction[set + 1]; a++) weights[a] = a - first + 1;
      });
      assertClose(assess(game.form, toPolicy(game.form, weights)).nashConv, expected.risingNashConv, 1e-10, "rising");
      // Battleship's symmetries leave regrets of exactly zero past the opening iterations, and rounding breaks the ties.
      if (expected.game.startsWith("battleship")) return;
      assertClose(runUntil(10).nashConv, expected.cfrPlusNashConvAfter10, 1e-10, "CFR+");
    });
  }
});
