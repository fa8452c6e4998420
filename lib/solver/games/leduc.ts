import type { GameDefinition, GameNode } from "../tree/game.js";
import { range, rankNames, splitPot } from "./common.js";

interface State {
  /** One card per player, and then the public card. */
  readonly cards: readonly number[];
  readonly paid: readonly number[];
  /** The players who have not folded, in the order in which they would act next. */
  readonly queue: readonly number[];
  /** How many of them have yet to act in this round. */
  readonly waiting: number;
  readonly raises: number;
  /** What everybody has seen. */
  readonly history: string;
}

/** The tree with suits, by number of players. With four it has hundreds of millions of nodes. */
const NODES: Record<number, number | undefined> = { 2: 9_457, 3: 1_831_601 };

/** Leduc poker: two suits of `players + 1` ranks, a private and a public card, and two rounds of betting. */
export function leduc(options: { players: number; suitIsomorphism: boolean }): GameDefinition<State> {
  const { players, suitIsomorphism } = options;
  const ranks = rankNames(players + 1);
  const names = suitIsomorphism ? ranks : ranks.flatMap((rank) => [`${rank}s`, `${rank}h`]);
  const copies = suitIsomorphism ? 2 : 1;
  const rankOf = (card: number): number => (suitIsomorphism ? card : card >> 1);

  function deal(state: State): GameNode<State> {
    const { cards } = state;
    const queue = state.queue.toSorted((a, b) => a - b);
    const chance = names.map((name, card): [number, State] => {
      const left = copies - cards.filter((dealt) => dealt === card).length;
      const history = cards.length === players ? `${state.history} / ${name}` : "";
      const next = { cards: [...cards, card], paid: state.paid, queue, waiting: queue.length, raises: 0, history };
      return [left / (2 * ranks.length - cards.length), next];
    });
    return { chance: chance.filter(([probability]) => probability > 0) };
  }

  function bet({ cards, paid, queue, waiting, raises, history }: State): GameNode<State> {
    const [player, ...others] = queue;
    const stake = Math.max(...paid);
    const move = (action: string, chips: number): [string, State] => [
      action,
      {
        cards,
        paid: paid.with(player, chips),
        queue: action === "fold" ? others : [...others, player],
        waiting: action === "raise" ? others.length : waiting - 1,
        raises: action === "raise" ? raises + 1 : raises,
        history: `${history} ${action}`,
      },
    ];
    const moves = paid[player] < stake ? [move("fold", paid[player]), move("call", stake)] : [move("check", stake)];
    if (raises < 2) moves.push(move("raise", stake + (cards.length === players ? 2 : 4)));
    return { player, infoset: names[cards[player]] + history, moves };
  }

  function settle({ cards, paid, queue }: State): GameNode<State> {
    const board = cards.length > players ? rankOf(cards[players]) : -1;
    const strength = (rank: number): number => (rank === board ? ranks.length : rank);
    const strengths = paid.map((_, player) => (queue.includes(player) ? strength(rankOf(cards[player])) : -1));
    return { payoffs: splitPot(paid, strengths) };
  }

  const seats = range(players);
  return {
    name: `leduc_poker(players=${players}${suitIsomorphism ? ",suit_isomorphism=True" : ""})`,
    players,
    estimatedNodes: NODES[players] ?? Infinity,
    root: { cards: [], paid: seats.map(() => 1), queue: seats, waiting: 0, raises: 0, history: "" },
    expand(state) {
      if (state.cards.length < players) return deal(state);
      if (state.queue.length === 1) return settle(state);
      if (state.waiting > 0) return bet(state);
      return state.cards.length === players ? deal(state) : settle(state);
    },
  };
}
