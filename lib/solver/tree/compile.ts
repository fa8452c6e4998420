import type { Game, GameDefinition, SequenceForm } from "./game.js";
import { Growing } from "./growing.js";
import { type Leaves, payoffTable } from "./payoff-table.js";
import { tilePayoffs } from "./tiles.js";

const MAX_NODES = 5_000_000;
export const MAX_PLAYERS = 20;
/** The most moves and chance events in one play of a game. */
export const MAX_DEPTH = 1000;

/** An information set as the walk meets it. Numbers count within each player; the empty sequence is -1. */
interface FoundSet {
  readonly index: number;
  readonly actions: readonly string[];
  readonly first: number;
  readonly parent: number;
}

interface Walk {
  readonly sets: readonly Map<string, FoundSet>[];
  readonly leaves: Leaves;
  /** As in `SequenceForm`, but with sets numbered within each player. */
  readonly tree: Int32Array;
  readonly treeNumbers: Float64Array;
}

/** Throws if a game is known to have more than `MAX_NODES` nodes. */
export function checkSize(name: string, nodes = 0): void {
  if (nodes > MAX_NODES) {
    throw new Error(`${name} is too large: the limit is ${MAX_NODES.toLocaleString("en")} nodes.`);
  }
}

/** Walks a game's tree once and returns its sequence form. */
export function compileGame<State>(definition: GameDefinition<State>): Game {
  if (typeof definition?.expand !== "function" || typeof definition.name !== "string") {
    throw new Error("A game is a game string, the path of an .efg or .nfg file, or { name, players, root, expand }.");
  }
  const { name, players } = definition;
  if (!Number.isInteger(players) || players < 1 || players > MAX_PLAYERS) {
    throw new Error(`${name}: a game needs from 1 to ${MAX_PLAYERS} players.`);
  }
  checkSize(name, definition.estimatedNodes);
  const { sets, leaves, tree, treeNumbers } = walk(definition);

  const infosetNames: string[] = [];
  const actionNames: string[] = [];
  const offsets = sets.map((own, player) => {
    const offset = actionNames.length;
    for (const [infoset, { actions }] of own) {
      infosetNames.push(`P${player} ${infoset}`);
      for (const action of actions) actionNames.push(action);
    }
    return offset;
  });
  const size = actionNames.length;
  const renumber = (player: number, sequence: number): number => (sequence < 0 ? size : offsets[player] + sequence);
  const column = (read: (set: FoundSet) => number): number[] =>
    sets.flatMap((own, player) => Array.from(own.values(), (set) => renumber(player, read(set))));

  const infosets = sets.map((own) => own.size);
  const firstSet = new Int32Array(players + 1);
  infosets.forEach((count, player) => (firstSet[player + 1] = firstSet[player] + count));
  const table = payoffTable(leaves, players, renumber);
  const form: SequenceForm = {
    players,
    size,
    firstSet,
    firstAction: Int32Array.from([...column((set) => set.first), size]),
    parent: Int32Array.from(column((set) => set.parent)),
    ...table,
    ...tilePayoffs({ players, size, ...table }),
    tree: tree.map((node) => (node < 0 ? node : node + firstSet[node % players] * players)),
    treeNumbers: treeNumbers.slice(),
  };
  return {
    name,
    players,
    nodes: tree.length,
    terminals: leaves.chance.length,
    infosets,
    infosetNames,
    actionNames,
    form,
  };
}

function walk<State>(game: GameDefinition<State>): Walk {
  const { name, players } = game;
  const sets = Array.from({ length: players }, () => new Map<string, FoundSet>());
  const [chance, payoffs, treeNumbers] = [0, 1, 2].map(() => new Growing(Float64Array));
  const [sequences, tree] = [0, 1].map(() => new Growing(Int32Array));
  const actionCount = new Int32Array(players);
  const sequence = new Int32Array(players).fill(-1);
  let current = game.root;

  function fail(reason: string): never {
    throw new Error(`${name}${game.locate ? `, ${game.locate(current)}` : ""}: ${reason}.`);
  }

  function findSet(player: number, infoset: string, moves: readonly (readonly [string, State])[]): FoundSet {
    if (typeof player !== "number" || !sets[player]) fail(`there is no player ${player}; players count from 0`);
    if (typeof infoset !== "string") fail(`the infoset of player ${player} is not a string`);
    let set = sets[player].get(infoset);
    if (!set) {
      if (!moves.every(isPair)) fail(`the moves at "${infoset}" are not pairs of [action, next state]`);
      const actions = moves.map(([action]) => action);
      if (actions.length === 0) fail(`player ${player} has no move at "${infoset}"`);
      if (new Set(actions).size < actions.length) fail(`two of player ${player}'s moves at "${infoset}" share a name`);
      set = { index: sets[player].size, actions, first: actionCount[player], parent: sequence[player] };
      sets[player].set(infoset, set);
      actionCount[player] += actions.length;
    } else if (set.parent !== sequence[player]) {
      fail(`imperfect recall: the player at "${infoset}" can get there by different moves of their own`);
    } else if (moves.length !== set.actions.length || set.actions.some((action, k) => action !== moves[k][0])) {
      fail(`player ${player} has different moves in two states of "${infoset}"`);
    }
    return set;
  }

  function visit(state: State, probability: number, depth: number): void {
    current = state;
    checkSize(name, tree.length + 1);
    if (depth > MAX_DEPTH) fail(`a play is longer than the limit of ${MAX_DEPTH} moves`);
    const node = game.expand(state);
    if (!isNode(node)) fail("expand must return { payoffs }, { chance } or { player, infoset, moves }");
    if ("payoffs" in node) {
      if (node.payoffs.length !== players || !node.payoffs.every(Number.isFinite)) {
        fail(`the payoffs [${node.payoffs}] are not ${players} finite numbers`);
      }
      tree.push(-1);
      chance.push(probability);
      for (let player = 0; player < players; player++) {
        treeNumbers.push(node.payoffs[player]);
        sequences.push(sequence[player]);
        payoffs.push(probability * node.payoffs[player]);
      }
    } else if ("chance" in node) {
      if (!node.chance.every(isPair)) fail("chance outcomes are not pairs of [probability, next state]");
      const total = node.chance.reduce((sum, [p]) => (p >= 0 ? sum + p : NaN), 0);
      if (!(Math.abs(total - 1) < 1e-6)) fail(`[${node.chance.map(([p]) => p)}] are not probabilities that sum to 1`);
      tree.push(-1 - node.chance.length);
      for (const [p, next] of node.chance) {
        treeNumbers.push(p);
        visit(next, probability * p, depth + 1);
      }
    } else {
      const { player, infoset, moves } = node;
      const set = findSet(player, infoset, moves);
      tree.push(set.index * players + player);
      for (let k = 0; k < moves.length; k++) {
        sequence[player] = set.first + k;
        visit(moves[k][1], probability, depth + 1);
      }
      sequence[player] = set.parent;
    }
  }

  visit(game.root, 1, 0);
  const leaves = { chance: chance.view(), sequences: sequences.view(), payoffs: payoffs.view() };
  return { sets, leaves, tree: tree.view(), treeNumbers: treeNumbers.view() };
}

function isNode(node: unknown): boolean {
  if (typeof node !== "object" || node === null) return false;
  const { payoffs, chance, moves } = node as Record<string, unknown>;
  return Array.isArray("payoffs" in node ? payoffs : "chance" in node ? chance : moves);
}

function isPair(item: unknown): boolean {
  return Array.isArray(item) && item.length === 2;
}
