import assert from "node:assert/strict";
import { policy } from "../../../lib/views/games/policy.js";

const solution = {
  game: "demo",
  policy: { "P1 <b>": { fold: 0, call: 1 }, "P0 K": { fold: 0.25, call: 0.75 }, "P0 J": { fold: 0.5, call: 0.5 } },
};

describe("plot.policy", function () {
  this.timeout(60_000);

  it("draws each action as wide as its probability, in order of name", () => {
    const { markup } = policy(solution);
    const bars = markup.split('aria-label="bar"')[1].split("</g>")[0];
    const widths = [...bars.matchAll(/ width="([\d.]+)"/g)].map(([, width]) => Number(width));
    const shares = widths.map((width) => Math.round((100 * width) / widths[5]));
    assert.deepEqual(shares, [50, 50, 25, 75, 0, 100]);
    for (const text of [">P1 &lt;b&gt;<", ">call 0.75<"]) assert.ok(markup.includes(text), text);
    assert.doesNotMatch(markup, /NaN|<b>|>fold 0.00</);
  });

  it("chooses sets by text, pattern and limit, and says how many it shows", () => {
    assert.equal(
      String(policy(solution, { match: "K" })),
      "Policy\n1 of 3 information sets\nP0 K: fold 0.250, call 0.750",
    );
    assert.match(String(policy(solution, { match: /^P0/g })), /2 of 3.*\nP0 J.*\nP0 K/);
    assert.match(String(policy(solution, { limit: 1 })), /1 of 3.*\nP0 J[^\n]*$/);
  });

  it("names a mistake", () => {
    assert.throws(() => policy(Promise.resolve(solution) as any), /await solve/);
    assert.throws(() => policy(solution, { match: "Q" }), /matches "Q". One is named "P1 <b>"/);
    assert.throws(() => policy(solution, { limit: 0 }), /limit must be at least 1/);
  });
});
