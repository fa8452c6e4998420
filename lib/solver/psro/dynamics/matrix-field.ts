import type { Oracle } from "../meta-game.js";
import type { FieldPlan } from "./player.js";

/** Payoffs for two players, from their matrices. `most` bounds a player's groups. */
export function matrixField(oracle: Oracle, most: number): FieldPlan {
  return {
    terms: most + 1,
    numbers: 2 * (most + 1) ** 2,
    build(arena, players) {
      const [first, second] = players.map((own, p) => {
        const other = players[1 - p];
        const matrix = arena.reserve(((other.count + 1) * own.bytes) / 8);
        const against = (policy: number): Float64Array[] =>
          players.map((each) => each.pure(each === other ? policy : 0));
        other.tabulate(matrix, own.bytes / 8, (policy) => own.pick(oracle.payoffs(p, against(policy))));
        return matrix.byteOffset;
      });
      const { mix } = arena.passes;
      const [a, b] = players;
      return () => {
        mix(a.payoffs, a.bytes, first, a.bytes, b.weightsAt, b.count + 1);
        mix(b.payoffs, b.bytes, second, b.bytes, a.weightsAt, a.count + 1);
      };
    },
  };
}
