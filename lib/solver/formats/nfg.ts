import { checkSize } from "../tree/compile.js";
import { readHeader, Tokens, uniqueName } from "./gambit-tokens.js";
import type { GameDefinition } from "../tree/game.js";

/** A game in strategic form, in which the players choose in turn and see nothing. A state is the choices so far. */
export function parseNfg(text: string, name: string): GameDefinition<readonly number[]> {
  const tokens: Tokens = new Tokens(text, name);
  const players = readHeader(tokens, "NFG", 1);
  const { line } = tokens.next;
  const given = tokens.list(
    () =>
      tokens.list(() => tokens.take("string", "a strategy's name in quotes, or }")) ??
      tokens.integer("a player's strategies, or their number"),
  );
  if (!given) tokens.unexpected("the players' strategies in braces");
  if (given.length !== players) tokens.fail(`there are strategies for ${given.length} of ${players} players`, line);
  const counts = given.map((each) => (typeof each === "number" ? each : each.length));
  if (counts.includes(0)) tokens.fail(`player ${counts.indexOf(0) + 1} has no strategies`, line);
  const cells = counts.reduce((product, count) => product * count);
  checkSize(name, cells);
  tokens.optional("string");

  const outcomes = tokens.list(() => readOutcome(tokens, players));
  const table = Array.from({ length: cells }, (_, cell) => {
    const what = `cell ${cell + 1} of ${cells}`;
    if (!outcomes) return counts.map(() => tokens.number(`a payoff for ${what}`));
    const { line } = tokens.next;
    const number = tokens.integer(`the number of the outcome of ${what}`);
    if (number > outcomes.length) tokens.fail(`there is no outcome ${number}`, line);
    return number === 0 ? counts.map(() => 0) : outcomes[number - 1];
  });
  if (tokens.next.kind !== "end") tokens.unexpected(`the end of the file, as all ${cells} cells are given`);

  const strategies = given.map((labels, player) => {
    const taken = new Set<string>();
    const labelOf = (k: number): string => (typeof labels === "number" ? "" : labels[k]);
    return Array.from({ length: counts[player] }, (_, k) => uniqueName(labelOf(k), k + 1, taken));
  });
  return {
    name,
    players,
    root: [],
    expand(choices) {
      const player = choices.length;
      // In the table, the first player's choice varies fastest.
      if (player === players) return { payoffs: table[choices.reduceRight((at, k, p) => at * counts[p] + k, 0)] };
      return { player, infoset: "strategy", moves: strategies[player].map((label, k) => [label, [...choices, k]]) };
    },
  };
}

function readOutcome(tokens: Tokens, players: number): number[] {
  const { line } = tokens.next;
  tokens.take("{", "an outcome in braces, or }");
  tokens.optional("string");
  const payoffs: number[] = [];
  while (tokens.optional("}") === undefined) payoffs.push(tokens.number("a payoff, or }"));
  if (payoffs.length !== players) tokens.fail(`there are ${payoffs.length} payoffs for ${players} players`, line);
  return payoffs;
}
