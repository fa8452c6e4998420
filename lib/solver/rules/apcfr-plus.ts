import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// Asymmetric predictive CFR+ (Meng et al., 2025): each set trusts its prediction less, the more it has been wrong.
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
  const { limit = 5 } = setup.parameters;
  const previous = new Float64Array(setup.size);
  const errors = new Float64Array(setup.infosets);
  const changes = new Float64Array(setup.infosets);

  function updateRegret({ first, end, index }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      const next = Math.max(regret[a] + instant[a], 0);
      errors[index] += (instant[a] - previous[a]) ** 2;
      changes[index] += (next - regret[a]) ** 2;
      previous[a] = instant[a];
      regret[a] = next;
    }
  }

  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    for (let a = first; a < end; a++) {
      average[a] = average[a] + (t + 1) * (t + 1) * reach * policy[a];
    }
  }

  function updatePolicy({ first, end, index }: InfoSet, t: number): void {
    const alpha = changes[index] > 0 ? Math.min(Math.sqrt(errors[index] / changes[index]), limit) : limit;
    for (let a = first; a < end; a++) {
      policy[a] = Math.max(regret[a] + instant[a] / (1 + alpha), 0);
    }
  }
  // EVOLVE-BLOCK-END

  // No update is called at a set with one action.
  return { updateRegret, updateAverage, updatePolicy, skipForcedMoves: true };
}
