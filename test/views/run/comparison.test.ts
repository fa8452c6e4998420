import assert from "node:assert/strict";
import { conclude, summarise } from "../../../lib/analysis/comparison.js";
import { comparison, comparisonTable } from "../../../lib/views/run/comparison.js";
import { assertSnapshot } from "../support.js";

/** A made-up comparison: each run climbs from 0 to its final score in four steps. */
function resultOf(finals: Record<string, number[]>): any {
  const runOf = (score, seed) => ({
    seed,
    dir: "",
    id: "",
    score,
    heldOut: score - 1,
    records: [0, 0.5, 0.75, 0.9, 1].map((share) => share * score),
  });
  const variants = summarise(new Map(Object.entries(finals).map(([name, scores]) => [name, scores.map(runOf)])));
  const seeds = variants[0].runs.map(({ seed }) => seed);
  return { task: "demo", candidates: 5, seeds, variants, conclusion: conclude(variants, true) };
}

describe("the views of a comparison", () => {
  const result = resultOf({ full: [9, 10, 11], close: [8, 9, 10], "<b>weak": [1, 2, 3] });

  it("draw a band and a line for each variant, or for those chosen", () => {
    assertSnapshot("comparison.svg", comparison(result));
    const bands = /aria-label="area">(.*?)<\/g>/.exec(comparison(result).markup)[1].match(/ d="[^"]*"/g);
    assert.deepEqual(
      bands.map((path) => path.split("L").length),
      [10, 10, 10],
    );
    assert.doesNotMatch(comparison(result, { variants: ["full"] }).markup, /close/);
    assert.throws(() => comparison(result, { variants: ["ful"] }), /some of these: full, close/);
    assert.throws(() => comparison(Promise.resolve(result) as any), /await/);
  });

  it("give intervals and verdicts, and keep names as text", () => {
    const view = comparisonTable(result);
    assert.match(String(view), /full +10\.0 ± 2\.5 +9\.0 ± 2\.5\nclose +9\.0 ± 2\.5 +-1\.0 ± 2\.9, unclear/);
    assert.match(String(view), /-8\.0 ± 2\.9, worse/);
    assert.doesNotMatch(view.markup + comparison(result).markup, /<b>weak/);
  });

  it("draw one seed without bands, even if nothing improved", () => {
    const { markup } = comparison(resultOf({ a: [0], b: [0] }));
    assert.match(markup, /One seed, so no bands/);
    assert.doesNotMatch(markup, /NaN|aria-label="area"/);
  });
});
