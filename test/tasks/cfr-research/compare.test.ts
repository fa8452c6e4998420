import assert from "node:assert/strict";
import { ablateRule, compareRules, createSolver, plot, rules } from "../../../dist/index.js";
import { assertClose } from "../../solver/support.js";

const games = ["kuhn_poker", "random_matrix(rows=6)"];
const options = { games, iterations: 60, roundings: 2 };

async function meanOf(rule: string, floor = 0) {
  const solved = await Promise.all(
    games.map(async (game) => (await createSolver(game, { rule, iterations: 60 })).step(60)),
  );
  return Math.sqrt(solved.reduce((product, { exploitability }) => product * Math.max(exploitability, floor), 1));
}

describe("compareRules", function () {
  this.timeout(120_000);

  it("ranks built-in rules, texts and candidates, with ties where the spreads overlap", async () => {
    const named = { "<mine>": { code: rules.source("cfr") }, best: "hs-pcfr+", same: rules.source("cfr") };
    const result = await compareRules(named, options);
    const [mine, best] = result.standings;
    assertClose(mine.median, await meanOf("cfr"), 1e-12);
    assertClose(best.ratio, (await meanOf("hs-pcfr+")) / (await meanOf("cfr")), 1e-9);
    assert.ok(mine.low < mine.high && mine.high - mine.low < 1e-12, "the roundings differ, and only just");
    assert.deepEqual(
      result.standings.map(({ rule, verdict, rank, wins }) => [rule, verdict, rank, wins]),
      [
        ["<mine>", null, 2.5, 0],
        ["best", "better", 1, 2],
        ["same", "unclear", 2.5, 0],
      ],
    );
    assert.match(plot.standings(result).markup, /&lt;mine&gt;/);
    assert.match(String(plot.multiples(result.results)), /matrix6x6, best: /);
  });

  it("gives no win below the floor", async () => {
    const { standings } = await compareRules(["cfr", "cfr+"], { ...options, floor: 0.5, roundings: 1 });
    assert.deepEqual([standings[1].median, standings[1].wins, standings[1].verdict], [0.5, 0, "unclear"]);
  });

  it("names what is wrong", async () => {
    await assert.rejects(compareRules([], options), /at least one rule/);
    await assert.rejects(compareRules({ new: "cfr", 2019: "dcfr" }, options), /may not be a whole number/);
    await assert.rejects(compareRules(["cfr"], { games: ["kuhn_poker", "kuhn_poker()"] }), /listed twice/);
    await assert.rejects(compareRules(["chess"], options), /Unknown rule "chess"/);
    await assert.rejects(compareRules([rules.source("cfr")], options), /or a record such as/);
    await assert.rejects(compareRules({ ok: "cfr", bad: "f(" }, options), /bad failed \(syntax\)/);
  });
});

describe("ablateRule", function () {
  this.timeout(120_000);

  it("gives each part the digits that are lost without it", async () => {
    const { whole, parts } = await ablateRule("pcfr+", options);
    assertClose(whole.median, await meanOf("pcfr+"), 1e-12);
    const line =
      rules
        .source("pcfr+")
        .split("\n")
        .findIndex((text) => text.includes("policy[a] = Math.max")) + 1;
    const part = (text: string) => parts.find((each) => each.line === line && each.text === text);
    // Without its prediction it is CFR+ with quadratic weights.
    const plain = rules.source("cfr+").replace("(t + 1) *", "(t + 1) * (t + 1) *");
    assertClose(part("instant[a]").worth, Math.log10((await meanOf(plain)) / whole.median), 1e-6);
    assert.deepEqual([part("instant[a]").clear, part("0").worth, part("0").without], [true, null, "invalid"]);
    assert.equal(parts[0].worth, Math.max(...parts.map(({ worth }) => worth ?? 0)));
  });
});
