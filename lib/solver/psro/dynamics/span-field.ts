// PRD's mixtures move smoothly, so that for hundreds of steps they stay within rounding of a space of few dimensions.
// Payoffs are linear in each mixture. So the tensor is read once for each vector of a basis of that space, and a step
// reads only the small tensor of the bases. Every step checks the distance, and adds a vector when it is too great.
import type { Oracle } from "../meta-game.js";
import type { Arena } from "./arena.js";
import type { Field, FieldPlan, Player } from "./player.js";

/** How far a mixture may be from the one whose payoffs are computed. */
const TOLERANCE = 1e-13;
/** A basis starts afresh when it has this many vectors. */
const RANK = 12;

/** Payoffs for three players whose mixtures change slowly. */
export function spanField(oracle: Oracle, most: number): FieldPlan {
  const side = most + 2;
  return {
    terms: Math.max(side, RANK),
    numbers: 3 * side * (side + RANK + 2) ** 2,
    build: (arena, players) => build(arena, players, oracle),
  };
}

function build(arena: Arena, players: readonly Player[], oracle: Oracle): Field {
  const bases = players.map((player) => new Basis(arena, player));
  const cores = players.map((_, p) => new Core(arena, oracle, p, bases));
  const added = (p: number): void => {
    cores[(p + 2) % 3].addOuter();
    cores[(p + 1) % 3].addInner();
  };
  bases.forEach((_, p) => added(p));
  return () => {
    for (let p = 0; p < 3; p++) if (bases[p].follow()) added(p);
    for (const core of cores) core.setPayoffs();
  };
}

/** Vectors that span a player's `weights`. The first is the floor's, and the others are orthonormal. */
class Basis {
  rank = 1;
  /** The weights in this basis. */
  readonly coordinates: Float64Array;
  readonly coordinatesAt: number;
  private readonly length: number;
  /** The vectors twice over, for sums over vectors and for sums over entries. */
  private readonly vectors: Float64Array;
  private readonly entries: Float64Array;
  private readonly nearest: Float64Array;

  constructor(
    private readonly arena: Arena,
    readonly player: Player,
  ) {
    this.length = player.bytes / 8 + 2;
    this.coordinates = arena.reserve(RANK);
    this.coordinatesAt = this.coordinates.byteOffset;
    this.vectors = arena.reserve(RANK * this.length).fill(1, 0, 1);
    this.entries = arena.reserve(this.length * RANK).fill(1, 0, 1);
    this.nearest = arena.reserve(this.length);
  }

  addressOf(vector: number): number {
    return this.vectors.byteOffset + 8 * this.length * vector;
  }

  /** Sets the coordinates. Returns whether that took a new last vector. */
  follow(): boolean {
    const { player, nearest, length } = this;
    this.project(player.weightsAt);
    if (this.arena.passes.distance(nearest.byteOffset, player.weightsAt, 8 * length) <= TOLERANCE ** 2) return false;
    if (this.rank === RANK) this.rank = 1;
    const vector = this.vectors.subarray(this.rank * length, (this.rank + 1) * length);
    vector.set(player.weights);
    // The first round leaves little but rounding, and the second makes that orthogonal.
    for (let round = 0; round < 2; round++) {
      this.project(vector.byteOffset);
      for (let k = 0; k < length; k++) vector[k] -= nearest[k];
      const norm = Math.hypot(...vector) || 1;
      for (let k = 0; k < length; k++) vector[k] /= norm;
    }
    for (let k = 0; k < length; k++) this.entries[k * RANK + this.rank] = vector[k];
    this.rank++;
    this.project(player.weightsAt);
    return true;
  }

  private project(point: number): void {
    const { mix } = this.arena.passes;
    const { rank, length, coordinatesAt } = this;
    mix(coordinatesAt, 8 * rank, this.entries.byteOffset, 8 * RANK, point, length - 1);
    mix(this.nearest.byteOffset, 8 * length, this.vectors.byteOffset, 8 * length, coordinatesAt, rank);
  }
}

/** One player's payoffs against each pair of vectors of the next player's (outer) and the last's (inner) basis. */
class Core {
  private readonly mix: Arena["passes"]["mix"];
  private readonly own: Player;
  private readonly outer: Basis;
  private readonly inner: Basis;
  /** The bytes of a slab: the player's payoffs against one thing of the outer player's and each of the inner's. */
  private readonly slab: number;
  /** Addresses: a slab for each outer weight, a slab for each outer vector, the core, and room to work in. */
  private readonly tensor: number;
  private readonly slabs: number;
  private readonly core: number;
  private readonly partial: number;

  constructor(arena: Arena, oracle: Oracle, p: number, bases: readonly Basis[]) {
    this.mix = arena.passes.mix;
    [this.outer, this.inner] = [bases[(p + 1) % 3], bases[(p + 2) % 3]];
    const [own, outer, inner] = [(this.own = bases[p].player), this.outer.player, this.inner.player];
    const width = own.bytes / 8;
    const slab = (inner.count + 1) * width;
    const tensor = arena.reserve((outer.count + 1) * slab);
    const mixtures = bases.map(({ player }) => player.pure(0));
    outer.tabulate(tensor, slab, (first) => {
      const payoffs = new Float64Array(slab);
      mixtures[(p + 1) % 3] = outer.pure(first);
      inner.tabulate(payoffs, width, (second) => {
        mixtures[(p + 2) % 3].fill(0)[second] = 1;
        return own.pick(oracle.payoffs(p, mixtures));
      });
      return payoffs;
    });
    this.slab = 8 * slab;
    this.tensor = tensor.byteOffset;
    this.slabs = arena.reserve(RANK * slab).byteOffset;
    this.core = arena.reserve(RANK * RANK * width).byteOffset;
    this.partial = arena.reserve(RANK * width).byteOffset;
  }

  addOuter(): void {
    const { outer, slab } = this;
    const last = outer.rank - 1;
    this.mix(this.slabs + last * slab, slab, this.tensor, slab, outer.addressOf(last), outer.player.count + 1);
    for (let k = 0; k < this.inner.rank; k++) this.fill(last, k);
  }

  addInner(): void {
    for (let k = 0; k < this.outer.rank; k++) this.fill(k, this.inner.rank - 1);
  }

  setPayoffs(): void {
    const { mix, outer, inner, partial } = this;
    const { bytes, payoffs } = this.own;
    mix(partial, inner.rank * bytes, this.core, RANK * bytes, outer.coordinatesAt, outer.rank);
    mix(payoffs, bytes, partial, bytes, inner.coordinatesAt, inner.rank);
  }

  private fill(first: number, second: number): void {
    const { inner } = this;
    const { bytes } = this.own;
    const [out, slab] = [this.core + (first * RANK + second) * bytes, this.slabs + first * this.slab];
    this.mix(out, bytes, slab, bytes, inner.addressOf(second), inner.player.count + 1);
  }
}
