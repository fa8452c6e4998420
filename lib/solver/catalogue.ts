import { checkSize } from "./tree/compile.js";
import { type GameString, ParameterReader, parseGameString } from "./formats/game-string.js";
import type { GameDefinition } from "./tree/game.js";
import { goofspiel, POINTS_ORDERS, RETURNS_TYPES } from "./games/goofspiel.js";
import { kuhn } from "./games/kuhn.js";
import { leduc } from "./games/leduc.js";
import { BIDDING_RULES, liarsDice } from "./games/liars-dice.js";

/** A built-in game. Its `name` is the game string in one fixed spelling. */
export interface BuiltInGame extends GameDefinition {
  /** A short name, such as `kuhn3`, which leaves out the rarer parameters. */
  readonly label: string;
}

/** Parameters and defaults are OpenSpiel's. */
const GAMES: Record<string, (read: ParameterReader) => BuiltInGame> = {
  kuhn_poker(read) {
    const players = read.integer("players", 2, 2, 10);
    read.finish();
    return { ...kuhn({ players }), label: `kuhn${players}` };
  },
  leduc_poker(read) {
    const options = { players: read.integer("players", 2, 2, 10), suitIsomorphism: read.flag("suit_isomorphism") };
    read.choice("action_mapping", ["false"]);
    read.integer("starting_player", 0, 0, 0);
    read.finish();
    return { ...leduc(options), label: `leduc${options.players}` };
  },
  liars_dice(read) {
    read.integer("players", 2, 2, 2);
    const dice = read.integer("numdice", 1, 1, 20);
    const sides = read.integer("dice_sides", 6, 1, 100);
    const biddingRule = read.choice("bidding_rule", BIDDING_RULES);
    read.finish();
    return { ...liarsDice({ dice, sides, biddingRule }), label: `dice${sides}` };
  },
  goofspiel(read) {
    const hidden = read.flag("imp_info");
    const options = {
      cards: read.integer("num_cards", 13, 2, 100),
      players: read.integer("players", 2, 2, 10),
      pointsOrder: read.choice("points_order", POINTS_ORDERS),
      returnsType: read.choice("returns_type", RETURNS_TYPES),
    };
    read.choice("num_turns", ["-1", String(options.cards)]);
    // This changes only how OpenSpiel writes an observation as numbers.
    read.flag("egocentric");
    read.finish();
    if (!hidden) {
      throw new Error("goofspiel needs imp_info=True: with open bids, OpenSpiel's game lacks perfect recall.");
    }
    return { ...goofspiel(options), label: `goofspiel${options.cards}` };
  },
};

export const GAME_NAMES = Object.keys(GAMES);

/** The game that an OpenSpiel game string names. Throws at once if it is unknown or too large. */
export function findGame(text: string): BuiltInGame {
  if (/^[^(]*[/\\.]/.test(text)) throw new Error(`${text} is not a game string, and not a Gambit .efg or .nfg file.`);
  const parsed = unwrap(parseGameString(text));
  if (!Object.hasOwn(GAMES, parsed.name)) {
    throw new Error(`Unknown game ${parsed.name}. The games are ${Object.keys(GAMES).join(", ")}.`);
  }
  const game = GAMES[parsed.name](new ParameterReader(parsed));
  checkSize(game.name, game.estimatedNodes);
  return game;
}

/** Goofspiel is played in turns here with or without OpenSpiel's wrapper. */
function unwrap(parsed: GameString): GameString {
  if (parsed.name !== "turn_based_simultaneous_game") return parsed;
  const inner = parsed.parameters.get("game");
  if (inner?.name !== "goofspiel" || parsed.parameters.size > 1) {
    throw new Error("turn_based_simultaneous_game takes one parameter: game=goofspiel(…).");
  }
  return inner;
}
