import assert from "node:assert/strict";
import { InvalidRule } from "../../lib/solver/cfr.js";
import { loadGame } from "../../lib/solver/load.js";
import type { InfoSet, Rule, RuleModule, RuleSetup } from "../../lib/solver/rule.js";
import { findRule } from "../../lib/solver/rules.js";
import { assertClose, startSolver } from "./support.js";

const idle: Rule = { updateRegret() {}, updateAverage() {}, updatePolicy() {} };
const ruleWith = (parts: (setup: RuleSetup) => Partial<Rule>): RuleModule => ({
  createRule: (setup) => ({ ...idle, ...parts(setup) }),
});
const onKuhn = async (rule: RuleModule, parameters = {}) => startSolver(await loadGame("kuhn_poker"), rule, parameters);

describe("the CFR skeleton", () => {
  it("calls the components in order, by player and depth first", async () => {
    const { infosetNames } = await loadGame("kuhn_poker");
    const calls: string[] = [];
    const log = (what: string) => (set: InfoSet, t: number) =>
      void calls.push(`${t} ${set.player} ${infosetNames[set.index]} ${what}`);
    (await onKuhn(ruleWith(() => ({ updateRegret: log("R"), updateAverage: log("S"), updatePolicy: log("p") }))))(2);
    const first = ["J", "J pass bet", "Q", "Q pass bet", "K", "K pass bet"].map((name) => `0 P0 ${name}`);
    const second = ["Q pass", "Q bet", "K pass", "K bet", "J pass", "J bet"].map((name) => `1 P1 ${name}`);
    const expected = [0, 1].flatMap((t) =>
      [...first, ...second].flatMap((set) => [..."RSp"].map((what) => `${t} ${set} ${what}`)),
    );
    assert.deepEqual(calls, expected);
  });

  it("gives the reaches and regrets that uniform play has, in the opening and after it", async () => {
    const { infosetNames } = await loadGame("kuhn_poker");
    const seen: number[][] = [];
    const rule = ruleWith(({ instant }) => ({
      updateRegret(set) {
        if (infosetNames[set.index] !== "P0 K pass bet") return;
        seen.push([set.reach, set.counterfactualReach, ...instant.subarray(set.first, set.end)]);
      },
    }));
    (await onKuhn(rule))(4);
    assert.equal(seen.length, 4);
    // A king is dealt 1/3 of the time and meets a bet 1/2 of the time. Folding pays -1, and calling pays 2.
    for (const got of seen) [1 / 2, 1 / 6, -1.5 / 6, 1.5 / 6].forEach((value, k) => assertClose(got[k], value, 1e-15));
  });

  it("gives a rule nothing but numbers and tables with buffers of their own", async () => {
    let given: any;
    let record: any;
    (await onKuhn(ruleWith((setup) => ((given = setup), { updateRegret: (set) => void (record = set) }))))(1);
    const { regret, instant, policy, average, parameters, ...sizes } = given;
    for (const table of [regret, instant, policy, average]) assert.equal(table.buffer.byteLength, 8 * 24);
    assert.deepEqual([sizes, parameters], [{ size: 24, infosets: 12, players: 2, iterations: 1000 }, {}]);
    assert.deepEqual(
      Reflect.ownKeys(record).map((key) => typeof record[key]),
      Array(5).fill("number"),
    );
    record.index = "buffer";
    assert.equal(typeof record.counterfactualReach, "number");
  });

  it("never calls a method that a rule has put on a table", async () => {
    const rule = ruleWith(({ regret, instant, policy, average }) => {
      for (const table of [regret, instant, policy, average]) Object.setPrototypeOf(table, null);
      return {};
    });
    assertClose((await onKuhn(rule))(3).nashConv, 11 / 12, 1e-15);
  });

  for (const weight of [NaN, -1, Infinity, Number.MAX_VALUE]) {
    it(`refuses weights of ${weight}`, async () => {
      const policy = await onKuhn(
        ruleWith(({ policy }) => ({ updatePolicy: (_, t) => void policy.fill(t < 3 ? 1 : weight) })),
      );
      assert.throws(
        () => policy(5),
        (error) => error instanceof InvalidRule && /t = 3, updatePolicy/.test(error.message),
      );
      const average = await onKuhn(ruleWith(({ average }) => ({ updateAverage: () => void average.fill(weight) })));
      assert.throws(() => average(1), /updateAverage left/);
    });
  }

  it("names what a rule lacks", async () => {
    await assert.rejects(onKuhn({} as any), /must export createRule/);
    await assert.rejects(onKuhn(ruleWith(() => ({ updateAverage: undefined }))), /function updateAverage/);
  });
});

describe("DCFR", () => {
  // OpenSpiel 2.0.2's discounted_cfr.DCFRSolver and LCFRSolver on Kuhn poker, after 20 iterations.
  it("agrees with OpenSpiel's", async () => {
    assertClose((await onKuhn(findRule("dcfr").module))(20).nashConv, 0.023041266227530388, 1e-10);
  });

  it("is linear CFR when its parameters are 1", async () => {
    const runUntil = await onKuhn(findRule("dcfr").module, { alpha: 1, beta: 1, gamma: 1 });
    assertClose(runUntil(20).nashConv, 0.02170999974757204, 1e-10);
  });
});
