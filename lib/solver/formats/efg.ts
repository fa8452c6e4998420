import { MAX_DEPTH } from "../tree/compile.js";
import { readHeader, Tokens, uniqueName } from "./gambit-tokens.js";
import type { GameDefinition, GameNode } from "../tree/game.js";

/** Files round their probabilities, so a sum this close to 1 is scaled to 1. */
const SUM_TOLERANCE = 1e-4;

interface Position {
  readonly line: number;
  readonly node: GameNode<Position>;
}

interface PlayerSet {
  readonly name: string;
  readonly actions: readonly string[];
}

export function parseEfg(text: string, name: string): GameDefinition<Position> {
  const tokens: Tokens = new Tokens(text, name);
  const players = readHeader(tokens, "EFG", 2);
  tokens.optional("string");

  const reader = new TreeReader(tokens, players);
  const root = reader.node(Array(players).fill(0), 0);
  if (tokens.next.kind !== "end") tokens.unexpected("the end of the file, as the tree is complete");
  return { name, players, root, expand: ({ node }) => node, locate: ({ line }) => `line ${line}` };
}

/** Reads nodes in depth-first order. What is written once for a numbered set or outcome may be left out later. */
class TreeReader {
  private readonly sets = new Map<string, PlayerSet>();
  private readonly setNames = new Set<string>();
  /** Null where a number was given two meanings, as some programs do. Such a number cannot stand alone. */
  private readonly outcomes = new Map<number, number[] | null>();
  private readonly chances = new Map<number, number[] | null>();

  constructor(
    private readonly tokens: Tokens,
    private readonly players: number,
  ) {}

  /** `earned` holds the payoffs of the outcomes on the way here. */
  node(earned: readonly number[], depth: number): Position {
    const { tokens } = this;
    const { line } = tokens.next;
    if (depth > MAX_DEPTH) tokens.fail(`a play is longer than the limit of ${MAX_DEPTH} moves`);
    const kind = tokens.matching(/^[cpt]$/i, "a node (c, p or t)");
    tokens.take("string", "the node's name in quotes");
    if (kind === "t") return { line, node: { payoffs: this.outcome(earned, line) } };
    if (kind === "c") {
      const probabilities = this.probabilities(line);
      const total = this.outcome(earned, line);
      return { line, node: { chance: probabilities.map((p) => [p, this.node(total, depth + 1)]) } };
    }
    const player = tokens.integer("a player's number") - 1;
    if (player < 0 || player >= this.players) tokens.fail(`there is no player ${player + 1}`, line);
    const { name, actions } = this.playerSet(player, line);
    const total = this.outcome(earned, line);
    const moves = actions.map((action) => [action, this.node(total, depth + 1)] as const);
    return { line, node: { player, infoset: name, moves } };
  }

  private playerSet(player: number, line: number): PlayerSet {
    const tokens: Tokens = this.tokens;
    const number = tokens.integer("an information set's number");
    const label = tokens.optional("string") ?? "";
    const actions = tokens.list(() => tokens.take("string", "an action's name in quotes, or }"));
    const known = this.sets.get(`${player} ${number}`);
    const what = `information set ${number} of player ${player + 1}`;
    if (known && actions && actions.length !== known.actions.length) {
      tokens.fail(`${what} has ${actions.length} actions here, but ${known.actions.length} earlier`, line);
    }
    if (known) return known;
    if (!actions?.length) tokens.fail(`${what} has no actions`, line);
    const actionNames = new Set<string>();
    const set = {
      name: uniqueName(label, number, this.setNames, `${player} `),
      actions: actions.map((action, k) => uniqueName(action, k + 1, actionNames)),
    };
    this.sets.set(`${player} ${number}`, set);
    return set;
  }

  private probabilities(line: number): number[] {
    const { tokens } = this;
    const number = tokens.integer("an information set's number");
    tokens.optional("string");
    const written = tokens.list(() => {
      tokens.take("string", "an action's name in quotes, or }");
      return tokens.number("a probability");
    });
    const probabilities = this.recall(this.chances, number, written, `the probabilities of chance set ${number}`, line);
    if (probabilities.some((p) => p < 0)) tokens.fail("a probability is negative", line);
    const sum = probabilities.reduce((a, b) => a + b, 0);
    if (Math.abs(sum - 1) > SUM_TOLERANCE) tokens.fail(`the probabilities sum to ${sum}, not 1`, line);
    return probabilities.map((p) => p / sum);
  }

  private outcome(earned: readonly number[], line: number): readonly number[] {
    const { tokens, players } = this;
    const number = tokens.integer("an outcome's number");
    tokens.optional("string");
    const written = tokens.list(() => tokens.number("a payoff, or }"));
    if (number === 0 && !written) return earned;
    const payoffs = this.recall(this.outcomes, number, written, `the payoffs of outcome ${number}`, line);
    if (payoffs.length !== players) tokens.fail(`there are ${payoffs.length} payoffs for ${players} players`, line);
    return payoffs.map((payoff, player) => earned[player] + payoff);
  }

  private recall(
    seen: Map<number, number[] | null>,
    number: number,
    written: number[] | undefined,
    what: string,
    line: number,
  ): number[] {
    const before = seen.get(number);
    if (written) seen.set(number, before === undefined || String(before) === String(written) ? written : null);
    const fault = before === null ? "are left out here, and were given in two ways earlier" : "are never given";
    return written ?? before ?? this.tokens.fail(`${what} ${fault}`, line);
  }
}
