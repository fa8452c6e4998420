import type { Circuit, Steps, Table } from "./aig.js";
import { rewire } from "./rewire.js";
import { decisions, factored, symmetric } from "./starts.js";

/** A race. Many first circuits are rewired briefly, and then ever fewer of them for ever longer. */
export function search(table: Table, start: Circuit | null, budget: Steps): Circuit {
  // EVOLVE-BLOCK-START
  const opening = 0.25;
  const finalists = 8;

  function first(turn: number): Circuit | null {
    if (turn % 4 === 1) return symmetric(table, { adders: budget.random() < 0.6 }, budget);
    if (turn % 4 === 2) return factored(table, budget);
    return decisions(table, { sift: 2, davio: turn % 8 === 3 ? 0.5 : 0 }, budget);
  }

  function heatFor(gates: number): number {
    return Math.min(0.3, 1.6 / Math.sqrt(gates)) * (0.5 + 0.7 * budget.random());
  }

  let field = start ? [start] : [];
  for (let turn = 0; turn === 0 || (budget.next() && budget.progress < opening); turn++) {
    const circuit = first(turn);
    if (circuit)
      field.push(rewire(circuit, { share: 0.025, sweeps: 1000, heat: heatFor(circuit.gates.length) }, budget));
    field = smallest(field, finalists);
  }
  for (let rounds = 6; rounds > 0; rounds--) {
    const share = (1 - budget.progress) / rounds / field.length;
    field = field.map((circuit) => rewire(circuit, { share, heat: heatFor(circuit.gates.length) }, budget));
    field = smallest(field, field.length * 0.55);
  }
  // EVOLVE-BLOCK-END
  return smallest(field, 1)[0];
}

function smallest(circuits: Circuit[], count: number): Circuit[] {
  return circuits.sort((a, b) => a.gates.length - b.gates.length).slice(0, Math.max(1, Math.round(count)));
}
