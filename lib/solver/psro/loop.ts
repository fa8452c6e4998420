// Policy-space response oracles. This file also runs in the sandbox, so it uses nothing of Node.
import { HalvedOracle } from "./halved-oracle.js";
import { InvalidMetaSolver, metaGame, type Oracle, toMixtures } from "./meta-game.js";
import type { MetaSolverModule, MetaSolverSetup } from "./meta-solver.js";
import { Population, type PsroForm } from "./population.js";
import { SequenceOracle } from "./sequence-oracle.js";
import { TensorOracle } from "./tensor-oracle.js";

export interface PsroJob {
  readonly form: PsroForm;
  /** combine.wat, assembled. */
  readonly kernel: Uint8Array<ArrayBuffer>;
  readonly epochs: number;
  /** The epochs after which the answer is wanted. */
  readonly stops: readonly number[];
  readonly parameters: MetaSolverSetup["parameters"];
  /**
   * The `training` of an earlier run, to grow the same populations again. Evaluation does not affect them, so this
   * lets the two meta-solvers run in different places.
   */
  readonly replay?: readonly Float64Array[][];
}

export interface PsroRecord {
  /** At each stop, the evaluation and training mixtures as weights of the game's actions. */
  readonly answers: readonly { readonly evaluation: Float64Array; readonly training: Float64Array }[];
  /** The training mixtures, for each size of the populations. */
  readonly training: readonly Float64Array[][];
  /** The payoffs that the meta-solver read. */
  readonly cost: number;
}

/** An entry of a tensor is read several times faster than a row of the payoff table. */
const ENTRIES_PER_ROW = 4;
/** With three or more players, a faster oracle is only worth setting up for a meta-solver that asks this often in one epoch. */
export const BUSY_QUERIES = 50;

/** Runs PSRO with exact best responses. Populations start with the uniform policy, and keep duplicates. */
export function runPsro(module: MetaSolverModule, job: PsroJob): PsroRecord {
  const { form, epochs, stops, parameters, replay } = job;
  const { players } = form;
  const { createMetaSolver } = module;
  if (typeof createMetaSolver !== "function") throw new InvalidMetaSolver("createMetaSolver is not exported");
  const solver = createMetaSolver({ players, epochs, parameters: { ...parameters } });
  if (typeof solver?.train !== "function") throw new InvalidMetaSolver("createMetaSolver returned no train function");

  const kernel = new WebAssembly.Module(job.kernel);
  const capacity = epochs + 1;
  const populations = Array.from({ length: players }, (_, player) => new Population(form, player, capacity, kernel));
  const table = new SequenceOracle(populations);
  const tensorIsCheaper = players === 2 || capacity ** players <= ENTRIES_PER_ROW * form.rows;
  const tensor = tensorIsCheaper ? new TensorOracle(populations, capacity, kernel) : undefined;
  const heavy = tensor ?? (players > 3 ? new HalvedOracle(populations) : table);
  const oracle = players > 2 ? untilBusy(table, heavy) : heavy;
  const meter = { cost: 0 };
  const backing = { oracle, meter, populations, hasTensor: tensorIsCheaper };

  function ask(name: "train" | "evaluate"): Float64Array[] {
    const sizes = populations.map(({ size }) => size);
    return toMixtures(solver[name]!(metaGame(backing, sizes)), sizes, name);
  }

  function actionWeights(mixtures: Float64Array[]): Float64Array {
    const weights = new Float64Array(form.size);
    populations.forEach((population, player) => population.write(mixtures[player], weights));
    return weights;
  }

  const answers: PsroRecord["answers"][number][] = [];
  const training: Float64Array[][] = [];
  for (let epoch = 0; ; epoch++) {
    const measured = stops.includes(epoch);
    const evaluation = measured && solver.evaluate ? ask("evaluate") : undefined;
    // A `train` that stands in for `evaluate` is called at every size even in a replay, since it may keep state.
    const own = replay && solver.evaluate ? undefined : ask("train");
    const mixtures = replay?.[epoch] ?? own!;
    training.push(mixtures);
    if (measured) answers.push({ evaluation: actionWeights(evaluation ?? own!), training: actionWeights(mixtures) });
    if (epoch === epochs) return { answers, training, cost: meter.cost };
    const earnings = populations.map((_, player) => table.earnings(player, mixtures));
    populations.forEach((population, player) => population.addBestResponse(earnings[player]));
  }
}

/** Answers from `light` until one size of the populations brings many queries, and from `heavy` ever after. */
function untilBusy(light: Oracle, heavy: Oracle): Oracle {
  let size = 0;
  let queries = 0;
  return {
    payoffs(player, mixtures) {
      if (queries < BUSY_QUERIES) {
        queries = mixtures[0].length === size ? queries + 1 : 1;
        size = mixtures[0].length;
      }
      return (queries < BUSY_QUERIES ? light : heavy).payoffs(player, mixtures);
    },
  };
}
