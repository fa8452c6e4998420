import assert from "node:assert/strict";
import { multiples } from "../../../lib/views/games/multiples.js";

const solved = (game: string, rule: string, last: number) => ({
  game,
  rule,
  curve: [
    { iteration: 1, exploitability: 1 },
    { iteration: 100, exploitability: last },
  ],
});

describe("plot.multiples", function () {
  this.timeout(60_000);

  it("draws a line for each solution in its game's panel, with zero at the floor", () => {
    const solutions = [solved("a<b", "x", 0), solved("a<b", "y", 0.1), solved("second", "x", 0.01)];
    const { markup } = multiples(solutions, { floor: 1e-4, columns: 1 });
    const lines = markup.split('aria-label="line"')[1];
    assert.deepEqual(
      lines
        .split("<g ")
        .slice(1)
        .map((panel) => panel.split("<path").length - 1),
      [2, 1],
    );
    for (const text of [">a&lt;b<", ">second<", ">1e-4<"]) assert.ok(markup.includes(text), text);
    assert.doesNotMatch(markup, /NaN|Infinity/);
  });

  it("says what it needs", () => {
    assert.throws(() => multiples([{ game: "a" }]), /each with a curve/);
    assert.throws(() => multiples([solved("a", "x", 1)], { columns: 0 }), /columns/);
  });
});
