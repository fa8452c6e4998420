import type { PsroForm } from "./population.js";

/** What player 0 can guarantee in a two-player game, and the plan that does it: a probability for each action. */
export type Maximin = (form: PsroForm) => { readonly value: number; readonly plan: Float64Array };

interface Highs {
  solve(problem: string): { Status: string; ObjectiveValue: number; Columns: Record<string, { Primal: number }> };
}

let loaded: Promise<Highs> | undefined;

/** The sequence-form linear program (Koller, Megiddo and von Stengel, 1994), once HiGHS has loaded. */
export async function loadMaximin(): Promise<Maximin> {
  const highs = await (loaded ??= import("highs").then((module) => (module.default as unknown as () => Highs)()));
  return (form) => {
    const { Status, ObjectiveValue, Columns } = highs.solve(writeProgram(form));
    if (Status !== "Optimal") throw new Error(`HiGHS did not solve the linear program: ${Status}.`);
    const length = form.firstAction[form.firstSet[1]];
    return {
      value: ObjectiveValue,
      plan: Float64Array.from({ length }, (_, a) => Math.max(0, Columns[`x${a}`].Primal)),
    };
  };
}

/** In CPLEX's LP format. x is player 0's plan, and v is what player 1 can hold them to from each set of theirs on. */
function writeProgram({ size, firstSet, firstAction, parent, rows, sequences, payoffs }: PsroForm): string {
  const flows = [`x${size} = 1`];
  const free = ["value free"];
  // One constraint for each of player 1's sequences: what it leads to is worth at least its set's value.
  const worth = new Map([[size, ["- value"]]]);
  for (let set = 0; set < parent.length; set++) {
    const actions = Array.from({ length: firstAction[set + 1] - firstAction[set] }, (_, k) => firstAction[set] + k);
    if (set < firstSet[1]) {
      flows.push(`${actions.map((a) => `x${a}`).join(" + ")} - x${parent[set]} = 0`);
    } else {
      free.push(`v${set} free`);
      worth.get(parent[set])!.push(`+ v${set}`);
      for (const a of actions) worth.set(a, [`- v${set}`]);
    }
  }
  for (let row = 0; row < rows; row++) {
    const payoff = payoffs[row];
    worth.get(sequences[rows + row])!.push(`${payoff < 0 ? "-" : "+"} ${Math.abs(payoff)} x${sequences[row]}`);
  }
  const guarantees = [...worth.values()].map((terms) => `${terms.join(" ")} >= 0`);
  const constraints = [...flows, ...guarantees].map((text, k) => `c${k}: ${text}`);
  return ["Maximize", "objective: value", "Subject To", ...constraints, "Bounds", ...free, "End"].join("\n");
}
