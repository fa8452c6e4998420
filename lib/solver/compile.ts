import type { Game, GameDefinition, SequenceForm } from "./game.js";

export const MAX_NODES = 5_000_000;
/** The most moves and chance events in one play of a game. */
export const MAX_DEPTH = 1000;

/** An information set as the walk meets it. Sequences are numbered within each player, and the empty one is -1. */
interface FoundSet {
  readonly actions: readonly string[];
  readonly first: number;
  readonly parent: number;
}

/** Terminal nodes, with one entry each in `chance`, and one per player in `sequences` and `payoffs`. */
interface Leaves {
  readonly chance: number[];
  readonly sequences: number[];
  readonly payoffs: number[];
}

/** Throws if a game is known to have more than `MAX_NODES` nodes. */
export function checkSize(name: string, nodes = 0): void {
  if (nodes > MAX_NODES) {
    throw new Error(`${name} is too large: the limit is ${MAX_NODES.toLocaleString("en")} nodes.`);
  }
}

/** Walks a game's tree once and returns its sequence form. */
export function compileGame<State>(definition: GameDefinition<State>): Game {
  const { name, players } = definition;
  if (!Number.isInteger(players) || players < 2) throw new Error(`${name}: a game needs two or more players.`);
  checkSize(name, definition.estimatedNodes);
  const { sets, leaves, nodes } = walk(definition);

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
  const form: SequenceForm = {
    players,
    size,
    firstSet,
    firstAction: Int32Array.from([...column((set) => set.first), size]),
    parent: Int32Array.from(column((set) => set.parent)),
    ...payoffTable(leaves, players, renumber),
  };
  return { name, players, nodes, terminals: leaves.chance.length, infosets, infosetNames, actionNames, form };
}

function walk<State>(game: GameDefinition<State>): { sets: Map<string, FoundSet>[]; leaves: Leaves; nodes: number } {
  const { name, players } = game;
  const sets = Array.from({ length: players }, () => new Map<string, FoundSet>());
  const leaves: Leaves = { chance: [], sequences: [], payoffs: [] };
  const actionCount = new Int32Array(players);
  const sequence = new Int32Array(players).fill(-1);
  let nodes = 0;

  function fail(reason: string): never {
    throw new Error(`${name}: ${reason}.`);
  }

  function findSet(player: number, infoset: string, moves: readonly (readonly [string, State])[]): FoundSet {
    if (!sets[player]) fail(`there is no player ${player}`);
    let set = sets[player].get(infoset);
    if (!set) {
      const actions = moves.map(([action]) => action);
      if (actions.length === 0) fail(`player ${player} has no move at "${infoset}"`);
      if (new Set(actions).size < actions.length) fail(`two of player ${player}'s moves at "${infoset}" share a name`);
      set = { actions, first: actionCount[player], parent: sequence[player] };
      sets[player].set(infoset, set);
      actionCount[player] += actions.length;
    } else if (set.parent !== sequence[player]) {
      fail(`imperfect recall: player ${player} reaches "${infoset}" by different moves of their own`);
    } else if (moves.length !== set.actions.length || set.actions.some((action, k) => action !== moves[k][0])) {
      fail(`player ${player} has different moves in two states of "${infoset}"`);
    }
    return set;
  }

  function visit(state: State, probability: number, depth: number): void {
    checkSize(name, ++nodes);
    if (depth > MAX_DEPTH) fail(`a play is longer than the limit of ${MAX_DEPTH} moves`);
    const node = game.expand(state);
    if ("payoffs" in node) {
      if (node.payoffs.length !== players || !node.payoffs.every(Number.isFinite)) {
        fail(`the payoffs [${node.payoffs}] are not ${players} finite numbers`);
      }
      leaves.chance.push(probability);
      for (let player = 0; player < players; player++) {
        leaves.sequences.push(sequence[player]);
        leaves.payoffs.push(probability * node.payoffs[player]);
      }
    } else if ("chance" in node) {
      const total = node.chance.reduce((sum, [p]) => (p >= 0 ? sum + p : NaN), 0);
      if (!(Math.abs(total - 1) < 1e-6)) fail(`[${node.chance.map(([p]) => p)}] are not probabilities that sum to 1`);
      for (const [p, next] of node.chance) visit(next, probability * p, depth + 1);
    } else {
      const { player, infoset, moves } = node;
      const set = findSet(player, infoset, moves);
      for (let k = 0; k < moves.length; k++) {
        sequence[player] = set.first + k;
        visit(moves[k][1], probability, depth + 1);
      }
      sequence[player] = set.parent;
    }
  }

  visit(game.root, 1, 0);
  return { sets, leaves, nodes };
}

function payoffTable(
  leaves: Leaves,
  players: number,
  renumber: (player: number, sequence: number) => number,
): Pick<SequenceForm, "rows" | "sequences" | "payoffs" | "chance"> {
  const { rowOf, rows } = mergeLeaves(leaves, players);
  const sequences = new Int32Array(players * rows);
  const payoffs = new Float64Array(players * rows);
  const chance = new Float64Array(rows);
  rowOf.forEach((row, leaf) => {
    chance[row] += leaves.chance[leaf];
    for (let player = 0; player < players; player++) {
      sequences[player * rows + row] = renumber(player, leaves.sequences[leaf * players + player]);
      payoffs[player * rows + row] += leaves.payoffs[leaf * players + player];
    }
  });
  return { rows, sequences, payoffs, chance };
}

/** Gives leaves with the same sequences the same row. A Map with a million text keys would take several times longer. */
function mergeLeaves({ chance, sequences }: Leaves, players: number): { rowOf: Int32Array; rows: number } {
  const rowOf = new Int32Array(chance.length);
  const slots = new Int32Array(2 * chance.length + 1).fill(-1);
  const same = (a: number, b: number): boolean => {
    for (let p = 0; p < players; p++) if (sequences[a * players + p] !== sequences[b * players + p]) return false;
    return true;
  };
  let rows = 0;
  for (let leaf = 0; leaf < chance.length; leaf++) {
    let hash = 0;
    for (let p = 0; p < players; p++)
      hash = Math.imul(hash ^ (hash >>> 15) ^ sequences[leaf * players + p], 0x9e3779b1);
    let slot = (hash >>> 1) % slots.length;
    while (slots[slot] >= 0 && !same(slots[slot], leaf)) slot = (slot + 1) % slots.length;
    if (slots[slot] < 0) slots[slot] = leaf;
    rowOf[leaf] = slots[slot] === leaf ? rows++ : rowOf[slots[slot]];
  }
  return { rowOf, rows };
}
