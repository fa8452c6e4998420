import assert from "node:assert/strict";
import { Island, migrate } from "../../../lib/evolution/population/archive.js";
import { cellOf } from "../../../lib/evolution/program/features.js";

const member = (id, score, cell, size = 10) => ({ id, score, cell: [cell], size });
const ids = (island) => island.elites().map(({ id }) => id);

describe("archive", () => {
  it("keeps the best of each cell, and on a tie the newer unless it is longer", () => {
    const island = new Island();
    const offers = [member("a", 1, 0), member("b", 3, 1), member("c", 2, 0), member("d", 1, 1), member("e", 0, 2)];
    [...offers, member("f", 0, 2), member("g", 0, 2, 11)].forEach((each) => island.offer(each));
    assert.deepEqual(ids(island), ["b", "c", "f"]);
  });

  it("can keep one of a kind, which leaves a cell to a worse program that behaves otherwise", () => {
    const behaving = (id, score, cell, size, metrics = { full: 1 } as object): any => ({
      ...member(id, score, cell, size),
      metrics,
    });
    const offers = [
      behaving("long", 3, 2, 30),
      behaving("short", 3, 0, 10),
      behaving("twin", 3, 1, 20),
      behaving("other", 3, 3, 40, { full: 2 }),
      behaving("worse", 1, 1, 20),
      behaving("blind", 2, 4, 10, { size: 2 }),
      behaving("also blind", 2, 5, 20, { size: 2 }),
    ];
    const kept = (oneOfAKind: boolean) => {
      const island = new Island();
      offers.forEach((each) => island.offer(each, oneOfAKind));
      return ids(island);
    };
    assert.deepEqual(kept(true), ["short", "other", "blind", "also blind", "worse"]);
    assert.deepEqual(kept(false), ["short", "twin", "long", "other", "blind", "also blind"]);
  });

  it("moves each best one step round the ring", () => {
    const islands = [3, 2, 1].map((score, i) => {
      const island = new Island();
      island.offer(member(`m${i}`, score, i));
      return island;
    });
    migrate(islands);
    assert.deepEqual(islands.map(ids), [
      ["m0", "m2"],
      ["m0", "m1"],
      ["m1", "m2"],
    ]);
  });

  it("bins features linearly or by ratio, with outliers in the outer bins", () => {
    const features = [
      { name: "cost", min: 0, max: 10, bins: 5 },
      { name: "size", min: 1, max: 1000, bins: 3, log: true },
    ];
    const cell = (cost, size) => cellOf(features, { metrics: { cost }, size, novelty: 0 });
    assert.deepEqual(
      [cell(5, 50), cell(-1, 0), cell(99, 5000), cell(undefined, 5)],
      [
        [2, 1],
        [0, 0],
        [4, 2],
        [0, 0],
      ],
    );
  });
});
