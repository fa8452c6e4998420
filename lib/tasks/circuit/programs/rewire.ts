import { Builder, type Circuit, inputsOf, MAX_GATES, type Steps } from "./aig.js";
import { Network } from "./network.js";
import { Resubstitution } from "./resubstitute.js";

export interface Rewiring {
  /** It stops when it has spent this share of the whole budget. Default 1. */
  readonly share?: number;
  /** It also stops after this many moves for each gate. Default: no limit. */
  readonly sweeps?: number;
  /** The chance that a move may add a gate, at first. Default 0.1. */
  readonly heat?: number;
  /** The same at the end. Default 0. */
  readonly finalHeat?: number;
}

const WORK_PER_STEP = 600_000;
/** The most gates that one move may add. */
const MAX_SLACK = 4;
const TRIES = 8;

/**
 * Simulated annealing. A move rebuilds a random gate from other nodes, and may change it on the rows where no output sees
 * that. The result has the same outputs as `circuit`, and is the smallest that the walk met.
 */
export function rewire(circuit: Circuit, options: Rewiring, budget: Steps): Circuit {
  const { share = 1, sweeps = Infinity, heat = 0.1, finalHeat = 0 } = options;
  const builder = new Builder(circuit.inputs);
  let best = builder.finish(builder.include(circuit, inputsOf(circuit.inputs)));
  if (!budget.next() || best.gates.length > MAX_GATES) return best;
  const network = new Network(best, budget);
  const resubstitution = new Resubstitution(network, budget);
  const began = budget.progress;
  const allowed = Math.min(share, 1 - began);
  for (let swept = 0, paid = WORK_PER_STEP; network.size > 0;) {
    const done = Math.max(swept / sweeps, (budget.progress - began) / allowed);
    if (!(done < 1 && allowed > 0)) break;
    const chance = heat + (finalHeat - heat) * done;
    let slack = 0;
    while (slack < MAX_SLACK && network.hasRoom && budget.random() < chance) slack++;
    const gate = network.order[budget.pick(network.size)];
    swept += 1 / network.size;
    for (let tries = 0; tries < TRIES; tries++) if (resubstitution.move(gate, slack)) break;
    // A large circuit shrinks at nearly every move at first, and a copy takes longer than a move.
    if (network.size < best.gates.length - (network.size >> 8)) best = network.toCircuit();
    for (; paid < network.work; paid += WORK_PER_STEP) budget.next();
  }
  return network.size <= best.gates.length ? network.toCircuit() : best;
}
