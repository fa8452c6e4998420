// CMA-ES with the default settings of Hansen's tutorial (arXiv 1604.00772), without its negative weights. The covariance
// is factored by Cholesky's method in place of an eigendecomposition, after Krause, Arbonès and Igel (2016).
import type { Random } from "../../../base/random.js";

type Vector = number[];

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const vector = <T>(length: number, at: (i: number) => T): T[] => Array.from({ length }, (_, i) => at(i));

export const defaultPopulation = (dimensions: number): number => 4 + Math.floor(3 * Math.log(dimensions));

/** A search distribution, which moves towards the points that it is told are better. */
export class CmaEs {
  #mean: Vector;
  #sigma: number;
  #covariance: Vector[];
  #factor: Vector[];
  #sigmaPath: Vector;
  #covariancePath: Vector;
  #generation = 0;
  #samples: { normal: Vector; step: Vector }[] = [];

  constructor(
    mean: readonly number[],
    sigma: number,
    private readonly population: number,
    private readonly random: Random,
  ) {
    const n = mean.length;
    [this.#mean, this.#sigma] = [[...mean], sigma];
    this.#covariance = this.#factor = vector(n, (i) => vector(n, (j) => Number(i === j)));
    this.#sigmaPath = this.#covariancePath = vector(n, () => 0);
  }

  /** The largest standard deviation of a coordinate. */
  get spread(): number {
    return this.#sigma * Math.sqrt(Math.max(...this.#covariance.map((row, i) => row[i])));
  }

  ask(): Vector[] {
    this.#samples = vector(this.population, () => {
      const normal = this.#mean.map(() => this.random.normal());
      return { normal, step: this.#factor.map((row) => sum(row.map((value, j) => value * normal[j]))) };
    });
    return this.#samples.map(({ step }) => step.map((value, i) => this.#mean[i] + this.#sigma * value));
  }

  /** Takes the scores of the points last asked for. Higher is better. */
  tell(scores: readonly number[]): void {
    const n = this.#mean.length;
    const raw = vector(this.population >> 1, (i) => Math.log((this.population + 1) / 2 / (i + 1)));
    const weights = raw.map((weight) => weight / sum(raw));
    const mass = 1 / sum(weights.map((weight) => weight ** 2));
    const cSigma = (mass + 2) / (n + mass + 5);
    const damping = 1 + 2 * Math.max(0, Math.sqrt((mass - 1) / (n + 1)) - 1) + cSigma;
    const cPath = (4 + mass / n) / (n + 4 + (2 * mass) / n);
    const cOne = 2 / ((n + 1.3) ** 2 + mass);
    const cMu = Math.min(1 - cOne, (2 * (mass - 1.75 + 1 / mass)) / ((n + 2) ** 2 + mass));

    const order = vector(this.population, (i) => i).sort((a, b) => scores[b] - scores[a] || 0);
    const chosen = weights.map((weight, rank) => ({ weight, ...this.#samples[order[rank]] }));
    const blend = (key: "normal" | "step"): Vector => vector(n, (i) => sum(chosen.map((s) => s.weight * s[key][i])));
    const follow = (path: Vector, rate: number, move: Vector): Vector =>
      path.map((value, i) => (1 - rate) * value + Math.sqrt(rate * (2 - rate) * mass) * move[i]);
    const step = blend("step");
    this.#mean = this.#mean.map((value, i) => value + this.#sigma * step[i]);

    this.#sigmaPath = follow(this.#sigmaPath, cSigma, blend("normal"));
    const length = Math.hypot(...this.#sigmaPath) / (Math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)));
    this.#sigma *= Math.exp((cSigma / damping) * (length - 1));

    // While the step size is still growing fast, the path would stretch the covariance too.
    const isRacing = length / Math.sqrt(1 - (1 - cSigma) ** (2 * ++this.#generation)) >= 1.4 + 2 / (n + 1);
    const path = (this.#covariancePath = follow(this.#covariancePath, cPath, isRacing ? step.map(() => 0) : step));
    const kept = 1 - cOne - cMu + (isRacing ? cOne * cPath * (2 - cPath) : 0);
    this.#covariance = this.#covariance.map((row, i) =>
      row.map(
        (value, j) =>
          kept * value + cOne * path[i] * path[j] + cMu * sum(chosen.map((s) => s.weight * s.step[i] * s.step[j])),
      ),
    );
    this.#factor = cholesky(this.#covariance);
  }
}

function cholesky(matrix: readonly Vector[]): Vector[] {
  const factor: Vector[] = matrix.map(() => []);
  for (const [i, row] of factor.entries()) {
    for (let j = 0; j <= i; j++) {
      const rest = matrix[i][j] - sum(row.map((value, k) => value * factor[j][k]));
      row.push(i === j ? Math.sqrt(Math.max(rest, 1e-14 * matrix[i][i])) : rest / factor[j][j]);
    }
  }
  return factor;
}
