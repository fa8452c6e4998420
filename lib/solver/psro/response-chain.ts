import type { MetaGame } from "./meta-solver.js";

/** One player's switches. Each run of `size` entries is a line: states that differ only in their policy, worst first. */
interface Lines {
  readonly size: number;
  readonly state: Int32Array;
  /** The entries of the line that tie with this one run from `tieFrom` to `tieTo - 1`, counted from its start. */
  readonly tieFrom: Int32Array;
  readonly tieTo: Int32Array;
}

const MAX_SWEEPS = 3000;
/** Elimination takes the cube of the number of states. */
const MAX_ELIMINATED = 1000;

/**
 * AlphaRank's Markov chain on profiles of policies. One player switches at a time: at rate 1 - noise to a better
 * policy, at rate noise to a worse one, and at rate 1/2 on a tie.
 */
export class ResponseChain {
  readonly states: number;
  private readonly strides: number[];
  private readonly lines: Lines[];
  private mixesSlowly = false;

  constructor(private readonly game: MetaGame) {
    this.strides = game.sizes.map((_, player) => game.sizes.slice(0, player).reduce((a, b) => a * b, 1));
    this.states = game.sizes.reduce((a, b) => a * b);
    this.lines = game.sizes.map((_, player) => this.sortLines(player));
  }

  policyOf(player: number, state: number): number {
    return Math.floor(state / this.strides[player]) % this.game.sizes[player];
  }

  /** The stationary distribution, found from a guess. */
  stationary(noise: number, guess: Float64Array): Float64Array {
    const mass = this.mixesSlowly ? undefined : this.iterate(noise, guess.slice());
    if (mass) return mass;
    this.mixesSlowly = true;
    if (this.states <= MAX_ELIMINATED) return this.eliminate(noise);
    throw new Error(
      `alpharank: the chain on ${this.states} profiles mixes too slowly. The limit for such a chain is ${MAX_ELIMINATED}.`,
    );
  }

  private sortLines(player: number): Lines {
    const { game, states } = this;
    const size = game.sizes[player];
    const [state, tieFrom, tieTo] = [0, 1, 2].map(() => new Int32Array(states));
    for (let base = 0, at = 0; base < states; base++) {
      if (this.policyOf(player, base) !== 0) continue;
      const pure = game.sizes.map((n, p) =>
        new Float64Array(n).fill(1, this.policyOf(p, base), this.policyOf(p, base) + 1),
      );
      const payoffs = game.payoffs(player, pure);
      const order = Array.from(payoffs.keys()).sort((a, b) => payoffs[a] - payoffs[b]);
      let [from, to] = [0, 0];
      for (const policy of order) {
        const tolerance = 1e-14 + 1e-5 * Math.abs(payoffs[policy]);
        while (payoffs[order[from]] < payoffs[policy] - tolerance) from++;
        while (to < size && payoffs[order[to]] <= payoffs[policy] + tolerance) to++;
        state[at] = base + policy * this.strides[player];
        tieFrom[at] = from;
        tieTo[at++] = to;
      }
    }
    return { size, state, tieFrom, tieTo };
  }

  /** Damped Jacobi sweeps. On a sorted line the flows are running sums, so a sweep is linear in the states. */
  private iterate(noise: number, mass: Float64Array): Float64Array | undefined {
    const { states, lines } = this;
    const exit = new Float64Array(states);
    for (const { size, state, tieFrom, tieTo } of lines) {
      for (let k = 0; k < states; k++) {
        exit[state[k]] += noise * tieFrom[k] + 0.5 * (tieTo[k] - tieFrom[k] - 1) + (1 - noise) * (size - tieTo[k]);
      }
    }
    const inflow = new Float64Array(states);
    for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      inflow.fill(0);
      for (const own of lines) addInflow(own, noise, mass, inflow);
      let total = 0;
      for (let s = 0; s < states; s++) total += inflow[s] = 0.2 * mass[s] + (0.8 * Math.max(0, inflow[s])) / exit[s];
      let change = 0;
      for (let s = 0; s < states; s++) {
        change += Math.abs(inflow[s] / total - mass[s]);
        mass[s] = inflow[s] / total;
      }
      if (change < 1e-11) return mass;
    }
    return undefined;
  }

  /** The elimination of Grassmann, Taksar and Heyman, which never subtracts and so is accurate for any noise. */
  private eliminate(noise: number): Float64Array {
    const n = this.states;
    const rate = new Float64Array(n * n);
    for (const { size, state, tieFrom, tieTo } of this.lines) {
      for (let k = 0; k < n; k++) {
        for (let j = 0; j < size; j++) {
          rate[state[k] * n + state[k - (k % size) + j]] = j < tieFrom[k] ? noise : j < tieTo[k] ? 0.5 : 1 - noise;
        }
      }
    }
    for (let last = n - 1; last > 0; last--) {
      let exit = 0;
      for (let j = 0; j < last; j++) exit += rate[last * n + j];
      for (let i = 0; i < last; i++) {
        const share = (rate[i * n + last] /= exit);
        if (share > 0) for (let j = 0; j < last; j++) rate[i * n + j] += share * rate[last * n + j];
      }
    }
    const mass = new Float64Array(n).fill(1, 0, 1);
    for (let j = 1; j < n; j++) for (let i = 0; i < j; i++) mass[j] += mass[i] * rate[i * n + j];
    const total = mass.reduce((a, b) => a + b);
    return mass.map((p) => p / total);
  }
}

function addInflow(
  { size, state, tieFrom, tieTo }: Lines,
  noise: number,
  mass: Float64Array,
  inflow: Float64Array,
): void {
  // Each state sends to three ranges of its line, which are kept as the differences between neighbours.
  const steps = new Float64Array(size + 1);
  for (let first = 0; first < state.length; first += size) {
    let flow = 0;
    for (let k = first; k < first + size; k++) {
      const p = mass[state[k]];
      const own = k - first;
      flow += noise * p;
      // A state alone in its tie skips the middle range, whose rounding would swamp the small flows into it.
      if (tieTo[k] - tieFrom[k] === 1) {
        steps[own] -= noise * p;
        steps[own + 1] += (1 - noise) * p;
      } else {
        steps[tieFrom[k]] += (0.5 - noise) * p;
        steps[tieTo[k]] += (0.5 - noise) * p;
        inflow[state[k]] -= 0.5 * p;
      }
    }
    for (let j = 0; j < size; j++) {
      inflow[state[first + j]] += flow += steps[j];
      steps[j] = 0;
    }
  }
}
