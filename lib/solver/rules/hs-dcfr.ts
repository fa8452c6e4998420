import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// Discounted CFR with a hyperparameter schedule (Zhang, McAleer and Sandholm, 2024): as the planned end comes near,
// positive regrets fade less, negative ones more, and the average forgets a little less quickly.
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
  const { gamma = 30, decline = 5 } = setup.parameters;
  let iteration = -1;
  let keepPositive = 0;
  let keepNegative = 0;
  let keep = 0;

  function updateRegret({ first, end }: InfoSet, t: number): void {
    // Powers are slow, so they are taken once per iteration.
    if (t !== iteration) {
      iteration = t;
      const progress = Math.min(1, (t + 1) / setup.iterations);
      keepPositive = 1 / (1 + t ** -(1 + 3 * progress));
      keepNegative = 1 / (1 + t ** (1 + 2 * progress));
      keep = (t / (t + 1)) ** (gamma - decline * progress);
    }
    for (let a = first; a < end; a++) {
      regret[a] = regret[a] * (regret[a] > 0 ? keepPositive : keepNegative) + instant[a];
    }
  }

  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      average[a] = keep * average[a] + reach * policy[a];
    }
  }

  function updatePolicy({ first, end }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      policy[a] = Math.max(regret[a], 0);
    }
  }
  // EVOLVE-BLOCK-END

  // No update is called at a set with one action.
  return { updateRegret, updateAverage, updatePolicy, skipForcedMoves: true };
}
