import assert from "node:assert/strict";
import { rules } from "../../lib/solver/rules.js";
import { cfr } from "../../lib/tasks/cfr.js";
import { assertClose } from "../solver/support.js";

/** A lone player takes the prize or nothing. */
const choice = (prize: number): any => ({
  name: "my choice",
  players: 1,
  root: "start",
  expand: (state: string) =>
    state === "start"
      ? { player: 0, infoset: "start", moves: ["take", "leave"].map((action) => [action, action]) }
      : { payoffs: [state === "take" ? prize : 0] },
});

describe("a user's game in tasks.cfr", () => {
  it("is scored in the sandbox, as a definition and as a file", async () => {
    const task = cfr({ games: [choice(3)], heldOut: ["test/solver/fixtures/toll.efg"], iterations: 10 });
    // CFR leaves the prize half the time in the first iteration, and never again.
    const { score, metrics } = await task.try(rules.source("cfr"));
    assertClose(metrics.my_choice, 3 / 2 / 10, 1e-12);
    assertClose(score!, -Math.log10(0.15), 1e-12);
    const heldOut = await task.try(rules.source("cfr"), { heldOut: true });
    assert.deepEqual([heldOut.status, Object.keys(heldOut.metrics)], ["ok", ["toll"]]);
  });

  it("is known by its contents", () => {
    const identity = (prize: number) => JSON.stringify(cfr({ games: [choice(prize)], heldOut: [] }).options);
    assert.equal(identity(3), identity(3));
    assert.notEqual(identity(3), identity(4));
  });
});
