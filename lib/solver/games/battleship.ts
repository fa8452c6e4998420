import type { GameDefinition } from "../tree/game.js";
import { range } from "./common.js";

interface Options {
  readonly width: number;
  readonly height: number;
  readonly sizes: readonly number[];
  readonly values: readonly number[];
  readonly shots: number;
  readonly repeatedShots: boolean;
  readonly lossMultiplier: number;
}

/** The cells of a ship, numbered row by row. */
type Ship = readonly number[];

interface State {
  /** In the order of play, so player p has every second one from p on. */
  readonly ships: readonly Ship[];
  readonly shots: readonly number[];
}

const own = <T>(moves: readonly T[], player: number): T[] => moves.filter((_, k) => k % 2 === player);
const isSunk = (ship: Ship, shots: readonly number[]): boolean => ship.every((cell) => shots.includes(cell));

/** Battleship: the players place their ships in secret, and then shoot in turn until a fleet or the shots are gone. */
export function battleship(options: Options): GameDefinition<State> {
  const { width, height, sizes, values, shots: allowed, repeatedShots, lossMultiplier } = options;
  const cells = range(width * height);
  const cellName = (cell: number): string => `${"abcdefghij"[cell % width]}${Math.floor(cell / width) + 1}`;
  const shipName = (ship: Ship): string => ship.map(cellName).join("-");
  const places = sizes.map((size) => {
    const across = cells.filter((cell) => (cell % width) + size <= width);
    const down = cells.filter((cell) => size > 1 && cell + (size - 1) * width < cells.length);
    const from = (start: number, step: number): Ship => range(size).map((k) => start + k * step);
    return [...across.map((cell) => from(cell, 1)), ...down.map((cell) => from(cell, width))];
  });

  /** Where the next ship of a fleet can lie so that the rest still fit. */
  function freePlaces(fleet: readonly Ship[]): Ship[] {
    const taken = fleet.flat();
    return places[fleet.length].filter(
      (ship) =>
        !ship.some((cell) => taken.includes(cell)) &&
        (fleet.length + 1 === sizes.length || freePlaces([...fleet, ship]).length > 0),
    );
  }

  function seen({ ships, shots }: State, player: number): string {
    const told = shots.map((shot, k) => {
      if (k % 2 !== player) return `fired on at ${cellName(shot)}`;
      const struck = own(ships, 1 - player).find((ship) => ship.includes(shot));
      const result = !struck ? "miss" : isSunk(struck, own(shots.slice(0, k + 1), player)) ? "sunk" : "hit";
      return `${cellName(shot)} ${result}`;
    });
    return [`[${own(ships, player).map(shipName).join(" ")}]`, ...told].join(", ");
  }

  const fleets = places.reduce((count, { length }) => count * length, 1);
  /** The ways for one player to fire every shot at `targets` cells. */
  const volleys = (targets: number): number =>
    range(allowed).reduce((count, k) => count * Math.max(1, targets - (repeatedShots ? 0 : k)), 1);
  const settings =
    `allow_repeated_shots=${repeatedShots ? "True" : "False"},board_height=${height},board_width=${width},` +
    `loss_multiplier=${lossMultiplier},num_shots=${allowed},ship_sizes=[${sizes.join(";")}],ship_values=[${values.join(";")}]`;
  return {
    name: `battleship(${settings})`,
    players: 2,
    // Ships may not overlap, and a game is sure to last only if the shots miss one cell.
    estimatedNodes:
      (fleets * Math.min(volleys(cells.length), 2 * volleys(cells.length - 1))) ** 2 / 4 ** (sizes.length - 1),
    root: { ships: [], shots: [] },
    expand(state) {
      const { ships, shots } = state;
      if (ships.length < 2 * sizes.length) {
        const player = ships.length % 2;
        const free = freePlaces(own(ships, player));
        if (free.length === 0) throw new Error(`battleship: the ships do not fit on a board of ${width} by ${height}.`);
        const moves = free.map((ship) => [shipName(ship), { ships: [...ships, ship], shots }] as const);
        return { player, infoset: seen(state, player), moves };
      }
      const lost = [0, 1].map((player) => own(ships, player).map((ship) => isSunk(ship, own(shots, 1 - player))));
      if (shots.length === 2 * allowed || lost.some((fleet) => fleet.every(Boolean))) {
        const damage = lost.map((fleet) => values.reduce((sum, value, k) => sum + (fleet[k] ? value : 0), 0));
        return { payoffs: damage.map((suffered, player) => damage[1 - player] - lossMultiplier * suffered) };
      }
      const player = shots.length % 2;
      const targets = cells.filter((cell) => repeatedShots || !own(shots, player).includes(cell));
      const moves = targets.map((cell) => [cellName(cell), { ships, shots: [...shots, cell] }] as const);
      return { player, infoset: seen(state, player), moves };
    },
  };
}
