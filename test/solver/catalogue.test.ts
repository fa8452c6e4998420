import assert from "node:assert/strict";
import fc from "fast-check";
import { findGame } from "../../lib/solver/catalogue.js";
import { loadGame } from "../../lib/solver/load.js";
import { gameSuite } from "../../lib/tasks/cfr-research/suite.js";

describe("game strings", () => {
  it("gives every spelling of a game one name, which reads back as itself", () => {
    const spellings = {
      "kuhn_poker(players=2)": ["kuhn_poker", "kuhn_poker()", "\uFEFF Kuhn_Poker( players = 2 )\r\n"],
      "liars_dice(numdice=1,dice_sides=6)": ["liars_dice", "liars_dice(bidding_rule=reset-face,players=2)"],
      "leduc_poker(players=2,suit_isomorphism=True)": ["leduc_poker(suit_isomorphism=true)"],
      // As OpenSpiel 2.0.2 prints them.
      "leduc_poker(players=2)": [
        "leduc_poker(action_mapping=False,players=2,starting_player=0,suit_isomorphism=False)",
      ],
      [findGame("goofspiel(imp_info=True,num_cards=4)").name]: [
        "turn_based_simultaneous_game(game=goofspiel(egocentric=False,imp_info=True,num_cards=4,num_turns=-1,players=2,points_order=random,returns_type=win_loss))",
        "goofspiel(egocentric=True,imp_info=True,num_cards=4,num_turns=4)",
      ],
    };
    for (const [name, texts] of Object.entries(spellings)) {
      for (const text of [name, ...texts]) assert.equal(findGame(text).name, name);
    }
    assert.match(findGame("goofspiel(imp_info=True,num_cards=3)").name, /^turn_based.*points_order=random/);
    const names = Object.values(gameSuite).flatMap((games) => games.map((game) => findGame(game).name));
    for (const name of names) assert.equal(findGame(name).name, name);
    assert.equal(new Set(names).size, names.length);
  });

  const mistakes: [string, RegExp][] = [
    ["", /expected a game's name/],
    ["chess", /Unknown game chess.*kuhn_poker/],
    ["games/a.gbt", /not a Gambit .efg or .nfg file/],
    ["leduc_poker(action_mapping=True)", /action_mapping must be false/],
    ["leduc_poker(starting_player=1)", /starting_player must be 0/],
    ["goofspiel(imp_info=True,num_cards=4,num_turns=2)", /num_turns must be -1 or 4/],
    ["constructor", /Unknown game/],
    ["kuhn_poker(player=3)", /no parameter player\. It has players/],
    ["kuhn_poker(players=1)", /from 2 to 10 \(got 1\)/],
    ["kuhn_poker(players=2.5)", /whole number/],
    ["kuhn_poker(players=2", /expected "," or "\)" but found the end/],
    ["kuhn_poker(players=2))", /expected the end/],
    ["kuhn_poker(players=2,players=3)", /given twice/],
    ["liars_dice(bidding_rule=up)", /reset-face or reset-quantity/],
    ["battleship", /too large/],
    ["battleship(ship_sizes=[1;2],ship_values=[1])", /one of ship_values for each/],
    ["battleship(ship_sizes=[1,2])", /ship_sizes must be a list of numbers, such as \[1;2\]/],
    ["battleship(ship_sizes=[1;2", /expected a value/],
    ["battleship(board_width=2,board_height=2,ship_sizes=[3],ship_values=[1])", /from 1 to 2/],
    ["battleship(board_width=2,board_height=1,ship_sizes=[2;1],ship_values=[1;1])", /do not fit/],
    ["blotto(coins=1000,fields=100)", /too large/],
    ["river_holdem(board=AsAs2c3c4c)", /has a card twice/],
    ["river_holdem(board=AsKs)", /board must be five cards/],
    ["river_holdem(hands=1081)", /too large/],
    ["random_tree(depth=20)", /too large/],
    ["turn_based_simultaneous_game(game=kuhn_poker)", /game=goofspiel/],
    ["a(b=".repeat(100), /nested more than 4/],
    ["x".repeat(1001), /limit is 1000/],
    ["kuhn_poker(players=7)", /too large/],
    ["leduc_poker(players=4)", /too large/],
    ["liars_dice(numdice=2)", /too large/],
    ["goofspiel(imp_info=True)", /too large/],
  ];
  for (const [text, message] of mistakes) {
    it(`refuses ${JSON.stringify(text.slice(0, 50))}`, () => assert.throws(() => findGame(text), message));
  }

  it("answers any string with a game or a message of its own", () => {
    const token = fc.constantFrom(
      "kuhn_poker",
      "goofspiel",
      "battleship(ship_sizes=",
      "players",
      "game",
      ..."()=,3 é[];",
    );
    const property = fc.property(fc.array(token, { maxLength: 9 }), (tokens) => {
      try {
        return findGame(tokens.join("")).players >= 2;
      } catch (error) {
        return (error as Error).constructor === Error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it("takes a Battleship that is small because it ends early", async () => {
    const game = await loadGame("battleship(board_width=2,board_height=1,ship_sizes=[1],ship_values=[1],num_shots=12)");
    // For each of four placings, a hit and a miss at each of 24 shots.
    assert.equal(game.nodes, 3 + 4 * (1 + 2 * 24));
  });

  it("compiles a game once for all its spellings", async () => {
    const [a, b] = await Promise.all([loadGame("kuhn_poker"), loadGame("kuhn_poker(players=2)")]);
    assert.equal(a, b);
  });
});
