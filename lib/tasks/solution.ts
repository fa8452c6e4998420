import { type Assessment, type NamedPolicy, namePolicy } from "../solver/exploitability.js";
import type { Game } from "../solver/tree/game.js";
import type { CurvePoint, Trace } from "../solver/trace.js";

/** A game, and how good the average policy of a solve is. */
export interface Solution extends Assessment {
  /** The game string in one fixed spelling, or the name of a file or of your own game. */
  readonly game: string;
  /** A built-in rule's name, or `custom`. */
  readonly rule: string;
  readonly nodes: number;
  /** The number of information sets of each player. */
  readonly infosets: readonly number[];
  readonly iterations: number;
  /** The time that the iterations alone took. */
  readonly solveSeconds: number;
  /** Empty unless it was asked for. */
  readonly curve: readonly CurvePoint[];
  /** The average policy. It is built when first read, and left out when the solution is printed or made into JSON. */
  readonly policy: NamedPolicy;
}

export function toSolution(game: Game, rule: string, iterations: number, trace: Trace): Solution {
  const { nashConv, exploitability, values, curve, solveSeconds } = trace;
  let named: NamedPolicy | undefined;
  const solution: Solution = {
    ...{ game: game.name, rule, nodes: game.nodes, infosets: [...game.infosets], iterations },
    ...{ nashConv, exploitability, values, curve, solveSeconds },
    get policy() {
      return (named ??= namePolicy(game, trace.policy));
    },
  };
  return Object.defineProperty(solution, "policy", { enumerable: false });
}

/** A short run makes VAD-CFR, and rules bred from it, look useless, so the user is told why. */
export function warnIfUnaveraged({ averaged }: Pick<Trace, "averaged">, rule: string, iterations: number): void {
  if (averaged) return;
  console.warn(
    `Warning: at iteration ${iterations}, the ${rule} rule has added nothing to its average, so the answer is the ` +
      "uniform policy. VAD-CFR averages only after its warm start (warmStart, by default 500 iterations).",
  );
}
