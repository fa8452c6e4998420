// This file also runs in the sandbox, so it uses nothing of Node.
import type { SequenceForm } from "./tree/game.js";
import type { Rule } from "./rule.js";

/** The paper does not give the loop that calls a rule. These are the ways to read it; docs/rules.md has each. */
export const READINGS = [
  "standard",
  "average-per-history",
  "average-new-policy",
  "reverse-order",
  "simultaneous",
] as const;
export type Reading = (typeof READINGS)[number];

/** The sets at which a rule is called, in order: a list for each player, or one for all if they update together. */
export function visits(form: SequenceForm, reading: Reading, skipForcedMoves: boolean): Int32Array[] {
  const { players, firstSet, firstAction, tree } = form;
  const wanted = (set: number): boolean => !skipForcedMoves || firstAction[set + 1] - firstAction[set] > 1;
  if (reading === "simultaneous") {
    const met = new Set<number>();
    for (const node of tree) if (node >= 0) met.add(Math.floor(node / players));
    return [Int32Array.from(met).filter(wanted)];
  }
  return Array.from({ length: players }, (_, player) => {
    const sets = new Int32Array(firstSet[player + 1] - firstSet[player]);
    let count = 0;
    for (let set = firstSet[player]; set < firstSet[player + 1]; set++) if (wanted(set)) sets[count++] = set;
    return reading === "reverse-order" ? sets.subarray(0, count).reverse() : sets.subarray(0, count);
  });
}

/** A rule whose average takes the policy just computed, and not the one just played. */
export function averagingNewPolicy(rule: Rule, policy: Float64Array): Rule {
  return {
    updateRegret: (set, t) => rule.updateRegret(set, t),
    updateAverage() {},
    updatePolicy(set, t) {
      const { first, end } = set;
      rule.updatePolicy(set, t);
      let sum = 0;
      for (let a = first; a < end; a++) sum += policy[a] >= 0 ? policy[a] : NaN;
      // Bad weights are left for the solver to report.
      if (!Number.isFinite(sum)) return;
      for (let a = first; a < end; a++) policy[a] = sum > 0 ? policy[a] / sum : 1 / (end - first);
      rule.updateAverage(set, t);
    },
  };
}

/** The regret of each history on its own, for a rule whose average is updated once per history. */
export class HistoryRegrets {
  /** Set i's histories lie from `start[i]` to `start[i + 1]` in `regrets`, each with one entry per action. */
  private readonly start: Int32Array;
  private readonly regrets: Float64Array;

  constructor(private readonly form: SequenceForm) {
    const { tree, players, firstAction, parent } = form;
    const start = (this.start = new Int32Array(parent.length + 1));
    for (const node of tree) {
      const set = Math.floor(node / players);
      if (node >= 0) start[set + 1] += firstAction[set + 1] - firstAction[set];
    }
    for (let set = 0; set < parent.length; set++) start[set + 1] += start[set];
    this.regrets = new Float64Array(start[parent.length]);
  }

  /** Walks the tree, and notes the player's regrets under this policy. */
  measure(player: number, policy: Float64Array): void {
    const { regrets } = this;
    const { tree, treeNumbers, players, firstAction } = this.form;
    const next = this.start.slice();
    let nodeAt = 0;
    let numberAt = 0;
    function visit(othersReach: number): number {
      const node = tree[nodeAt++];
      if (node === -1) return treeNumbers[(numberAt += players) - players + player];
      let value = 0;
      if (node < 0) {
        for (let left = -1 - node; left > 0; left--) {
          const p = treeNumbers[numberAt++];
          value += p * visit(othersReach * p);
        }
        return value;
      }
      const set = Math.floor(node / players);
      const first = firstAction[set];
      const count = firstAction[set + 1] - first;
      if (node % players !== player) {
        for (let a = first; a < first + count; a++) value += policy[a] * visit(othersReach * policy[a]);
        return value;
      }
      const at = (next[set] += count) - count;
      for (let k = 0; k < count; k++) value += policy[first + k] * (regrets[at + k] = visit(othersReach));
      for (let k = 0; k < count; k++) regrets[at + k] = othersReach * (regrets[at + k] - value);
      return value;
    }
    visit(1);
  }

  /** A rule whose `updateAverage` sees each history's regret in `instant`. The sum is put back afterwards. */
  wrap(rule: Rule, instant: Float64Array): Rule {
    const { start, regrets } = this;
    const { firstAction, size } = this.form;
    const summed = new Float64Array(size);
    let index = 0;
    return {
      updateRegret(set, t) {
        // Read before the rule can write to it.
        index = set.index;
        rule.updateRegret(set, t);
      },
      updateAverage(set, t) {
        const first = firstAction[index];
        const end = firstAction[index + 1];
        for (let a = first; a < end; a++) summed[a] = instant[a];
        for (let at = start[index]; at < start[index + 1];) {
          for (let a = first; a < end; a++) instant[a] = regrets[at++];
          rule.updateAverage(set, t);
        }
        for (let a = first; a < end; a++) instant[a] = summed[a];
      },
      updatePolicy: (set, t) => rule.updatePolicy(set, t),
    };
  }
}
