import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { compileGame } from "../../../lib/solver/tree/compile.js";
import { parseEfg } from "../../../lib/solver/formats/efg.js";
import { readGambit } from "../../../lib/solver/formats/gambit.js";
import { loadGame } from "../../../lib/solver/load.js";
import { findRule } from "../../../lib/solver/rules.js";
import { scratch } from "../../support/scratch.js";
import { assertClose, startSolver } from "../support.js";

const toll = readFileSync("test/solver/fixtures/toll.efg", "utf8");
const read = (text: string) => compileGame(parseEfg(text, "a.efg"));
const solved = async (game: any, until: number) => (await startSolver(game, findRule("cfr+").module))(until);

describe("the .efg reader", () => {
  it("reads fractions, commas, inner payoffs and omitted repeats, also as Windows saves them", async () => {
    // Entering and guessing tails earns 2/3 * 9/2 - 1.
    assertClose((await solved(read(toll), 500)).values[0], 2, 1e-4);
    assert.deepEqual(read(`\uFEFF${toll.replaceAll("\n", "\r\n\r\n")}`), read(toll));
  });

  it("reads a file as UTF-8 or UTF-16, in any letter case", () => {
    const text = toll.replace("gate", "entrée");
    const utf16 = () => Buffer.from(`\uFEFF${text}`, "utf16le");
    const recased = text.replace("EFG 2 R", "efg 2 r").replace(/^[cpt] /gm, (kind) => kind.toUpperCase());
    const path = join(scratch(), "a.efg");
    for (const bytes of [`\uFEFF${text}`, utf16(), utf16().swap16(), recased]) {
      writeFileSync(path, bytes);
      assert.deepEqual(compileGame(readGambit(path)), read(text));
    }
    writeFileSync(path, Buffer.from(text, "latin1"));
    assert.throws(() => readGambit(path), /a.efg is not UTF-8 text/);
  });

  it("finds a lone player's best choice", async () => {
    const payoffs = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(payoffs, async (list) => {
      const leaves = list.map((payoff, k) => `t "" ${k + 1} { ${payoff} }`).join("\n");
      const game = read(`EFG 2 R "" { "" } p "" 1 1 { ${'"" '.repeat(list.length)}} 0\n${leaves}`);
      assertClose((await solved(game, 300)).values[0], Math.max(...list), 0.01);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it("names a line wherever a file is cut short", () => {
    for (let end = 0; end < toll.trimEnd().length; end++) {
      assert.throws(() => read(toll.slice(0, end)), /a\.efg, line \d+: /);
    }
  });

  it("names the cause and the line", () => {
    assert.throws(() => read(toll.replace("1/3", "1/2")), /line 5: the probabilities sum/);
    assert.throws(() => read(toll.replace("{ 0 0 }", "{ 0 }")), /line 8: there are 1 payoffs/);
    assert.throws(() => read(toll.replace('p "" 1 2 0', 'p "" 1 1 0')), /line 9: imperfect recall/);
    assert.throws(() => read(`EFG 2 R "" { "" }${'\nc "" 1 { "" 1 } 0'.repeat(2000)}`), /line 1003: a play is longer/);
  });

  it("gives OpenSpiel's figures for Kuhn poker, written as it writes games, with thirds of ten digits", async () => {
    let [leaves, deals] = [0, 0];
    const play = (cards: number[], bets: string): string[] => {
      const winner = bets === "bp" ? 0 : bets === "pbp" ? 1 : Number(cards[1] > cards[0]);
      const gain = (bets.endsWith("bb") ? 2 : 1) * (winner === 0 ? 1 : -1);
      if (/pp|b./.test(bets)) return [`t "" ${++leaves} "" { ${gain} ${-gain} }`];
      const player = bets.length % 2;
      const set = 1 + 2 * cards[player] + Number(bets.endsWith("b"));
      return [
        `p "" ${player + 1} ${set} "" { "Pass" "Bet" } 0`,
        ...play(cards, `${bets}p`),
        ...play(cards, `${bets}b`),
      ];
    };
    const deal = (cards: number[]): string[] => {
      if (cards.length === 2) return play(cards, "");
      const left = [0, 1, 2].filter((card) => !cards.includes(card));
      const chances = left.map((card) => `"Deal:${card}" ${(1 / left.length).toFixed(10)}`).join(" ");
      return [`c "" ${++deals} "" { ${chances} } 0`, ...left.flatMap((card) => deal([...cards, card]))];
    };
    const path = join(scratch(), "kuhn.efg");
    writeFileSync(path, ['EFG 2 R "kuhn_poker()" { "Pl0" "Pl1" }', ...deal([])].join("\n"));
    const game = await loadGame(path);
    assert.deepEqual([game.nodes, game.infosets], [58, [6, 6]]);
    assertClose((await solved(game, 1)).nashConv, 0.916666666575, 1e-7);
    assertClose((await solved(game, 1000)).values[0], -1 / 18, 1e-3);
  });
});
