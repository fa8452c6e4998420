import { readSource } from "../sources.js";
import * as alpharank from "./alpharank.js";
import { loadDynamics } from "./dynamics.js";
import type { MetaSolverModule } from "./meta-solver.js";
import * as shor from "./meta-solvers/shor.js";
import * as uniform from "./meta-solvers/uniform.js";
import { loadNash } from "./nash.js";

export interface BuiltInMetaSolver {
  readonly name: string;
  /** The names that it reads from `setup.parameters`. */
  readonly parameters: readonly string[];
  /** It needs more than one self-contained file, so it has no text to evolve. */
  readonly native?: boolean;
  load(): Promise<MetaSolverModule>;
  /** Why it cannot run, if it cannot. */
  refusal?(players: number): string | undefined;
}

const BUILT_IN: readonly BuiltInMetaSolver[] = [
  { name: "uniform", parameters: [], load: async () => uniform },
  {
    name: "nash",
    parameters: [],
    native: true,
    load: loadNash,
    refusal: (players) => (players > 2 ? `nash needs two players, and this game has ${players}` : undefined),
  },
  { name: "prd", parameters: ["steps", "stepSize", "floor"], load: () => loadDynamics("prd") },
  { name: "rm", parameters: ["steps", "exploration"], load: () => loadDynamics("rm") },
  { name: "alpharank", parameters: [], native: true, load: async () => alpharank },
  { name: "shor", parameters: ["blend", "momentum", "diversity", "annealEpochs"], load: async () => shor },
];

/** The built-in meta-solvers of PSRO. */
export const metaSolvers = {
  names: Object.freeze(BUILT_IN.map((solver) => solver.name)),
  /** A meta-solver's TypeScript text, ready to be edited, injected into a run or evolved. */
  source(name: string): string {
    const solver = findMetaSolver(name);
    if (solver.native) {
      const others = BUILT_IN.filter(({ native }) => !native).map((other) => other.name);
      throw new Error(`${solver.name} is not one self-contained file, so it has no source. ${others.join(", ")} have.`);
    }
    return readSource(`psro/meta-solvers/${solver.name}.ts`);
  },
};

export function findMetaSolver(name: string): BuiltInMetaSolver {
  const solver = BUILT_IN.find((solver) => solver.name === String(name).trim().toLowerCase());
  if (solver) return solver;
  throw new Error(`Unknown meta-solver ${JSON.stringify(name)}. They are ${metaSolvers.names.join(", ")}.`);
}
