import type { GameDefinition } from "../tree/game.js";
import { evenChance, range } from "./common.js";

export const BIDDING_RULES = ["reset-face", "reset-quantity"] as const;

interface Options {
  /** How many dice each of the two players rolls. */
  readonly dice: number;
  readonly sides: number;
  readonly biddingRule: (typeof BIDDING_RULES)[number];
}

interface State {
  /** Player 0's faces, and then player 1's. */
  readonly faces: readonly number[];
  readonly player: number;
  /** The standing bid, or -1. */
  readonly bid: number;
  readonly challenged: boolean;
  readonly history: string;
}

/** Liar's Dice for two: bids rise until one is challenged. The highest face is wild. */
export function liarsDice({ dice, sides, biddingRule }: Options): GameDefinition<State> {
  const total = 2 * dice;
  const bids = range(total * sides).map((id) => {
    const [quantity, face] =
      biddingRule === "reset-face" ? [Math.floor(id / sides), id % sides] : [id % total, Math.floor(id / total)];
    return { id, quantity: quantity + 1, face: face + 1, name: `${quantity + 1}x${face + 1}` };
  });
  return {
    name: `liars_dice(numdice=${dice},dice_sides=${sides}${biddingRule === "reset-face" ? "" : `,bidding_rule=${biddingRule}`})`,
    players: 2,
    estimatedNodes: sides ** total * (2 ** (bids.length + 1) - 1),
    root: { faces: [], player: 0, bid: -1, challenged: false, history: "" },
    expand(state) {
      const { faces, player, bid, history } = state;
      if (faces.length < total) return evenChance(range(sides).map((k) => ({ ...state, faces: [...faces, k + 1] })));
      if (state.challenged) {
        const stands = faces.filter((face) => face === bids[bid].face || face === sides).length >= bids[bid].quantity;
        const winner = stands ? 1 - player : player;
        return { payoffs: winner === 0 ? [1, -1] : [-1, 1] };
      }
      const moves = bids
        .slice(bid + 1)
        .map(({ id, name }): [string, State] => [
          name,
          { faces, player: 1 - player, bid: id, challenged: false, history: `${history} ${name}` },
        ]);
      if (bid >= 0) moves.push(["liar", { faces, player, bid, challenged: true, history }]);
      const own = player === 0 ? faces.slice(0, dice) : faces.slice(dice);
      return { player, infoset: `[${own.sort((a, b) => a - b)}]${history}`, moves };
    },
  };
}
