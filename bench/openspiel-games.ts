// Makes test/solver/variants.json: OpenSpiel's sizes and NashConv for games that datasets/openspiel.json lacks.
//   npm run bench -- openspiel-games
// OpenSpiel plays by its own rules where it has the game, and the river by those of its hold'em, on our deals. It gets
// the random games as Gambit files, which checks our solver on them and not their rules.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { format } from "prettier";
import { findGame } from "../dist/solver/catalogue.js";
import { CARD_NAMES } from "../dist/solver/games/poker-hands.js";
import type { GameDefinition } from "../dist/solver/tree/game.js";
import { pythonWith } from "./support/python.js";

const THEIRS = [
  "leduc_poker(suit_isomorphism=True)",
  "liars_dice(numdice=2,dice_sides=2)",
  "liars_dice(dice_sides=4,bidding_rule=reset-quantity)",
  "turn_based_simultaneous_game(game=goofspiel(imp_info=True,num_cards=4))",
  "turn_based_simultaneous_game(game=goofspiel(imp_info=True,num_cards=4,points_order=ascending,returns_type=point_difference))",
  "turn_based_simultaneous_game(game=goofspiel(imp_info=True,num_cards=3,returns_type=total_points))",
  "turn_based_simultaneous_game(game=goofspiel(imp_info=True,num_cards=3,players=3))",
  "turn_based_simultaneous_game(game=goofspiel(imp_info=True,num_cards=4,players=3,points_order=descending,returns_type=point_difference))",
  "goofspiel(imp_info=False,num_cards=4,points_order=descending)",
  "goofspiel(imp_info=False,num_cards=3,returns_type=point_difference)",
  "blotto()",
  "blotto(coins=5,fields=4)",
  "blotto(coins=4,fields=3,players=3)",
  "battleship(board_width=2,board_height=2,ship_sizes=[2],ship_values=[2],num_shots=3,allow_repeated_shots=False)",
  "battleship(board_width=3,board_height=2,ship_sizes=[2],ship_values=[1],num_shots=2)",
  "battleship(board_width=2,board_height=2,ship_sizes=[1;2],ship_values=[1;2.5],num_shots=2,loss_multiplier=2.0)",
  "battleship(board_width=3,board_height=1,ship_sizes=[1;2],ship_values=[1;1],num_shots=3)",
];
// Between them, the boards give every kind of hand.
const RIVERS = [
  { board: "KsJd9h7c2s", hands: 10, pot: 20, stack: 100 },
  { board: "5h4h3h2hAc", hands: 30, pot: 20, stack: 20 },
  { board: "9s9d9hTsJs", hands: 30, pot: 10, stack: 7 },
  { board: "8s8d3h3cKd", hands: 20, pot: 2, stack: 30 },
];
const RANDOM = ["random_matrix(rows=5,columns=8)", "random_tree(players=3,types=2)", "random_poker", "random_pursuit"];

const cardsOf = (text: string): number[] => text.match(/../g)!.map((card) => CARD_NAMES.indexOf(card));

function riverRequest({ board, hands, pot, stack }: (typeof RIVERS)[number]): object {
  const game = findGame(`river_holdem(board=${board},hands=${hands},pot=${pot},stack=${stack})`);
  const { chance } = game.expand(game.root) as unknown as { chance: [number, { held: { cards: number[] }[] }][] };
  const deals = chance.map(([, { held }]) => held.flatMap(({ cards }) => cards));
  return { game: game.name, river: { board: cardsOf(board), deals, pot, stack } };
}

function toEfg(game: GameDefinition): string {
  const sets = Array.from({ length: game.players }, () => new Map<string, number>());
  const lines = [`EFG 2 R "" { ${sets.map((_, player) => `"${player}"`).join(" ")} } ""`];
  (function write(state: unknown): void {
    const node = game.expand(state);
    if ("payoffs" in node) return void lines.push(`t "" ${lines.length} "" { ${node.payoffs.join(" ")} }`);
    if ("chance" in node) {
      lines.push(`c "" ${lines.length} "" { ${node.chance.map(([p], k) => `"${k}" ${p}`).join(" ")} } 0`);
      return node.chance.forEach(([, next]) => write(next));
    }
    const own = sets[node.player];
    const number = own.get(node.infoset) ?? own.size + 1;
    own.set(node.infoset, number);
    lines.push(`p "" ${node.player + 1} ${number} "${number}" { ${node.moves.map((_, k) => `"${k}"`).join(" ")} } 0`);
    node.moves.forEach(([, next]) => write(next));
  })(game.root);
  return `${lines.join("\n")}\n`;
}

const requests = [
  ...THEIRS.map((game) => ({ game })),
  ...RIVERS.map(riverRequest),
  ...RANDOM.map((game) => ({ game, efg: toEfg(findGame(game)) })),
];
const script = fileURLToPath(new URL("support/openspiel-games.py", import.meta.url));
const json = execFileSync(pythonWith("pyspiel", "open-spiel==2.0.2"), [script], { input: JSON.stringify(requests) });
const source = "Measured with OpenSpiel 2.0.2 from PyPI (Google DeepMind, Apache-2.0): CFRPlusSolver and nash_conv.";
const text = JSON.stringify({ source, games: JSON.parse(json.toString()) }, null, 1);
writeFileSync(new URL("../test/solver/variants.json", import.meta.url), await format(text, { parser: "json" }));
