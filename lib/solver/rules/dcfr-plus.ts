import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// DCFR+ (Xu et al., 2022), found by evolution: CFR+ whose old regrets fade.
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
  const { alpha = 1.5, gamma = 4 } = setup.parameters;
  let iteration = -1;
  let keep = 0;
  let weight = 0;

  function updateRegret({ first, end }: InfoSet, t: number): void {
    // Powers are slow, so they are taken once per iteration.
    if (t !== iteration) {
      iteration = t;
      keep = 1 / (1 + t ** -alpha);
      weight = (t + 1) ** gamma;
    }
    for (let a = first; a < end; a++) {
      regret[a] = Math.max(regret[a] * keep + instant[a], 0);
    }
  }

  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      average[a] = average[a] + weight * reach * policy[a];
    }
  }

  function updatePolicy({ first, end }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      policy[a] = regret[a];
    }
  }
  // EVOLVE-BLOCK-END

  // No update is called at a set with one action.
  return { updateRegret, updateAverage, updatePolicy, skipForcedMoves: true };
}
