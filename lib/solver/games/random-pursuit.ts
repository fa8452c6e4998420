import { Random } from "../../base/random.js";
import type { GameDefinition } from "../tree/game.js";
import { range } from "./common.js";

/** The places that the thief and the guard have been in, in turn, their starts first. */
type State = readonly number[];

/**
 * A thief and a guard walk on a ring of places with random short cuts, unseen by each other. The thief takes the loot of
 * each new place, and loses all of it and 1 more on meeting the guard. A guard who enters a robbed place sees that.
 */
export function randomPursuit(options: { places: number; steps: number; seed: number }): GameDefinition<State> {
  const { places, steps, seed } = options;
  const random = new Random("random_pursuit", seed);
  const loot = range(places).map(() => (1 + random.int(64)) / 64);
  const exits = range(places).map((place) =>
    [1, 2 + random.int(places - 3), places - 1].map((k) => (place + k) % places),
  );
  const path = (state: State, player: number): number[] => state.filter((_, k) => k % 2 === player);
  return {
    name: `random_pursuit(places=${places},steps=${steps},seed=${seed})`,
    players: 2,
    estimatedNodes: 9 ** steps,
    root: [0, 1 + random.int(places - 1)],
    expand(state) {
      const player = state.length % 2;
      const [thief, guard] = [path(state, 0), path(state, 1)];
      if (player === 0 && thief.at(-1) === guard.at(-1)) return { payoffs: [-1, 1] };
      if (guard.length > steps) {
        const taken = [...new Set(thief.slice(1))].reduce((sum, place) => sum + loot[place], 0);
        return { payoffs: [taken, -taken] };
      }
      const tracks = guard.map((place, k) => (thief.slice(1, k + 1).includes(place) ? `${place} robbed` : place));
      return {
        player,
        infoset: (player === 0 ? thief : tracks).join(", "),
        moves: exits[state.at(-2)!].map((place) => [`to ${place}`, [...state, place]]),
      };
    },
  };
}
