import assert from "node:assert/strict";
import { CfrSolver } from "../../lib/solver/cfr.js";
import { assess, toPolicy } from "../../lib/solver/exploitability.js";
import type { Game } from "../../lib/solver/tree/game.js";
import type { Reading } from "../../lib/solver/readings.js";
import type { RuleModule } from "../../lib/solver/rule.js";
import { kernelBinary } from "../../lib/solver/sources.js";

export async function startSolver(game: Game, rule: RuleModule, parameters = {}, reading?: Reading) {
  const kernel = new WebAssembly.Module(await kernelBinary());
  const solver = new CfrSolver(game.form, kernel, rule, { iterations: 1000, parameters, reading });
  /** Runs up to an iteration, and assesses the average policy. */
  return (until: number) => {
    solver.runUntil(until);
    return assess(game.form, toPolicy(game.form, solver.averageWeights()));
  };
}

export function assertClose(actual: number, expected: number, tolerance: number, what = "") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what}: ${actual} is not within ${tolerance} of ${expected}`);
}
