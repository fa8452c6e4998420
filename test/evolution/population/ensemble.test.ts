import assert from "node:assert/strict";
import { pickByYield } from "../../../lib/evolution/population/bandit.js";
import { Random } from "../../../lib/base/random.js";
import { adding, scripted } from "../../support/scripted.js";
import { closeRuns, curveTask, start } from "../../support/tasks.js";

const higherIsBetter = () => curveTask({ evaluate: (program) => program.call("f", 1) });
const by = (run, name, from = 0) =>
  run.candidates().filter(({ proposer, generation }) => proposer === name && generation >= from);

describe("ensembles (scripted models)", () => {
  afterEach(closeRuns);

  it("prefer, of two arms that gain alike, the cheaper", () => {
    const yields = [
      { tries: 100, reward: 20, usd: 5 },
      { tries: 100, reward: 20, usd: 0.1 },
    ];
    const picks = Array.from({ length: 1000 }, (_, i) => pickByYield([0, 1], (arm) => yields[arm], new Random(i)));
    const dear = picks.filter((arm) => arm === 0).length;
    assert.ok(dear > 20 && dear < 100, `${dear}`);
  });

  it("move the work to the model whose children gain, unless weights are given", async () => {
    const good = scripted((_, i) => adding(i + 1), { name: "good" });
    const bad = scripted((_, i) => adding(-i - 1), { name: "bad" });
    const bandit = await (await start(higherIsBetter(), { ensemble: [good, bad], batch: 10 })).until({ generation: 8 });
    assert.ok(by(bandit, "good", 4).length >= 40);
    const fixed = await start(higherIsBetter(), { ensemble: [good, { model: bad, weight: 9 }], batch: 10 });
    assert.ok(by(await fixed.until({ generation: 5 }), "bad").length >= 40);
  });

  it("give a strong model only the best parents, and the tuner only the constants of written programs", async () => {
    const strong = scripted((_, i) => adding(i + 0.5), { name: "strong" });
    const ensemble = [{ model: "mutator", weight: 1 }, { model: strong, top: 1 }, "tuner"];
    const run = await (await start(curveTask(), { ensemble, batch: 12, selection: "mixed" })).until({ generation: 8 });
    assert.ok(by(run, "strong").length > 0 && by(run, "tuner").length > 0);
    for (const { generation, parents } of by(run, "strong")) {
      assert.equal(run.candidate(parents[0]).score, run.best({ generation: generation - 1 }).score);
    }
    for (const { parents, operator } of by(run, "tuner")) {
      assert.ok(["strong", "tuner"].includes(run.candidate(parents[0]).proposer));
      assert.equal(operator, "constants");
    }
  });

  it("name what is wrong with them", async () => {
    const model = scripted();
    await assert.rejects(start(curveTask(), { ensemble: [model], model }), /either model or ensemble/);
    await assert.rejects(start(curveTask(), { ensemble: [model, model] }), /has scripted twice/);
    await assert.rejects(start(curveTask(), { ensemble: [{ model, top: 3 }] }), /takes any parent/);
    await assert.rejects(start(curveTask(), { ensemble: [{ model, wieght: 3 }] }), /unknown option wieght/);
  });
});
