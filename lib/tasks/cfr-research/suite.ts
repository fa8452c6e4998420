// Whole families of games are kept together, so that a rule cannot do well on one list by fitting another.

const battleship = (width: number, height: number, sizes: string, shots: number, repeats: boolean): string =>
  `battleship(board_width=${width},board_height=${height},ship_sizes=${sizes},ship_values=${sizes},` +
  `num_shots=${shots},allow_repeated_shots=${repeats})`;

/** The games of the research setting of `tasks.cfr`, as game strings. */
export const gameSuite = Object.freeze({
  /** Kuhn, Leduc, Liar's Dice, Goofspiel with hidden bids, and random matrices, trees and pokers. */
  training: Object.freeze([
    "kuhn_poker(players=3)",
    "kuhn_poker(players=4)",
    "leduc_poker(suit_isomorphism=True)",
    "liars_dice(dice_sides=4)",
    "liars_dice(dice_sides=5)",
    "goofspiel(imp_info=True,num_cards=3,players=3)",
    "goofspiel(imp_info=True,num_cards=4,points_order=ascending,returns_type=point_difference)",
    "goofspiel(imp_info=True,num_cards=5,points_order=descending)",
    "random_matrix(rows=30,seed=2)",
    "random_matrix(rows=80,seed=4)",
    "random_matrix(rows=150,columns=250,seed=3)",
    "random_tree(types=3,actions=3,depth=4,seed=1)",
    "random_tree(types=4,actions=2,depth=7,seed=2)",
    "random_tree(types=8,actions=3,depth=4,seed=3)",
    "random_tree(types=2,actions=5,depth=4,seed=4)",
    "random_tree(players=3,types=3,actions=2,depth=6,seed=7)",
    "random_tree(types=10,actions=2,depth=6,seed=8)",
    "random_poker(hands=4,cards=2,seed=1)",
    "random_poker(hands=6,cards=1,seed=2)",
    "random_poker(hands=3,cards=3,seed=4)",
    "random_poker(hands=12,cards=2,seed=9)",
  ]),
  /** Blotto, and random pursuits. */
  heldOut: Object.freeze([
    "blotto(coins=10,fields=3)",
    "blotto(coins=8,fields=4)",
    "blotto(coins=15,fields=3)",
    "blotto(coins=5,fields=3,players=3)",
    "random_pursuit(places=7,steps=4,seed=1)",
    "random_pursuit(places=5,steps=4,seed=2)",
    "random_pursuit(places=10,steps=5,seed=3)",
    "random_pursuit(places=6,steps=5,seed=4)",
  ]),
  /** Battleship, river endgames of hold'em, and Goofspiel with open bids. */
  finalTest: Object.freeze([
    battleship(2, 2, "[2]", 3, false),
    battleship(3, 2, "[2]", 2, true),
    battleship(2, 2, "[1;2]", 2, true),
    battleship(5, 1, "[2]", 3, false),
    "river_holdem(board=KsJd9h7c2s,hands=30,pot=20,stack=100,seed=1)",
    "river_holdem(board=AhQh8h8c3d,hands=60,pot=100,stack=300,seed=2)",
    "river_holdem(board=7s6d5c2h2d,hands=100,pot=10,stack=10,seed=3)",
    "river_holdem(board=TcTd6s4sAs,hands=40,pot=4,stack=200,seed=4)",
    "goofspiel(num_cards=4,points_order=descending)",
    "goofspiel(num_cards=4,points_order=random)",
    "goofspiel(num_cards=5,points_order=descending)",
    "goofspiel(num_cards=5,points_order=ascending,returns_type=point_difference)",
  ]),
});
