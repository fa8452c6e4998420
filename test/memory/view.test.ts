import assert from "node:assert/strict";
import { openMemory } from "../../lib/memory/memory.js";
import { memory as draw } from "../../lib/views/memory/graph.js";
import { layOut } from "../../lib/views/memory/layout.js";

describe("plot.memory", () => {
  async function picture(facts) {
    const memory = await openMemory({ path: ":memory:" });
    await memory.rememberAll(facts);
    return draw(await memory.graph({ history: true }).finally(() => memory.close())).markup;
  }

  it("draws names as text, and marks a relation that has ended", async () => {
    const relation = { from: { type: "<b>", name: "<script>" }, type: "a&b", to: "end" };
    const svg = await picture([{ relation, at: "2020-01-01", until: "2021-01-01" }]);
    for (const part of ["&lt;script&gt;", "&lt;b&gt;", "a&amp;b", "relation that has ended"])
      assert.ok(svg.includes(part), part);
    assert.doesNotMatch(svg, /<script|NaN/);
  });

  it("draws an empty memory, a loop, and the busiest part of a large one", async () => {
    assert.match(await picture([]), /0 entities/);
    assert.doesNotMatch(await picture([{ relation: { from: "f", type: "calls", to: "f" } }]), /NaN/);
    const star = await picture(
      Array.from({ length: 500 }, (_, i) => ({ relation: { from: `f${i}`, type: "calls", to: "hub" } })),
    );
    assert.match(star, /501 entities.*the 40 entities with the most relations.*>hub</s);
    assert.throws(() => draw({} as never), /takes await memory.graph/);
  });

  it("lays a chain out in order", () => {
    const chain = [3, 0, 4, 1, 2];
    const places = layOut(
      5,
      chain.slice(1).map((to, i) => [chain[i], to]),
    );
    const across = chain.map((i) => Math.round(4 * places[i].x)).join("");
    assert.ok(["01234", "43210"].includes(across), across);
  });
});
