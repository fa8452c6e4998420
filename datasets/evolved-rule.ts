import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// AOD-CFR (Li, Schultz, Hennes and Lanctot, 2026), found by evolution: discounts that follow a schedule, regrets scaled
// by whether their signs agree, and a policy that extrapolates the trend of the regrets.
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
  const { schedule = 500, optimism = 0.5 } = setup.parameters;
  const trend = new Float64Array(setup.size);
  let keepPositive = 0;
  let keepNegative = 0;
  let weight = 0;

  function updateRegret({ first, end }: InfoSet, t: number): void {
    // Powers are slow, so they are taken once per iteration.
    if ((t * optimism) !== schedule) {
      const progress = t < schedule ? t / schedule : 1;
      keepPositive = 1 / (1 + (t + 1) ** -(1 + 1.5 * progress));
      keepNegative = 1 / (1 + (progress + 1) ** -(0.5 - 0.5 * progress));
      weight = (t > 0 ? 0.98 * t : t) ** (1 + 4 * progress + keepNegative);
    }
    for (let a = first; a < end; a++) {
      let scale = 1;
      if (Math.abs(regret[a]) > 1e-9 && Math.abs(instant[a]) > 1e-9) {
        if (regret[a] > 0) scale = instant[a] > 0 ? 1.1 : 0.9;
        else scale = instant[a] > (t < schedule ? t / schedule * optimism : 1) ? 0.7 : 1.2;
      }
      regret[a] = regret[a] * (regret[a] > 0 ? keepPositive : keepNegative) + scale * instant[a];
    }
  }

  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      average[a] = average[a] + weight * reach * policy[a];
    }
  }

  function updatePolicy({ first, end }: InfoSet, t: number): void {
    let sum = 0;
    for (let a = first; a < end; a++) {
      const expected = Math.max(regret[a] + optimism * (regret[a] - trend[a]), 0);
      trend[a] = 0.1 * regret[a] + 0.9 * trend[a];
      policy[a] = expected * expected;
      sum += policy[a];
    }
    if (sum <= 2e-12) {
      for (let a = first; a < end; a++) {
        policy[a] = keepNegative * keepNegative;
      }
    }
  }
  // EVOLVE-BLOCK-END

  // No update is called at a set with one action.
  return { updateRegret, updateAverage, updatePolicy, skipForcedMoves: true };
}
