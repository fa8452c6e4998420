import assert from "node:assert/strict";
import { parseHTML } from "linkedom";
import { plot } from "../../../lib/views/plot.js";
import { assertSnapshot, recordOf } from "../support.js";

const CHARTS = ["convergence", "grid", "islands", "lineage", "pareto", "failures", "proposers", "heldOut"];
const VIEWS = [...CHARTS, "changes", "exchanges"];
const parse = (view) => parseHTML(`<html><body>${view.markup}</body></html>`).document;
const idsOf = (view) =>
  new Set([...parse(view).querySelectorAll("[data-id]")].map((mark) => mark.getAttribute("data-id")));
const failed = (reason, status = "error") => ({ score: null, status, reason });
const byModel = { origin: "model", proposer: "scripted", operator: "diff", usd: 0.01 };

const run = recordOf(
  [
    { score: 1, heldOut: 0.9 },
    { score: 2, heldOut: 1.7 },
    failed("ReferenceError: a is not defined"),
    { score: 1.5, parents: ["c0"] },
    failed("ReferenceError: total is not defined"),
    { score: 1.8, parents: ["c1"], origin: "human", proposer: "human", operator: "edit", note: "simpler", heldOut: 2 },
    failed("Over 10 s.", "timeout"),
    { score: 9, banned: true },
    { score: 4, parents: ["c5", "c3"], heldOut: 1.6, ...byModel },
  ],
  { plain: 2.5 },
);

describe("the views of a run", () => {
  for (const name of VIEWS.slice(1)) {
    const file = `${name.replace("O", "-o")}.${CHARTS.includes(name) ? "svg" : "html"}`;
    it(`draws ${file}`, () => assertSnapshot(file, plot[name](run)));
  }
  it("draws forks.svg", () =>
    assertSnapshot("forks.svg", plot.convergence({ run, fork: recordOf([1, 3], { plain: 2.5 }) })));

  const awkward = {
    "only its initial program": [0],
    "equal scores": [2, 2, 2, 2],
    "negative scores": [-5, -1e9, -3, -4],
    "huge scores": [-1e300, 1e299, 1e300],
    "tiny differences": [1, 1 + 1e-15, 1 + 2e-15],
    "a banned best": [1, { score: 5, banned: true }],
  };
  for (const [name, scores] of Object.entries(awkward)) {
    it(`copes with ${name}`, () => {
      const record = recordOf(scores);
      const views = [
        ...VIEWS.map((view) => plot[view](record)),
        ...(["cost", "time"] as const).map((x) => plot.convergence(record, { x })),
      ];
      for (const view of views) assert.doesNotMatch(view.markup, /NaN|Infinity|undefined/);
      assert.ok(idsOf(plot.grid(record)).has(record.best().id));
    });
  }

  it("gives each candidate's mark its id and a title", () => {
    assert.deepEqual(idsOf(plot.lineage(run)), new Set(["c0", "c1", "c5", "c3", "c8"]));
    for (const name of CHARTS) {
      const marks = [...parse(plot[name](run)).querySelectorAll("[data-id]")];
      assert.ok(marks.length > 0, name);
      for (const mark of marks) assert.ok(mark.textContent!.includes(mark.getAttribute("data-id")!), name);
    }
  });

  it("shows nothing that came after the generation asked for", () => {
    for (const name of VIEWS) assert.doesNotMatch(plot[name](run, { generation: 1 }).markup, /\bc[5-8]\b/, name);
    assert.throws(() => plot.lineage(run, { id: "c8", generation: 1 }), /made after generation 1/);
  });

  it("groups like reasons, and shares the progress out among proposers", () => {
    assert.match(String(plot.failures(run)), /\n2 +error: ReferenceError: … is not defined\n1 +timeout: Over 10 s\.$/);
    assert.match(String(plot.proposers(run)), /\n\+2 +scripted · diff: 1 tried.*\n\+1 +mutator.*\n 0 +human/);
  });

  it("draws grids of one feature and of three", () => {
    const features = ["a", "b", "c"].map((name) => ({ name, min: 0, max: 30, bins: 3 }));
    assert.match(String(plot.grid({ ...run, settings: { features: features.slice(0, 1) } })), /3 of 3 cells/);
    const three = { ...run, settings: { features } };
    assert.match(plot.grid(three, { features: ["c", "a"] }).markup, /any b[^]*c from 10, under 20/);
    assert.throws(() => plot.grid(three, { features: ["d"] }), /one or two of a, b, c/);
  });

  it("keeps HTML in code, notes, reasons and replies as text", () => {
    const text = `<b id="x">&\u0007`;
    const written = recordOf(
      [1, failed(text), { score: 2, heldOut: 1, ...byModel, proposer: text, note: text, code: text }],
      { [text]: 1 },
      text,
    );
    for (const name of VIEWS) assert.equal(parse(plot[name](written)).querySelector("#x"), null, name);
    for (const name of ["failures", "proposers", "heldOut", "changes", "exchanges"]) {
      assert.ok(parse(plot[name](written)).body.textContent!.includes(`<b id="x">&\uFFFD`), name);
    }
  });

  it("stays under 1 MB when 50,000 candidates are one line of records, and folds the line", function () {
    this.timeout(300_000);
    const long = recordOf(
      Array.from({ length: 50_000 }, (_, i) => ({ score: i, heldOut: i % 100, ...(i === 777 && { origin: "human" }) })),
    );
    for (const name of VIEWS) assert.ok(Buffer.byteLength(plot[name](long).markup) < 1e6, name);
    assert.match(String(plot.changes(long)), /^49,999 steps[^]*folded[^]*\nc777 ·[^]*\nc49999 ·/);
  });
});
