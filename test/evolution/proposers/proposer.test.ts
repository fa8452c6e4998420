import assert from "node:assert/strict";
import { closeRuns, curveTask, start } from "../../support/tasks.js";

describe("a proposer of one's own", () => {
  afterEach(closeRuns);
  const scale = {
    name: "scale",
    propose: ({ parent, random }) => parent.code.replace("return ", `return ${random.next()} + `),
  };

  it("makes the children from text, the same for the same seed", async () => {
    const [one, other] = [await start(curveTask(), { model: scale }), await start(curveTask(), { model: scale })];
    await Promise.all([one.step(), other.step()]);
    const { origin, proposer, operator, status, code } = one.candidates()[1];
    assert.deepEqual([origin, proposer, operator, status], ["custom", "scale", "change", "ok"]);
    assert.match(code, /return 0\.\d+ \+ /);
    assert.deepEqual(one.candidates(), other.candidates());
  });

  it("takes its share in an ensemble, and is kept within the markers", async () => {
    const outside = { name: "outside", propose: ({ parent }) => `${parent.code}\nexport const more = 1;` };
    const run = await (await start(curveTask(), { batch: 20, ensemble: [{ model: scale, weight: 1 }, outside] })).step();
    const made = new Set(run.candidates().map(({ proposer, status }) => `${proposer} ${status}`));
    assert.deepEqual([...made].sort(), ["initial ok", "outside rejected", "scale ok"]);
  });

  it("is told what it should have returned", async () => {
    const run = await start(curveTask(), { model: { name: "lazy", propose: () => ({ code: "x" }) } });
    await assert.rejects(run.step(), /The proposer lazy returned \{ code: 'x' \}, not code, \{ files \}/);
    await assert.rejects(start(curveTask(), { model: { propose: () => "" } }), /needs a name/);
  });

  it("cannot record a success with no program, or a donor that it was not shown", async () => {
    const step = async (propose) => (await start(curveTask(), { model: { name: "odd", propose } })).step();
    await assert.rejects(
      step(() => ({ status: "ok", reason: "done" })),
      /the status "ok" needs a program/,
    );
    await assert.rejects(
      step(({ parent }) => ({ files: parent.files, donors: ["nobody"] })),
      /donors must list ids of its inspirations/,
    );
  });
});
