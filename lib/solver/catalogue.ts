import { checkSize } from "./tree/compile.js";
import { type GameString, ParameterReader, parseGameString } from "./formats/game-string.js";
import type { GameDefinition } from "./tree/game.js";
import { battleship } from "./games/battleship.js";
import { blotto } from "./games/blotto.js";
import { goofspiel, POINTS_ORDERS, RETURNS_TYPES } from "./games/goofspiel.js";
import { kuhn } from "./games/kuhn.js";
import { leduc } from "./games/leduc.js";
import { BIDDING_RULES, liarsDice } from "./games/liars-dice.js";
import { CARD_NAMES } from "./games/poker-hands.js";
import { randomPoker } from "./games/random-poker.js";
import { randomPursuit } from "./games/random-pursuit.js";
import { randomMatrix, randomTree } from "./games/random-tree.js";
import { river } from "./games/river.js";

/** A built-in game. Its `name` is the game string in one fixed spelling. */
export interface BuiltInGame extends GameDefinition {
  /** A short name, such as `kuhn3`, which leaves out the rarer parameters. */
  readonly label: string;
}

/** Where OpenSpiel has a game of the name, the parameters and defaults are its. */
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
    const options = {
      hidden: read.flag("imp_info"),
      cards: read.integer("num_cards", 13, 2, 100),
      players: read.integer("players", 2, 2, 10),
      pointsOrder: read.choice("points_order", POINTS_ORDERS),
      returnsType: read.choice("returns_type", RETURNS_TYPES),
    };
    read.choice("num_turns", ["-1", String(options.cards)]);
    // This changes only how OpenSpiel writes an observation as numbers.
    read.flag("egocentric");
    read.finish();
    return { ...goofspiel(options), label: `${options.hidden ? "" : "open_"}goofspiel${options.cards}` };
  },
  blotto(read) {
    const coins = read.integer("coins", 10, 1, 1000);
    const fields = read.integer("fields", 3, 2, 100);
    const players = read.integer("players", 2, 2, 10);
    read.finish();
    return { ...blotto({ coins, fields, players }), label: `blotto${coins}x${fields}` };
  },
  battleship(read) {
    const options = {
      width: read.integer("board_width", 10, 1, 10),
      height: read.integer("board_height", 10, 1, 10),
      sizes: read.list("ship_sizes", [2, 3, 3, 4, 5]),
      values: read.list("ship_values", [1, 1, 1, 1, 1]),
      shots: read.integer("num_shots", 50, 1, 100),
      repeatedShots: read.flag("allow_repeated_shots", true),
      lossMultiplier: read.number("loss_multiplier", 1),
    };
    read.finish();
    const { width, height, sizes, values, shots, repeatedShots } = options;
    if (sizes.length !== values.length) throw new Error("battleship: give one of ship_values for each of ship_sizes.");
    if (!sizes.every((size) => Number.isInteger(size) && size >= 1 && size <= Math.max(width, height))) {
      throw new Error(`battleship: ship_sizes must be whole numbers from 1 to ${Math.max(width, height)}.`);
    }
    if (sizes.reduce((sum, size) => sum + size) > width * height) {
      throw new Error(`battleship: the ships do not fit on a board of ${width} by ${height}.`);
    }
    if (!repeatedShots && shots > width * height) throw new Error("battleship: num_shots is more than the cells.");
    return { ...battleship(options), label: `battleship${width}x${height}` };
  },
  river_holdem(read) {
    const board = read.text("board", "ksjd9h7c2s", /^([2-9tjqka][cdhs]){5}$/, "five cards, such as KsJd9h7c2s");
    const options = {
      board: board.match(/../g)!.map((card) => CARD_NAMES.findIndex((name) => name.toLowerCase() === card)),
      hands: read.integer("hands", 30, 5, 1081),
      pot: read.integer("pot", 20, 2, 1e6),
      stack: read.integer("stack", 100, 1, 1e6),
      seed: readSeed(read),
    };
    read.finish();
    if (new Set(options.board).size < 5) throw new Error(`river_holdem: the board ${board} has a card twice.`);
    return { ...river(options), label: `river${options.hands}` };
  },
  random_matrix(read) {
    const rows = read.integer("rows", 20, 1, 1000);
    const options = { rows, columns: read.integer("columns", rows, 1, 1000), seed: readSeed(read) };
    read.finish();
    return { ...randomMatrix(options), label: `matrix${rows}x${options.columns}` };
  },
  random_tree(read) {
    const options = {
      players: read.integer("players", 2, 2, 10),
      types: read.integer("types", 3, 1, 100),
      actions: read.integer("actions", 3, 2, 100),
      depth: read.integer("depth", 4, 1, 20),
      seed: readSeed(read),
    };
    read.finish();
    return { ...randomTree(options), label: `tree${options.seed}` };
  },
  random_poker(read) {
    const hands = read.integer("hands", 4, 2, 100);
    const options = { hands, cards: read.integer("cards", 2, 1, 100), seed: readSeed(read) };
    read.finish();
    return { ...randomPoker(options), label: `poker${options.seed}` };
  },
  random_pursuit(read) {
    const places = read.integer("places", 7, 4, 100);
    const options = { places, steps: read.integer("steps", 4, 1, 20), seed: readSeed(read) };
    read.finish();
    return { ...randomPursuit(options), label: `pursuit${options.seed}` };
  },
};

function readSeed(read: ParameterReader): number {
  return read.integer("seed", 1, 0, 1e9);
}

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

/** Goofspiel and Blotto are played in turns here with or without OpenSpiel's wrapper. */
function unwrap(parsed: GameString): GameString {
  if (parsed.name !== "turn_based_simultaneous_game") return parsed;
  const inner = parsed.parameters.get("game");
  if ((inner?.name !== "goofspiel" && inner?.name !== "blotto") || parsed.parameters.size > 1) {
    throw new Error("turn_based_simultaneous_game takes one parameter: game=goofspiel(…) or game=blotto(…).");
  }
  return inner;
}
