import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { findGame } from "../../lib/solver/catalogue.js";
import { compileGame } from "../../lib/solver/tree/compile.js";
import { parseEfg } from "../../lib/solver/formats/efg.js";
import { parseNfg } from "../../lib/solver/formats/nfg.js";
import { fuzz } from "../support/fuzz.js";

describe("damaged games", () => {
  it("a game string is refused, or names a game whose own name reads back", () => {
    const samples = [
      "kuhn_poker(players=3)",
      "liars_dice(dice_sides=4)",
      "turn_based_simultaneous_game(game=goofspiel(imp_info=True,num_cards=4,points_order=descending))",
    ];
    const read = (text: string) => {
      const { name, players } = findGame(text);
      assert.ok(Number.isInteger(players) && players >= 2);
      assert.equal(findGame(name).name, name);
    };
    return fuzz(samples, read, /game|parameter|must be/i, 5000);
  });

  it("an .efg file is refused with its line, or has finite payoffs and proper probabilities", () => {
    const read = (text: string) => {
      const { form } = compileGame(parseEfg(text, "a.efg"));
      assert.ok(form.payoffs.every(Number.isFinite));
      assert.ok(form.chance.every((probability) => probability >= 0 && probability <= 1 + 1e-9));
    };
    return fuzz([readFileSync("test/solver/fixtures/toll.efg", "utf8")], read, /^a\.efg, line \d+: /, 5000);
  });

  it("an .nfg file is refused with its line, or has finite payoffs", () => {
    const samples = ["{ 2 2 }\n3 -3 -2 2 -1 1 1/2 -.5", '{ { "a" "b" } { "c" } }\n{ { "" 1, -1 } { "" 2, 0 } }\n2 1'];
    const read = (text: string) => assert.ok(compileGame(parseNfg(text, "a.nfg")).form.payoffs.every(Number.isFinite));
    return fuzz(
      samples.map((rest) => `NFG 1 R "" { "A" "B" } ${rest}`),
      read,
      /^a\.nfg, line \d+: |too large/,
    );
  });
});
