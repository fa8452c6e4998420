import assert from "node:assert/strict";
import { Random } from "../../../../lib/base/random.js";
import { block, load, search } from "./support.js";

/** The median loss of three seeds. */
async function reached(initial, loss, steps) {
  const results: any[] = [];
  for (const seed of [1, 2, 3]) results.push(await search(initial, loss, steps, seed));
  return results.map((result) => result.loss).sort((a, b) => a - b)[1];
}

const sum = (numbers) => numbers.reduce((total, value) => total + value, 0);

describe("a search with the mutator", function () {
  this.timeout(120_000);

  it("brings f(3) to within 0.001 of 9", async () => {
    const initial = block("export function f(x: number) { return x * 1.5; }");
    assert.ok((await reached(initial, ({ f }) => Math.abs(f(3) - 9), 200)) < 1e-3);
  });

  it("fits a formula of two variables to its values", async () => {
    const random = new Random("points");
    const points = Array.from({ length: 30 }, () => [2 * random.normal(), 2 * random.normal()]);
    const loss = ({ f }) => sum(points.map(([x, y]) => (f(x, y) - (x * x + 2.5 * x * y - y)) ** 2));
    const initial = block("export function f(x: number, y: number) {\n  return x;\n}");
    const left = (await reached(initial, loss, 600)) / loss(load(initial));
    assert.ok(left < 0.1, `${left} of the error is left`);
  });

  it("turns worst-fit bin packing into a rule as good as best fit", async () => {
    const random = new Random("items");
    const items = Array.from({ length: 120 }, () => 10 + random.int(60));
    const binsUsed = ({ priority }) => {
      const rooms: number[] = [];
      for (const item of items) {
        const open = [...rooms.keys()].filter((i) => rooms[i] >= item);
        if (open.length === 0) rooms.push(100 - item);
        else rooms[open.reduce((a, b) => (priority(item, rooms[b]) > priority(item, rooms[a]) ? b : a))] -= item;
      }
      return rooms.length;
    };
    const initial = block("export function priority(item: number, room: number): number {\n  return room;\n}");
    const bestFit = binsUsed({ priority: (_, room) => -room });
    assert.ok(binsUsed(load(initial)) > bestFit);
    assert.ok((await reached(initial, binsUsed, 150)) <= bestFit);
  });

  it("tunes a table of constants", async () => {
    const wanted = [3.14, -0.7, 42, 0.05, 0, 1.618];
    const loss = ({ table }) => sum(wanted.map((value, i) => Math.abs(table[i] - value)));
    assert.ok((await reached(block("export const table = [1, 1, 1, 1, 1, 1];"), loss, 600)) < 0.5);
  });
});
