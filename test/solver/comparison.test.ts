import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { rules } from "../../lib/solver/rules.js";
import { createSolver } from "../../lib/tasks/stepper.js";

const stored = JSON.parse(readFileSync("datasets/cfr-comparison.json", "utf8"));
const at = (game: string, variant: string, iteration: number) =>
  stored.results.find((cell: any) => cell.game === game && cell.variant === variant).exploitability[
    stored.checkpoints.indexOf(iteration)
  ];

/** Anything under 1e-14 is rounding error. */
function assertWithinFactor(actual: number, expected: number, factor: number, what: string) {
  const ratio = Math.max(actual, 1e-14) / Math.max(expected, 1e-14);
  assert.ok(ratio < factor && ratio > 1 / factor, `${what}: ${actual}, against ${expected}`);
}

// Exploitability after 1,000 iterations, from a separate implementation of the same rules. Null was not run.
const columns = ["cfr", "cfr+", "lcfr", "dcfr", "pcfr+", "dpcfr+", "hs-pcfr+", "aod", "vad"];
const independent = {
  "Kuhn 2p": [9.4e-4, 8.7e-5, 9.4e-5, 1.5e-4, 2.4e-8, 1.1e-13, 0, 2.8e-11, 0],
  "Kuhn 3p": [1.3e-3, 1.1e-5, 5.0e-5, 7.5e-6, 2.8e-6, 2.0e-10, 6.0e-6, 1.4e-13, 6.3e-11],
  "Kuhn 4p": [1.5e-3, 1.3e-5, 4.4e-5, 3.4e-6, 1.9e-6, 1.1e-9, 0, 1.3e-13, 4.3e-12],
  "Leduc 2p": [1.2e-2, 2.5e-4, 5.2e-3, 1.8e-4, 7.1e-4, 9.0e-4, 9.6e-4, 3.2e-6, 1.9e-5],
  "Leduc 3p": [null, 2.3e-3, null, 1.3e-3, 5.3e-4, 1.1e-3, 6.0e-4, 5.3e-3, 9.8e-4],
  "Goofspiel 3": [7.9e-4, 1.8e-6, 1.8e-6, 3.5e-9, 3.5e-9, 0, 0, 0, 0],
  "Goofspiel 4": [5.4e-3, 2.7e-4, 6.4e-3, 4.1e-4, 1.0e-7, 4.8e-12, 0, 6.5e-12, 0],
  "Goofspiel 5": [8.2e-3, 3.6e-4, 1.0e-2, 3.0e-4, 4.7e-5, 7.3e-6, 6.6e-6, 7.0e-10, 2.6e-6],
  "Liar's Dice 4": [1.7e-3, 4.5e-5, 4.9e-4, 2.6e-5, 1.5e-6, 2.1e-10, 0, 9.9e-14, 0],
  "Liar's Dice 5": [2.0e-3, 4.6e-5, 7.1e-4, 1.7e-5, 1.8e-4, 4.5e-5, 5.8e-5, 3.3e-7, 4.2e-7],
  "Liar's Dice 6": [2.7e-3, 1.3e-4, 9.8e-4, 8.0e-5, 3.9e-4, 6.8e-4, 1.7e-3, 4.4e-5, 1.1e-4],
};

describe("datasets/cfr-comparison.json", () => {
  it("has every rule of the paper and every variant on every game", () => {
    assert.deepEqual([Object.keys(stored.games), rules.names.slice(0, 9)], [Object.keys(independent), columns]);
    assert.equal(stored.results.length, (9 + 7 + 4) * 11);
    for (const { exploitability } of stored.results) assert.equal(exploitability.length, stored.checkpoints.length);
  });

  for (const [game, row] of Object.entries(independent)) {
    it(`agrees with a separate implementation on ${game}, as stored`, () => {
      columns.forEach((rule, k) => {
        // This cell is 18 times off. Rounding alone moves it by more than that; see docs/figures.md.
        const chaotic = game === "Leduc 3p" && rule === "aod";
        if (row[k] === null || chaotic) return;
        assertWithinFactor(at(game, rule, 1000), row[k], rule === "aod" ? 10 : 2, rule);
      });
    });
  }

  // The three largest games would take minutes, so their cells are computed up to an early checkpoint.
  const LARGE = ["Leduc 3p", "Liar's Dice 6", "Goofspiel 5"];
  for (const [game, row] of Object.entries(independent)) {
    it(`is computed again for every rule on ${game}`, async () => {
      const until = LARGE.includes(game) ? stored.checkpoints.find((iteration) => iteration >= 10) : 1000;
      for (const [k, rule] of columns.entries()) {
        const { exploitability } = await (await createSolver(stored.games[game], { rule })).step(until);
        assertWithinFactor(exploitability, at(game, rule, until), 1.1, `${rule}, against the file`);
        if (until === 1000) assertWithinFactor(exploitability, row[k], rule === "aod" ? 10 : 2, rule);
      }
    });
  }

  it("is what the solver gives today, for every variant on 3-player Kuhn", async () => {
    const variants = {
      ...Object.fromEntries(columns.map((rule) => [rule, { rule }])),
      ...stored.ablations,
      ...stored.readings,
    };
    for (const [variant, options] of Object.entries<object>(variants)) {
      const solver = await createSolver(stored.games["Kuhn 3p"], { rule: "vad", ...options });
      for (const until of [501, 1000]) {
        const { exploitability } = await solver.step(until - solver.iteration);
        assertWithinFactor(exploitability, at("Kuhn 3p", variant, until), 1.1, `${variant} at ${until}`);
      }
    }
  });
});

describe("datasets/cfr-rounding.json", () => {
  const { game, checkpoints, runs } = JSON.parse(readFileSync("datasets/cfr-rounding.json", "utf8"));
  const runsOf = (rule: string) => runs.filter((run: any) => run.rule === rule);

  for (const rule of ["aod", "vad"]) {
    it(`has the separate implementation's ${rule} within its range`, () => {
      const expected = independent["Leduc 3p"][columns.indexOf(rule)]!;
      const last = Float64Array.from(runsOf(rule), (run: any) => run.exploitability.at(-1)).sort();
      assert.equal(last.length, 41);
      assert.ok(last[0] < expected && expected < last[40]);
      assertWithinFactor(runsOf(rule)[20].exploitability.at(-1), at("Leduc 3p", rule, 1000), 1.01, "with no nudge");
    });
  }

  it("is what the solver gives today, until rounding takes over", async () => {
    const [{ parameters, exploitability }] = runsOf("aod");
    const solver = await createSolver(game, { rule: "aod", parameters });
    assertWithinFactor((await solver.step(checkpoints.aod[0])).exploitability, exploitability[0], 1.01, "aod");
  });
});
