import assert from "node:assert/strict";
import { InvalidRule } from "../../lib/solver/cfr.js";
import { loadGame } from "../../lib/solver/load.js";
import type { InfoSet, Rule, RuleModule, RuleSetup } from "../../lib/solver/rule.js";
import { findRule, rules } from "../../lib/solver/rules.js";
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

  it("mixes the players' sets in a simultaneous update, each with its own owner and reaches", async () => {
    const game = await loadGame("kuhn_poker");
    const seen: string[] = [];
    const rule = ruleWith(() => ({
      updateRegret: (set) =>
        void seen.push(`${set.player} ${game.infosetNames[set.index]} 1/${Math.round(1 / set.counterfactualReach)}`),
    }));
    (await startSolver(game, rule, {}, "simultaneous"))(1);
    assert.equal(seen.length, 12);
    assert.deepEqual(seen.slice(0, 4), ["0 P0 J 1/3", "1 P1 Q pass 1/6", "0 P0 J pass bet 1/6", "1 P1 Q bet 1/6"]);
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

describe("forced moves", () => {
  // Of its 32 information sets, the 16 that follow the highest bid allow only a challenge.
  const DICE = "liars_dice(dice_sides=2)";

  it("are shown to a rule unless it asks to skip them", async () => {
    for (const [skipForcedMoves, expected] of [
      [undefined, 32],
      [true, 16],
    ] as const) {
      let calls = 0;
      const rule = ruleWith(() => ({ updateRegret: () => void calls++, skipForcedMoves }));
      (await startSolver(await loadGame(DICE), rule))(1);
      assert.equal(calls, expected);
    }
  });

  it("are skipped only by built-in rules whose results stay the same", async () => {
    const game = await loadGame("liars_dice(dice_sides=3)");
    for (const name of rules.names) {
      const { module } = findRule(name);
      const nashConv = async (change: object) => {
        const rule: RuleModule = { createRule: (setup) => ({ ...module.createRule(setup), ...change }) };
        return (await startSolver(game, rule, { warmStart: 0 }))(30).nashConv;
      };
      const shown = await nashConv({ skipForcedMoves: false });
      assert.equal(await nashConv({}), shown, name);
      assert.equal((await nashConv({ skipForcedMoves: true })) === shown, name !== "vad", name);
    }
  });

  for (const weight of [NaN, -1, Infinity]) {
    it(`may not have the weight ${weight}`, async () => {
      const rule = ruleWith(({ policy }) => ({
        updatePolicy: ({ first, end }) => void (end - first === 1 && (policy[first] = weight)),
      }));
      const runUntil = await startSolver(await loadGame(DICE), rule);
      assert.throws(() => runUntil(1), new RegExp(`updatePolicy wrote \\[${weight}\\]`));
    });
  }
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
