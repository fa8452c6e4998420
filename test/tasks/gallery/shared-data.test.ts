// An extra: the published constructions are not part of the project, so this runs only beside a copy of them.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { binpack } from "../../../lib/tasks/gallery/binpack.js";
import { readConstruction } from "../../../lib/tasks/gallery/verify/file.js";
import { examine } from "../../../lib/tasks/gallery/verify/verify.js";
import { near } from "./support.js";

const folder = fileURLToPath(new URL("../../../../shared/data/constructions/", import.meta.url));

/** The values that their authors list, where the file's name does not end in it. */
const LISTED = {
  circles_n26: 2.6358627564136983,
  circles_n32: 2.937944526205518,
  circles_n26_nov2025: 2.6359830849176067,
  circles_n32_nov2025: 2.939572771206323,
  autocorr_c1: 1.5052939684,
  autocorr_c2: 0.8962799442,
  autocorr_c3: 1.4556427954,
  autocorr_c3_abs: 1.4687620697,
  erdos_min_overlap: 0.3809230351,
  heilbronn_triangle_n11: 0.0365298899,
  heilbronn_convex_n13: 0.030936889,
  heilbronn_convex_n14: 0.0278355715,
  binpack_or3: 100 * (212 / 201.2 - 1),
  binpack_weibull5k: 100 * (2067 / 1987.8 - 1),
};

(existsSync(folder) ? describe : describe.skip)("the published constructions (skipped without a copy)", () => {
  it("verify at their listed values, the November packings in floating point only", () => {
    const names = readdirSync(folder).map((file) => file.replace(".json", ""));
    assert.ok(names.length >= 23);
    for (const name of names) {
      const { value, exact } = examine(
        name.split("_")[0],
        readConstruction(`${folder}${name}.json`),
        name,
      ).verification;
      near(value, LISTED[name] ?? Number(/(\d+)(_mod2)?$/.exec(name)![1]), 1e-10);
      if (name.startsWith("circles")) assert.equal(exact, !name.endsWith("nov2025"));
    }
  });

  it("give first fit and best fit their published excess", async () => {
    for (const [name, expected] of Object.entries({ or3: ["5.74", "5.37"], weibull5k: ["4.23", "3.98"] })) {
      const task = binpack({ instances: (readConstruction(`${folder}binpack_${name}.json`) as any).instances });
      const outcomes = await Promise.all(Object.values(task.baselines).map((files) => task.try(files)));
      assert.deepEqual(
        outcomes.map(({ metrics }) => metrics.excess.toFixed(2)),
        expected,
      );
    }
  });
});
