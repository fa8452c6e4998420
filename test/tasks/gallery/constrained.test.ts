import assert from "node:assert/strict";
import { Random } from "../../../lib/base/random.js";
import { packing } from "../../../lib/tasks/gallery/programs/circles-model.js";
import { type Constrained, solve } from "../../../lib/tasks/gallery/programs/constrained.js";
import { triangles } from "../../../lib/tasks/gallery/programs/heilbronn-model.js";
import { spread } from "../../../lib/tasks/gallery/programs/ratio-model.js";
import { near } from "./support.js";

/** The least x + 2y in the unit disc is −√5. The second constraint is slack there. */
const disc: Constrained = ([x, y], gradient, limit) => {
  const force = limit(x * x + y * y - 1);
  gradient[0] += 1 + 2 * x * force + limit(x - 0.5);
  gradient[1] += 2 + 2 * y * force;
  return x + 2 * y;
};

describe("the constrained optimiser", () => {
  it("reaches a known optimum to its tolerance, or to rounding", () => {
    near(solve(disc, Float64Array.of(3, 3)), -Math.sqrt(5), 1e-6);
    const x = Float64Array.of(3, 3);
    near(solve(disc, x, { tolerance: 0 }), -Math.sqrt(5), 1e-13);
    near(Math.hypot(...x), 1, 1e-15);
  });

  it("gives up above the cutoff, and where nothing is feasible", () => {
    assert.equal(solve(disc, Float64Array.of(3, 3), { cutoff: -2.3 }), Infinity);
    near(solve(disc, Float64Array.of(3, 3), { cutoff: -2.2 }), -Math.sqrt(5), 1e-6);
    const impossible: Constrained = ([x], gradient, limit) => ((gradient[0] += limit(x) - limit(1 - x)), 0);
    assert.equal(solve(impossible, Float64Array.of(0)), Infinity);
  });

  const models = { packing, spread: spread(2), triangle: triangles(false), convex: triangles(true) };
  for (const [name, model] of Object.entries(models)) {
    it(`gets the true gradient from ${name}`, () => {
      const random = new Random(name);
      const x = Float64Array.from({ length: 15 }, () => 1.6 * random.next() - 0.3);
      const penalised = (point, gradient = new Float64Array(15)) => {
        let penalty = 0;
        const limit = (excess) => ((penalty += Math.max(0, excess + 0.5) ** 2 / 2), Math.max(0, excess + 0.5));
        return model(point, gradient, limit) + penalty;
      };
      const gradient = new Float64Array(15);
      penalised(x, gradient);
      x.forEach((at, i) =>
        near(gradient[i], (penalised(x.with(i, at + 1e-6)) - penalised(x.with(i, at - 1e-6))) / 2e-6, 1e-6),
      );
    });
  }
});
