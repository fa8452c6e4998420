import { numberTuples } from "../../tree/tuples.js";
import type { Population } from "../population.js";
import { type Arena, bytesOf } from "./arena.js";
import type { Field, FieldPlan, Player } from "./player.js";

/** Payoffs for three or more players, from one pass over the game's payoff table for each two of them. */
export function tableField(populations: readonly Population[], most: number): FieldPlan {
  const players = populations.length;
  const longest = Math.max(...populations.map(({ length }) => length)) + 1;
  const rows = populations[0].payoffs.length;
  return {
    terms: Math.max(longest, most + 1),
    numbers: 2 * players * longest * (most + 3) + Math.ceil(players / 2) * (rows + 2) * (7 + 3 * players),
    build: (arena, own) => build(arena, own, populations),
  };
}

function build(arena: Arena, players: readonly Player[], populations: readonly Population[]): Field {
  const { mix } = arena.passes;
  // The mixtures' plans, and a 1 for a player who has no partner. What each sequence earns has the same layout.
  const plans = populations.map(({ length }) => arena.reserve(length).byteOffset);
  const one = arena.reserve(1).fill(1).byteOffset;
  const earned = arena.reserve((one - plans[0]) / 8 + 1);
  const gap = earned.byteOffset - plans[0];

  const sides = players.map((player, p) => {
    const population = populations[p];
    const { length } = population;
    const bytes = bytesOf(length);
    const byPolicy = arena.reserve(((player.count + 1) * bytes) / 8);
    player.tabulate(byPolicy, bytes / 8, (policy) => population.plan(policy));
    const bySequence = arena.reserve((length * player.bytes) / 8);
    player.groups.forEach(([policy], group) => {
      population.plan(policy).forEach((value, sequence) => (bySequence[(sequence * player.bytes) / 8 + group] = value));
    });
    return { player, length, bytes, plan: plans[p], byPolicy: byPolicy.byteOffset, bySequence: bySequence.byteOffset };
  });

  const addresses = populations.map(({ sequences }, p) => sequences.map((sequence) => plans[p] + 8 * sequence));
  const passes: Field[] = [];
  for (let p = 0; p < players.length; p += 2) {
    const far = multiplyAll(arena, addresses.toSpliced(p, 2), passes);
    const near = [addresses[p], addresses[p + 1] ?? far.map(() => one)];
    const payoffs = [populations[p].payoffs, populations[p + 1]?.payoffs ?? new Float64Array(far.length)];
    passes.push(earnings(arena, near, payoffs, far, gap));
  }

  return () => {
    for (const { player, bytes, plan, byPolicy } of sides) {
      mix(plan, bytes, byPolicy, bytes, player.weightsAt, player.count + 1);
    }
    earned.fill(0);
    for (const pass of passes) pass();
    for (const { player, length, plan, bySequence } of sides) {
      mix(player.payoffs, player.bytes, bySequence, player.bytes, plan + gap, length);
    }
  };
}

/** Given the addresses of each row's factors, gives that of their product. Each distinct product is computed once. */
function multiplyAll(arena: Arena, factors: readonly Int32Array[], passes: Field[]): Int32Array {
  const { multiply } = arena.passes;
  return factors.reduce((left, right) => {
    const { of, distinct } = numberTuples(left.length, 2, (row, k) => (k === 0 ? left : right)[row]);
    const products = arena.reserve(distinct).byteOffset;
    const list = arena.integers(3 * distinct);
    of.forEach((product, row) => list.set([left[row], right[row], products + 8 * product], 3 * product));
    const [first, end] = [list.byteOffset, list.byteOffset + list.byteLength];
    passes.push(() => multiply(first, end));
    return of.map((product) => products + 8 * product);
  });
}

/** Lays out the rows for `earn`, in groups that share both players' sequences. */
function earnings(arena: Arena, near: Int32Array[], payoffs: Float64Array[], far: Int32Array, gap: number): Field {
  const { of, distinct } = numberTuples(far.length, 2, (row, k) => near[k][row]);
  const groups = Array.from({ length: distinct }, (): number[] => []);
  of.forEach((group, row) => groups[group].push(row));
  // Loops of one length follow each other, so that the processor can foresee their ends.
  groups.sort((a, b) => a.length - b.length);
  const heads = arena.integers(3 * distinct);
  const numbers = arena.reserve(5 * groups.reduce((twos, { length }) => twos + Math.ceil(length / 2), 0));
  const integers = new Int32Array(numbers.buffer, numbers.byteOffset);
  let at = 0;
  groups.forEach((rows, group) => {
    for (let k = 0; k < rows.length; k += 2, at += 5) {
      rows.slice(k, k + 2).forEach((row, i) => numbers.set([payoffs[0][row], payoffs[1][row]], at + 2 * i));
      integers.set([far[rows[k]], far[rows[k + 1] ?? rows[k]]], 2 * at + 8);
    }
    heads.set([near[0][rows[0]], near[1][rows[0]], numbers.byteOffset + 8 * at], 3 * group);
  });
  const { earn } = arena.passes;
  const [first, end, rows] = [heads.byteOffset, heads.byteOffset + heads.byteLength, numbers.byteOffset];
  return () => earn(first, end, rows, gap);
}
