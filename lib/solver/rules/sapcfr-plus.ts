import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// Simple asymmetric predictive CFR+ (Meng et al., 2025): predictive CFR+ that trusts a third of its prediction.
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
  const { alpha = 2 } = setup.parameters;

  function updateRegret({ first, end }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      regret[a] = Math.max(regret[a] + instant[a], 0);
    }
  }

  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      average[a] = average[a] + (t + 1) * (t + 1) * reach * policy[a];
    }
  }

  function updatePolicy({ first, end }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      policy[a] = Math.max(regret[a] + instant[a] / (1 + alpha), 0);
    }
  }
  // EVOLVE-BLOCK-END

  // No update is called at a set with one action.
  return { updateRegret, updateAverage, updatePolicy, skipForcedMoves: true };
}
