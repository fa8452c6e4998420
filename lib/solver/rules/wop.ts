import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// A reconstruction of WOP-CFR (Li, Schultz, Hennes and Lanctot, 2026, version 3), whose formulas we have not seen: VAD-CFR
// without its volatility, boost and floor. The average stays uniform until the warm start is over.
//
// In iteration t = 0, 1, 2, ... the three updates run in order at each information set, whose actions are the entries
// from first to end - 1 of four tables:
//   regret   cumulative regret           instant  this iteration's regret
//   average  cumulative policy: the answer, once normalised
//   policy   the policy just played; updatePolicy overwrites it with weights >= 0, which the solver normalises
// reach is the player's own probability of reaching the set. A set also has index, player and counterfactualReach.
// setup also has size (of a table), infosets, players, iterations (planned) and parameters.
export function createRule(setup: RuleSetup): Rule {
  const { regret, instant, policy, average } = setup;

  // EVOLVE-BLOCK-START
  const { warmStart = 500 } = setup.parameters;
  let iteration = -1;
  let keepPositive = 0;
  let keepNegative = 0;

  function updateRegret({ first, end }: InfoSet, t: number): void {
    // Powers are slow, so they are taken once per iteration.
    if (t !== iteration) {
      iteration = t;
      keepPositive = 1 / (1 + (t + 1) ** -1.5);
      keepNegative = 1 / (1 + (t + 1) ** 0.1);
    }
    for (let a = first; a < end; a++) {
      regret[a] = regret[a] * (regret[a] >= 0 ? keepPositive : keepNegative) + instant[a];
    }
  }

  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    if (t < warmStart) return;
    for (let a = first; a < end; a++) {
      average[a] = average[a] + (t + 1) * (t + 1) * reach * policy[a];
    }
  }

  function updatePolicy({ first, end }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      const kept = regret[a] * (regret[a] >= 0 ? keepPositive : keepNegative);
      const expected = Math.max(kept + instant[a] / (1 + t / 100), 0);
      policy[a] = expected * Math.sqrt(expected);
    }
  }
  // EVOLVE-BLOCK-END

  // No update is called at a set with one action.
  return { updateRegret, updateAverage, updatePolicy, skipForcedMoves: true };
}
