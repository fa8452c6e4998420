import { loadGame } from "../../../lib/solver/load.js";
import { assessRecord, psroJob } from "../../../lib/solver/psro/job.js";
import { runPsro } from "../../../lib/solver/psro/loop.js";
import { metaGame } from "../../../lib/solver/psro/meta-game.js";
import type { MetaSolverModule } from "../../../lib/solver/psro/meta-solver.js";
import { combineBinary } from "../../../lib/solver/psro/sources.js";
import { Tensor } from "../../../lib/solver/psro/tensor.js";
import { assertClose } from "../support.js";

export const GOOFSPIEL_4 = "goofspiel(imp_info=True,num_cards=4,points_order=descending)";

export const loadKernel = async () => new WebAssembly.Module(await combineBinary());

/** A meta-game from a flat tensor per player, in which the last player's policy varies fastest. */
export async function fixedGame(sizes: number[], payoffs: number[][]) {
  const tensor = new Tensor(sizes.length, Math.max(...sizes), await loadKernel());
  Object.assign(tensor.sizes, sizes);
  const strides = sizes.map((_, p) => sizes.slice(p + 1).reduce((a, b) => a * b, 1));
  const profile = (k: number) => sizes.map((size, p) => Math.floor(k / strides[p]) % size);
  payoffs.forEach((own, player) => own.forEach((payoff, k) => tensor.set(player, profile(k), payoff)));
  return metaGame({ oracle: tensor, meter: { cost: 0 } }, sizes);
}

/** Runs PSRO on this thread, and assesses its last epoch. */
export async function finalResult(name: string, module: MetaSolverModule, epochs: number) {
  const game = await loadGame(name);
  const job = { ...(await psroJob(game, epochs)), stops: [epochs] };
  const trace = assessRecord(game.form, job.stops, runPsro(module, job));
  return { ...trace, training: trace.curve[0].training };
}

export function assertMixtures(actual: readonly ArrayLike<number>[], expected: number[][], tolerance: number) {
  expected.forEach((mixture, p) => mixture.forEach((x, k) => assertClose(actual[p][k], x, tolerance, `${p}, ${k}`)));
}
