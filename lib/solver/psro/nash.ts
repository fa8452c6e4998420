import { loadMaximin } from "./linear-program.js";
import type { MetaGame, MetaSolverModule } from "./meta-solver.js";
import type { PsroForm } from "./population.js";

/** An equilibrium of a two-player constant-sum meta-game, by linear program. Of several, HiGHS picks a vertex. */
export async function loadNash(): Promise<MetaSolverModule> {
  const maximin = await loadMaximin();
  const train = (game: MetaGame): Float64Array[] => {
    const forms = [matrixForm(game, 0), matrixForm(game, 1)];
    checkConstantSum(forms[0].payoffs, forms[1].payoffs, game.sizes);
    return forms.map((form) => maximin(form).plan);
  };
  return { createMetaSolver: () => ({ train }) };
}

/** The meta-game as a sequence form with one set each, in which `player` comes first. Only their payoffs are filled in. */
function matrixForm(game: MetaGame, player: number): PsroForm {
  const [own, other] = [game.sizes[player], game.sizes[1 - player]];
  const [size, rows] = [own + other, own * other];
  const payoffs = new Float64Array(rows);
  const sequences = new Int32Array(2 * rows);
  for (let j = 0; j < other; j++) {
    const pure = new Float64Array(other).fill(1, j, j + 1);
    payoffs.set(game.payoffs(player, [pure, pure]), j * own);
    for (let i = 0; i < own; i++) sequences[j * own + i] = i;
    sequences.fill(own + j, rows + j * own, rows + (j + 1) * own);
  }
  const sets = { firstSet: Int32Array.of(0, 1, 2), firstAction: Int32Array.of(0, own, size) };
  return { players: 2, size, ...sets, parent: Int32Array.of(size, size), rows, sequences, payoffs };
}

function checkConstantSum(first: Float64Array, second: Float64Array, [rows, columns]: readonly number[]): void {
  const scale = first.reduce((most, payoff) => Math.max(most, Math.abs(payoff)), 1);
  first.forEach((payoff, k) => {
    const sum = payoff + second[(k % rows) * columns + Math.floor(k / rows)];
    if (Math.abs(sum - first[0] - second[0]) > 1e-6 * scale) {
      throw new Error("nash needs a game whose payoffs always have the same sum. Use prd, rm or shor.");
    }
  });
}
