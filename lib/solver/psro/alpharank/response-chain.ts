import { Anderson } from "./anderson.js";
import { balance, type Basins, findBasins } from "./basins.js";
import { eliminate } from "./eliminate.js";
import { addInflow, countSwitches, type Lines } from "./lines.js";

/** The iteration ends when a sweep and a balancing of the sinks change no mass by more than this share of itself. */
const TOLERANCE = 1e-12;
const MAX_SWEEPS = 3000;
/** Every sweep solves a chain on the sinks' blocks, in the cube of their number. */
const MAX_SINKS = 200;
/** A chain that the sweeps cannot solve is eliminated, in the cube of its states. */
const MAX_ELIMINATED = 1000;
/** The share of a state's mass that a sweep keeps. With none, mass could go round a cycle for ever. */
const DAMPING = 0.1;
/** The acceleration assumes a linear step. Above this relative change it is not, and acceleration can stall. */
const NEARLY_LINEAR = 0.02;

/**
 * AlphaRank's Markov chain. One player switches at a time: at rate 1 - noise to each better policy, at rate noise to
 * each worse one, and at rate 1/2 on a tie. Profiles that differ only by copies are one state, with all their mass.
 */
export class ResponseChain {
  readonly states: number;
  private readonly better: Float32Array;
  private readonly worse: Float32Array;
  private readonly basins: Basins;
  private readonly anderson: Anderson;
  private readonly next: Float64Array;
  private sweepsFail: boolean;

  constructor(private readonly players: readonly Lines[]) {
    this.states = players[0].order.length;
    this.better = new Float32Array(this.states);
    this.worse = new Float32Array(this.states);
    for (const lines of players) countSwitches(lines, this.better, this.worse);
    this.basins = findBasins(players, this.states);
    this.anderson = new Anderson(this.states);
    this.next = new Float64Array(this.states);
    this.sweepsFail = this.basins.sinks > MAX_SINKS;
  }

  /** The stationary distribution, found from a positive guess, which it overwrites. */
  stationary(noise: number, guess: Float64Array): Float64Array {
    if (!this.sweepsFail && this.iterate(noise, guess)) return guess;
    this.sweepsFail = true;
    if (this.states <= MAX_ELIMINATED) return eliminate(this.rates(noise), this.states);
    const fault = this.basins.sinks > MAX_SINKS ? `has more than ${MAX_SINKS} sinks` : "mixes too slowly";
    throw new Error(
      `alpharank: the chain on ${this.states} distinct profiles ${fault}. The limit for such a chain is ${MAX_ELIMINATED}.`,
    );
  }

  /** Returns whether it converged. */
  private iterate(noise: number, mass: Float64Array): boolean {
    const { anderson, next } = this;
    anderson.forget();
    for (let sweeps = 0; sweeps < MAX_SWEEPS; sweeps++) {
      this.sweep(noise, mass);
      const change = this.rescale(balance(this.players, this.basins, noise, next), mass);
      if (change > TOLERANCE && change < NEARLY_LINEAR) {
        anderson.advance(mass, next);
        continue;
      }
      mass.set(next);
      if (change <= TOLERANCE) return true;
      anderson.forget();
    }
    return false;
  }

  /** A Jacobi sweep: sets `next` to the masses whose outflows would match the present inflows. */
  private sweep(noise: number, mass: Float64Array): void {
    const { next, better, worse } = this;
    next.fill(0);
    for (const lines of this.players) addInflow(lines, noise, mass, next);
    for (let s = 0; s < next.length; s++) {
      next[s] = DAMPING * mass[s] + ((1 - DAMPING) * next[s]) / ((1 - noise) * better[s] + noise * worse[s]);
    }
  }

  /** Scales `next` by its blocks' factors, to a sum of 1. Returns its largest relative difference from `mass`. */
  private rescale(factors: Float64Array, mass: Float64Array): number {
    const { next } = this;
    const { blockOf } = this.basins;
    let total = 0;
    for (let s = 0; s < next.length; s++) total += next[s] *= factors[blockOf[s]];
    let change = 0;
    for (let s = 0; s < next.length; s++) change = Math.max(change, Math.abs(1 - mass[s] / (next[s] /= total)));
    return change;
  }

  private rates(noise: number): Float64Array {
    const rate = new Float64Array(this.states ** 2);
    for (const { size, copies, bases, stride, order, tieFrom, tieTo } of this.players) {
      for (let k = 0; k < this.states; k++) {
        const base = bases[Math.floor(k / size)];
        const row = (base + stride * order[k]) * this.states + base;
        for (let j = 0; j < size; j++) {
          const group = order[k - (k % size) + j];
          rate[row + stride * group] = copies[group] * (j < tieFrom[k] ? noise : j < tieTo[k] ? 0.5 : 1 - noise);
        }
      }
    }
    return rate;
  }
}
