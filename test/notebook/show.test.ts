import assert from "node:assert/strict";
import { mock } from "node:test";
import { from } from "arquero";
import { cellEnd } from "../../lib/notebook/display.js";
import { live } from "../../lib/notebook/live.js";
import { show } from "../../lib/notebook/show.js";
import { candidate, runOf, solution } from "../views/support.js";

function printed(action: () => unknown) {
  const log = mock.method(console, "log", () => {});
  try {
    action();
  } finally {
    log.mock.restore();
  }
  return log.mock.calls.map((call) => call.arguments[0]);
}

describe("show, outside Jupyter", () => {
  const cases: [string, unknown, RegExp][] = [
    ["a run", runOf([1, 2]), /best 2, 2 candidates[^]*c1 +1.2346/],
    ["a candidate", candidate(), /c1 +1.2346[^]*x \* 1.5/],
    ["candidates", [candidate(), candidate({ id: "c2" })], /^id .*\nc1 .*\nc2 .*$/],
    ["an Arquero table", from([{ name: "a", n: 1 }]), /^name {2}n\na {5}1$/],
    ["a solution", solution("cfr", 1), /cfr: 2.50e-3 after 200 iterations[^]*nashConv/],
    ["a solution without a curve", { ...solution("cfr", 1), curve: undefined }, /^game .*nashConv/],
    ["anything else", 42, /^42$/],
  ];
  for (const [name, value, text] of cases) {
    it(`prints ${name}`, () => assert.match(printed(() => show(value)).join("\n"), text));
  }

  it("points out a missing await", () => assert.throws(() => show(Promise.resolve()), /await/));
});

describe("live", () => {
  it("has one listener per run, and draws a burst of changes once", () => {
    const scores = [1];
    const listeners = new Set<() => void>();
    const run = { ...runOf(scores), on: (_, listener) => (listeners.add(listener), () => listeners.delete(listener)) };
    let chart;
    assert.equal(printed(() => [live(run), (chart = live(run))]).length, 2);
    assert.equal(listeners.size, 1);
    const drawn = printed(() => {
      for (const score of [2, 3, 4]) {
        scores.push(score);
        listeners.forEach((listener) => listener());
      }
      cellEnd.publish(undefined);
      chart.stop();
    });
    assert.equal(drawn.length, 1);
    assert.match(drawn[0], /best 4/);
    assert.equal(listeners.size, 0);
  });
});
