// PRD and RM as they run when they are called by name: every step of meta-solvers/prd.ts and rm.ts, in vector
// instructions and on the distinct policies only. The tests hold the two versions together.
import { Arena, loadModules, type Modules } from "./dynamics/arena.js";
import { matrixField } from "./dynamics/matrix-field.js";
import { type FieldPlan, groupEqual, Player } from "./dynamics/player.js";
import { spanField } from "./dynamics/span-field.js";
import { tableField } from "./dynamics/table-field.js";
import { type Backing, backingOf } from "./meta-game.js";
import type { MetaGame, MetaSolverModule, MetaSolverSetup, Weights } from "./meta-solver.js";
import * as prd from "./meta-solvers/prd.js";
import * as rm from "./meta-solvers/rm.js";

type Method = "prd" | "rm";

export async function loadDynamics(method: Method): Promise<MetaSolverModule> {
  const modules = await loadModules();
  return {
    createMetaSolver(setup) {
      const plain = { prd, rm }[method].createMetaSolver(setup);
      return { train: (game) => solve(modules, method, setup.parameters, game) ?? plain.train(game) };
    },
  };
}

function solve(
  modules: Modules,
  method: Method,
  { steps = 100_000, stepSize = 0.001, floor = 1e-6, exploration = 1e-6 }: MetaSolverSetup["parameters"],
  game: MetaGame,
): Weights | undefined {
  const backing = backingOf(game);
  const groups =
    backing.populations?.map(groupEqual) ?? game.sizes.map((length) => Array.from({ length }, (_, k) => [k]));
  const most = Math.max(...groups.map(({ length }) => length));
  const plan = planField(method, game.players, backing, most);
  if (!plan) return undefined;

  const arena = new Arena(modules, plan.terms, plan.numbers + game.players * Player.numbers(most));
  const players = groups.map((own) => new Player(arena, own));
  const setPayoffs = plan.build(arena, players);
  const { prd: replicate, rm: match } = arena.passes;
  let step = 0;
  for (; step < steps; step++) {
    setPayoffs();
    for (let p = 0; p < players.length; p++) {
      const { stateAt, stateEnd, payoffs, weightsAt, size } = players[p];
      if (method === "prd") replicate(stateAt, stateEnd, payoffs, weightsAt, size, stepSize, floor);
      else match(stateAt, stateEnd, payoffs, weightsAt, size, exploration);
    }
  }
  for (const { size } of players) backing.meter.cost += step * size;
  return players.map((player) => player.totals());
}

/** Nothing, where the oracle's own tensor is as quick: RM's mixtures have few policies above the floor. */
function planField(method: Method, players: number, backing: Backing, most: number): FieldPlan | undefined {
  const { oracle, populations, hasTensor } = backing;
  if (players === 2) return matrixField(oracle, most);
  if (populations && !hasTensor) return tableField(populations, most);
  return players === 3 && method === "prd" ? spanField(oracle, most) : undefined;
}
