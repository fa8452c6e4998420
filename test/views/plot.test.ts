import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as Plot from "@observablehq/plot";
import { from } from "arquero";
import fc from "fast-check";
import { parseHTML } from "linkedom";
import { scoreRange, spread } from "../../lib/views/shared/layout.js";
import { plot } from "../../lib/views/plot.js";
import { scratch } from "../support/scratch.js";
import { assertSnapshot, candidate, runOf, solution } from "./support.js";

const run = runOf([1, 0.9, null, 1.4, -1e9, 1.2, 2, { score: 1.8, origin: "human" }, 2.5, 2.1, 1.1], {
  plain: 1,
  good: 2.3,
  better: 2.31,
});
const parse = (view) => parseHTML(`<html><body>${view.markup}</body></html>`).document;

describe("views", () => {
  const before = "function f(x) {\n  const y = x * 1.5;\n  return y;\n}\n";
  const snapshots = {
    "convergence.svg": () => plot.convergence(run),
    "exploitability.svg": () => plot.exploitability({ slow: solution("cfr", 0.5), fast: solution("dcfr", 2) }),
    "table.html": () => plot.table([candidate(), candidate({ status: "timeout", reason: "Over 10 s.", score: null })]),
    "candidate.html": () => plot.code(candidate()),
    "diff.html": () => plot.diff(before, before.replace("1.5", "x")),
  };
  for (const [name, draw] of Object.entries(snapshots)) it(`draws ${name}`, () => assertSnapshot(name, draw()));

  it("keeps text as text", () => {
    const text = `<b id="x">&\u0007`;
    const written = candidate({
      code: `${text}\n`,
      note: text,
      metrics: { [text]: 1 },
      files: { [text]: text, "a.ts": text },
    });
    for (const view of [
      plot.convergence(runOf([1, 2], { [text]: 1 }, text), { x: { label: text } }),
      plot.exploitability({ [text]: { ...solution("cfr", 1), game: text } }),
      plot.table([written]),
      plot.table(from([{ [text]: text }])),
      plot.code(written),
      plot.diff(`a ${text}`, `b ${text} ${text}`),
    ]) {
      assert.equal(parse(view).querySelector("#x"), null);
      assert.ok(parse(view).body.textContent!.includes(`<b id="x">&\uFFFD`));
      assert.ok(!`${view.markup}${view}`.includes("\u0007"));
    }
  });

  it("steps the best line through the records only, leaving out the banned", () => {
    const chart = plot.convergence(runOf([0, 2, 1, { score: 9, banned: true }, 4]), {
      ...{ width: 500, height: 400, marginTop: 0, marginBottom: 0, marginLeft: 0, marginRight: 0 },
      ...{ x: { insetLeft: 0, insetRight: 0 }, y: { domain: [0, 4] } },
    });
    const path = parse(chart).querySelector("[aria-label=line] path")!.getAttribute("d")!;
    assert.deepEqual([...new Set(path.slice(1).split("L"))], ["100,400", "200,400", "200,200", "500,200", "500,0"]);
  });

  it("stays small at 50,000 candidates, and says so", () => {
    const { markup } = plot.convergence(runOf(Array.from({ length: 50_000 }, (_, i) => i + (i % 7))));
    assert.ok(markup.length < 600_000);
    assert.match(markup, /50,000 candidates · dots thinned/);
  });

  it("draws a run of one candidate, and a solved game", () => {
    const solved = { game: "g", curve: [{ iteration: 1, exploitability: 0 }] };
    for (const chart of [plot.convergence(runOf([0])), plot.exploitability([solved, solved])]) {
      assert.doesNotMatch(chart.markup, /NaN|Infinity|undefined/);
      assert.ok(parse(chart).querySelector("circle"));
    }
  });

  it("restyles a copy, and saves it", () => {
    const chart = plot.convergence(run);
    const path = join(scratch(), "figures", "a.svg");
    const marks = [Plot.text(["mine"], { frameAnchor: "middle" })];
    chart.with({ width: 500, title: "Figure 1", color: { range: ["red", "tan", "blue", "gold"] }, marks }).save(path);
    const saved = readFileSync(path, "utf8");
    for (const part of [/^<svg [^>]*width="500"/, />Figure 1</, />mine</, /fill="red"/, />good 2.3000</])
      assert.match(saved, part);
    assert.doesNotMatch(chart.markup, /Figure 1/);
    assert.throws(() => chart.save(join(scratch(), "a.gif")), /saved as \.svg, \.pdf, \.png/);
  });

  it("diffs each changed file, and ignores line ends", () => {
    const [old, now] = [
      { a: "1\n", b: "2\n" },
      { a: "1\r\n", b: "3\n" },
    ].map((files) => candidate({ files }));
    assert.equal(String(plot.diff(old, now)), "b\n\n@@ -1,1 +1,1 @@\n-2\n+3");
    assert.equal(String(plot.diff("x", "x\n")), "No change.");
  });

  it("says how many rows it left out", () => {
    assert.equal(
      String(plot.table(from([{ n: 1 }, { n: 20 }, { n: 3 }]), { limit: 2 })),
      " n\n 1\n20\nThe first 2 of 3 rows.",
    );
  });

  it("names the mistake in its input", () => {
    assert.throws(() => plot.convergence(Promise.resolve(run) as any), /await/);
    assert.throws(() => plot.exploitability({ mine: { game: "g" } }), /mine has no curve.*curve: true/);
    assert.throws(() => plot.diff("a", undefined as any), /two programs/);
  });

  it("chooses a range that ignores terrible scores, even the first", () => {
    for (const [low, high] of [scoreRange([1, 2], [1, 2, 0.9, -1e9]), scoreRange([-1e9, 1, 2], [-1e9, 1, 2, 0.9])]) {
      assert.ok(low > 0.8 && low < 0.9 && high > 2 && high < 2.1);
    }
  });

  it("keeps labels apart, in order and in bounds", () => {
    const property = fc.property(fc.array(fc.integer({ min: 0, max: 200 }), { maxLength: 14 }), (wanted) => {
      const places = spread(
        wanted.sort((a, b) => a - b),
        14,
        0,
        200,
      );
      assert.equal(places.length, wanted.length);
      places.forEach((y, i) => assert.ok(y >= 0 && y <= 200 + 1e-9 && (i === 0 || y - places[i - 1] >= 14 - 1e-9)));
    });
    fc.assert(property, { seed: 1 });
    assert.deepEqual(spread([10, 100, 100], 14, 0, 200), [10, 93, 107]);
  });
});
