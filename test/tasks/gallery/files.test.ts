// Constructions of our own, whose values can be worked out on paper, read from files as published ones are.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { binpack } from "../../../lib/tasks/gallery/binpack.js";
import { readConstruction } from "../../../lib/tasks/gallery/verify/file.js";
import { examine } from "../../../lib/tasks/gallery/verify/verify.js";
import { scratch } from "../../support/scratch.js";
import { near } from "./support.js";

function saved(data: object): any {
  const path = join(scratch(), "construction.json");
  writeFileSync(path, JSON.stringify(data));
  return readConstruction(path);
}

describe("a construction in a file", () => {
  it("verifies at its value: a grid of 16 circles, and one in a gap", () => {
    const grid = Array.from({ length: 16 }, (_, i) => [(i % 4) / 4 + 0.125, (i >> 2) / 4 + 0.125, 0.125]);
    const check = (radius) => examine("circles", saved({ circles: [...grid, [0.5, 0.5, radius]] }), "circles_n17");
    // The gap takes a radius of up to (√2 − 1) / 8 = 0.05178.
    near(check(0.0517).verification.value, 2.0517, 1e-12);
    assert.deepEqual([check(0.0517).verification.exact, check(0.0518).verification.valid], [true, false]);
  });

  it("gives first fit and best fit their excess", async () => {
    // First fit puts the 3 beside the 5, and needs a third bin. Best fit puts it beside the 7, and fills two.
    const { instances } = saved({ instances: [{ capacity: 10, items: [5, 7, 3, 5] }] });
    const task = binpack({ instances });
    const outcomes = await Promise.all(Object.values(task.baselines).map((files) => task.try(files)));
    assert.deepEqual(
      outcomes.map(({ metrics }) => metrics.excess),
      [50, 0],
    );
  });
});
