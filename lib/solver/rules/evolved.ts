import type { InfoSet, Rule, RuleSetup } from "../rule.js";

// CFR+ with three changes. Each set finds its own length of step, it plays ahead of its regrets' slow trend, and the
// average trusts the iterations in which there was little to regret. It has no proof of convergence.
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
  const { adaptation = 0.027, learning = 0.02, lead = 0.85, trust = 2 } = setup.parameters;
  const step = new Float64Array(setup.size);
  const steadiness = new Float64Array(setup.size);
  const gain = new Float64Array(setup.size).fill(1);
  const trend = new Float64Array(setup.size);
  const played = new Float64Array(setup.size);
  let iteration = -1;
  let gap = 0;
  let weight = 0;

  function updateRegret({ first, end, reach }: InfoSet, t: number): void {
    // Steadiness is 1 if a step of the regrets repeats the last, and -1 if it undoes it.
    let agreement = 0;
    let energy = 0;
    for (let a = first; a < end; a++) {
      const last = step[a];
      step[a] = Math.max(gain[a] * instant[a], -regret[a]);
      regret[a] += step[a];
      const product = 2 * step[a] * last;
      const squares = step[a] * step[a] + last * last;
      steadiness[a] = product === 0 ? 0 : product / squares;
      agreement += product;
      energy += squares;
    }
    if (energy === 0) return;
    // A policy moves by about step / regret. So smaller regrets speed up a set that is steady or that its player
    // seldom goes to, and larger ones calm a set that zigzags. An action's gain does the same within its set.
    const steady = agreement / energy;
    const keep = 1 - adaptation * (steady - 0.1 - 0.3 * reach);
    for (let a = first; a < end; a++) {
      regret[a] *= keep;
      trend[a] *= keep;
      const edge = steadiness[a] === 0 ? 0 : steadiness[a] - steady;
      gain[a] = Math.min(4, Math.max(0.25, gain[a] * (1 + learning * edge) + 0.003 * (1 - gain[a])));
    }
  }

  // A policy enters the average one iteration late, when the regrets of all players against it are known.
  function updateAverage({ first, end, reach }: InfoSet, t: number): void {
    if (t !== iteration) {
      iteration = t;
      weight = (t * t) / (gap + 1e-30) ** trust;
      gap *= 0.5;
    }
    let best = 0;
    for (let a = first; a < end; a++) {
      average[a] += weight * played[a];
      played[a] = reach * policy[a];
      best = Math.max(best, instant[a]);
    }
    gap += (reach + 0.1) * best;
  }

  // Playing ahead of the trend damps the slow cycles around an equilibrium. The weights are to the power 1.25.
  function updatePolicy({ first, end }: InfoSet, t: number): void {
    const follow = 30 / (t + 30);
    for (let a = first; a < end; a++) {
      const rise = regret[a] - trend[a];
      const ahead = Math.max(regret[a] + lead * rise, 0);
      trend[a] += follow * rise;
      policy[a] = ahead * Math.sqrt(Math.sqrt(ahead));
    }
  }
  // EVOLVE-BLOCK-END

  // No update is called at a set with one action.
  return { updateRegret, updateAverage, updatePolicy, skipForcedMoves: true };
}
