import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// VAD-CFR (Li, Schultz, Hennes and Lanctot, 2026), found by evolution: discounts and optimism that adapt to the
// volatility of the regrets. The average stays uniform until the warm start is over. The paper keeps two moving
// averages of the volatility; they are always equal, so one serves here.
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
  const { sensitivity = 0.5, boost = 1.1, floor = -20, optimism = 1, power = 1.5 } = setup.parameters;
  const { warmStart = 500, weighting = 1, volatilityPerSet = 0 } = setup.parameters;
  const moving = new Float64Array(setup.infosets);
  let iteration = -1;
  let logN = 0;
  let volatility = 0;
  let keepPositive = 0;
  let keepNegative = 0;

  function magnitude(first: number, end: number): number {
    let largest = 0;
    for (let a = first; a < end; a++) {
      largest = Math.max(largest, Math.abs(instant[a]));
    }
    return largest;
  }

  function updateRegret({ first, end, index }: InfoSet, t: number): void {
    if (t !== iteration) {
      iteration = t;
      logN = Math.log(t + 1);
    }
    const slot = volatilityPerSet > 0 ? index : 0;
    const m = magnitude(first, end);
    moving[slot] = t === 0 ? m : 0.1 * m + 0.9 * moving[slot];
    volatility = sensitivity * Math.min(1, moving[slot] / 2);
    // exp(x * logN) is (t + 1) ** x, several times faster.
    const shift = Math.exp(volatility * logN);
    keepPositive = 1 / (1 + shift / ((t + 1) * Math.sqrt(t + 1)));
    keepNegative = 1 / (1 + shift * Math.exp(0.1 * logN));
    for (let a = first; a < end; a++) {
      const kept = regret[a] * (regret[a] >= 0 ? keepPositive : keepNegative);
      regret[a] = Math.max(floor, kept + instant[a] * (instant[a] > 0 ? boost : 1));
    }
  }

  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    if (t < warmStart) return;
    const m = weighting * magnitude(first, end);
    const gamma = 2 + 1.5 * Math.min(1, m / 2);
    const weight = (Math.exp(gamma * logN) * Math.sqrt(1 + m / 2)) / (1 + m * Math.sqrt(m));
    for (let a = first; a < end; a++) {
      average[a] = average[a] + weight * reach * policy[a];
    }
  }

  function updatePolicy({ first, end }: InfoSet, t: number): void {
    const hope = (optimism * Math.max(0, 1 - volatility)) / (1 + t / 100);
    for (let a = first; a < end; a++) {
      const kept = regret[a] * (regret[a] >= 0 ? keepPositive : keepNegative);
      const expected = Math.max(kept + hope * instant[a] * (instant[a] > 0 ? boost : 1), 0);
      policy[a] = power === 1.5 ? expected * Math.sqrt(expected) : expected ** power;
    }
  }
  // EVOLVE-BLOCK-END

  return { updateRegret, updateAverage, updatePolicy };
}
