import assert from "node:assert/strict";
import { recordOf } from "../../lib/evolution/evaluation/identity.js";
import { rules, tasks } from "../../lib/index.js";
import { restoreTask } from "../../lib/tasks/restore.js";

describe("a built-in task from a history", () => {
  const small = { games: ["kuhn_poker"], heldOut: [], fitness: "mean", threshold: 0.1 } as const;
  const variants = {
    cfr: tasks.cfr(),
    "the paper's cfr": tasks.cfr({ setting: "paper" }),
    "the paper's cfr, changed": tasks.cfr({ setting: "paper", cascade: false, fitness: "log" }),
    "a custom cfr": tasks.cfr({ ...small, iterations: 7, floor: 0.01, initial: ["DCFR", rules.source("cfr+")] }),
    psro: tasks.psro(),
    "the paper's psro": tasks.psro({ setting: "paper" }),
    "a custom psro": tasks.psro({ ...small, epochs: 3 }),
  };
  for (const [name, task] of Object.entries(variants)) {
    it(`rebuilds ${name}`, () => {
      const essence = (each) => [recordOf(each), each.initial, each.limits, each.cascade?.length, !!each.heldOut];
      assert.deepEqual(essence(restoreTask(JSON.parse(JSON.stringify(recordOf(task))))), essence(task));
    });
  }

  it("loads nothing that a history names", () => {
    const record = recordOf(tasks.cfr());
    for (const name of ["./task.js", "constructor", "fromFolder"]) {
      assert.throws(() => restoreTask({ ...record, name }), /is not built in. Give the task/);
    }
    for (const option of [{ initial: ["./rule.ts"] }, { harness: "x" }]) {
      assert.throws(() => restoreTask({ ...record, options: { ...record.options, ...option } }), /refuses/);
    }
  });

  it("reads no game's file that a history names, and asks for the task of a user's game", () => {
    const file = "test/solver/fixtures/toll.efg";
    const own = recordOf(tasks.cfr({ games: [file] }));
    const plain = recordOf(tasks.cfr());
    for (const record of [own, { ...plain, options: { ...plain.options, heldOut: [file] } }]) {
      assert.throws(() => restoreTask(record), /has a game that is not built in, ".*toll.efg.*". Give the task/);
    }
  });

  it("does not take a task of the same name for the built-in one", () => {
    assert.throws(() => restoreTask({ ...recordOf(tasks.cfr()), options: {} }), /is not the built-in one/);
  });
});
