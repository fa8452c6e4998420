import assert from "node:assert/strict";
import { loadGame } from "../../lib/solver/load.js";
import { findRule, rules } from "../../lib/solver/rules.js";
import { matrixGame, ON_PAPER, playMatrix } from "./on-paper.js";
import { assertClose, startSolver } from "./support.js";

const GAMES = {
  kuhn2: "kuhn_poker",
  kuhn3: "kuhn_poker(players=3)",
  leduc2: "leduc_poker",
  goofspiel4: "goofspiel(imp_info=True,num_cards=4,points_order=descending)",
  dice3: "liars_dice(dice_sides=3)",
};
const start = async (game: keyof typeof GAMES, rule: string, parameters = {}) =>
  startSolver(await loadGame(GAMES[game]), findRule(rule).module, parameters);

// NashConv after 2, 5, 10 and 20 iterations of the paper's own listings, VAD-CFR without its warm start.
const LISTINGS = [
  ["kuhn2", "vad", 0.5174565246608, 0.1429004976112, 0.06174404004504, 0.01144403405814],
  ["kuhn2", "aod", 0.5207755712163, 0.1878509499768, 0.1157587268037, 0.04093391890503],
  ["kuhn3", "vad", 1.107880060156, 0.4296747439112, 0.1151187134757, 0.03162321099883],
  ["kuhn3", "aod", 1.159607399785, 0.2841238436815, 0.1899278775042, 0.09350634832755],
  ["leduc2", "vad", 4.121495023088, 3.730810883714, 1.172565967403, 0.3580791301478],
  ["leduc2", "aod", 4.138857357655, 3.417133985958, 1.597748737639, 0.4920838217774],
  ["goofspiel4", "vad", 0.9639301848142, 0.330244734709, 0.2483209995215, 0.0438151393768],
  ["goofspiel4", "aod", 1.135773623297, 0.7478370154566, 0.2695780541232, 0.5151311300463],
  ["dice3", "vad", 0.7756490337868, 0.3624967678906, 0.06483067138738, 0.008178080098632],
  ["dice3", "aod", 0.7654670572307, 0.3273422361181, 0.1040350526262, 0.06140334003257],
] as const;

describe("the built-in rules", () => {
  for (const [game, rule, ...expected] of LISTINGS) {
    it(`${rule} follows the paper's listing on ${game}`, async () => {
      const runUntil = await start(game, rule, { warmStart: 0 });
      [2, 5, 10, 20].forEach((n, k) => assertClose(runUntil(n).nashConv, expected[k], 1e-9, `after ${n}`));
    });
  }

  it("vad stays uniform for 500 iterations, and then follows the listing", async () => {
    for (const [game, uniform, ...expected] of [
      ["kuhn3", 2.0625, 3.2808e-8, 6.3145e-11],
      ["leduc2", 4.74722222222222, 1.1025e-3, 1.8561e-5],
    ] as const) {
      const runUntil = await start(game, "vad");
      assertClose(runUntil(500).nashConv, uniform, 1e-12);
      [501, 1000].forEach((n, k) => assertClose(runUntil(n).exploitability / expected[k], 1, 1e-3, `${game} ${n}`));
    }
  });

  it("lcfr agrees with OpenSpiel's LCFRSolver", async () => {
    assertClose((await start("kuhn2", "lcfr"))(20).nashConv, 0.02170999974757204, 1e-10);
  });

  it("wop is VAD-CFR without four of its mechanisms", async () => {
    const off = { sensitivity: 0, boost: 1, floor: -Infinity, weighting: 0, warmStart: 5 };
    assertClose(
      (await start("kuhn3", "wop", off))(20).nashConv,
      (await start("kuhn3", "vad", off))(20).nashConv,
      1e-12,
    );
    // As a separate implementation of the same reconstruction has it.
    assertClose((await start("leduc2", "wop"))(1000).exploitability, 6.1e-5, 2e-5);
  });

  for (const [name, step] of Object.entries(ON_PAPER)) {
    it(`${name} follows its formulas on a matrix game`, async () => {
      const { nashConv } = (await startSolver(await loadGame(matrixGame), findRule(name).module))(40);
      assertClose(nashConv, playMatrix(step, 40), 1e-12);
    });
  }

  for (const name of rules.names) {
    it(`${name} lists the parameters that it reads, and each has an effect`, async () => {
      const { module, parameters } = findRule(name);
      const read: string[] = [];
      const table = new Float64Array(1);
      const spy = new Proxy({}, { get: (_, key) => void read.push(String(key)) });
      const sizes = { size: 1, infosets: 1, players: 1, iterations: 1 };
      module.createRule({ regret: table, instant: table, policy: table, average: table, ...sizes, parameters: spy });
      assert.deepEqual(read, parameters);
      const run = async (change = {}) => (await start("kuhn3", name, { warmStart: 0, ...change }))(20).nashConv;
      for (const key of parameters) assert.notEqual(await run({ [key]: key === "floor" ? 0 : 3 }), await run(), key);
    });
  }
});
