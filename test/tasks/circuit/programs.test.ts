import assert from "node:assert/strict";
import fc from "fast-check";
import { search } from "../../../lib/tasks/circuit/programs/main.js";
import { rewire } from "../../../lib/tasks/circuit/programs/rewire.js";
import { decisions, factored, symmetric } from "../../../lib/tasks/circuit/programs/starts.js";
import { circuits, ones, tableOf, tabulate, within } from "./support.js";

describe("the building blocks for circuits", () => {
  it("build a right first circuit of any table", () => {
    const tables = fc
      .tuple(fc.integer({ min: 1, max: 6 }), fc.array(fc.nat(7), { minLength: 64, maxLength: 64 }))
      .map(([inputs, values]) => tableOf(inputs, 3, (x) => values[x]));
    fc.assert(
      fc.property(tables, fc.nat(), (table, seed) => {
        const starts = within(
          9,
          (b) => [decisions(table, {}, b), decisions(table, { davio: 0.7 }, b), factored(table, b)],
          seed,
        );
        for (const start of starts) assert.deepEqual(tabulate(start!), table);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it("sort or count the inputs that are symmetric, and only those", () => {
    for (let size = 3; size <= 9; size++) {
      // The lowest input is outside the group.
      const table = tableOf(size + 1, 3, (x) => (ones(x >> 1) * 5 + 3) ^ (7 * (x & 1) * (ones(x >> 1) & 1)));
      for (const adders of [false, true]) {
        assert.deepEqual(tabulate(within(9, (b) => symmetric(table, { adders }, b), size)!), table);
      }
    }
    assert.equal(
      within(9, (b) =>
        symmetric(
          tableOf(4, 4, (x) => x),
          {},
          b,
        ),
      ),
      null,
    );
  });

  it("keep any circuit's outputs while rewiring, and never return a larger one", () => {
    fc.assert(
      fc.property(circuits(fc.integer({ min: 1, max: 11 }), 60), (circuit) => {
        const rewired = within(3, (budget) => rewire(circuit, { heat: 0.4 }, budget));
        assert.deepEqual(tabulate(rewired), tabulate(circuit));
        assert.ok(rewired.gates.length <= circuit.gates.length);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("keep the rare rows that a sample misses", () => {
    const table = tableOf(13, 3, (x) => Number(x === 5461) + 2 * Number(x % 64 === x >> 7) + 4 * Number(x > 8100));
    const first = within(9, (budget) => decisions(table, { sift: 0 }, budget));
    const rewired = within(100, (budget) => rewire(first, { heat: 0.2 }, budget));
    assert.deepEqual(tabulate(rewired), table);
    assert.ok(rewired.gates.length < first.gates.length);
  });

  // A full adder needs 7 gates, and the majority of five needs 10. A chain of adders has 3 + 7 + 7.
  for (const [name, table, gates] of [
    ["a full adder", tableOf(3, 2, ones), 7],
    ["the majority of five", tableOf(5, 1, (x) => Number(ones(x) > 2)), 10],
    ["an adder of 3 bits", tableOf(6, 4, (x) => (x & 7) + (x >> 3)), 17],
  ] as const) {
    it(`find ${gates} gates for ${name}`, () => {
      const found = within(150, (budget) => search(table, null, budget));
      assert.deepEqual(tabulate(found), table);
      assert.equal(found.gates.length, gates);
    });
  }
});
