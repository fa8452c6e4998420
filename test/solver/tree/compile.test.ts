import assert from "node:assert/strict";
import { compileGame } from "../../../lib/solver/tree/compile.js";
import type { GameNode } from "../../../lib/solver/tree/game.js";
import { findRule } from "../../../lib/solver/rules.js";
import { assertClose, startSolver } from "../support.js";

type Tree = GameNode<any>;
const compile = (root: Tree) => compileGame<Tree>({ name: "test", players: 2, root, expand: (node) => node });
const win = (amount: number): Tree => ({ payoffs: [amount, -amount] });
const toss = (a: Tree, b: Tree): Tree => ({
  chance: [
    [0.5, a],
    [0.5, b],
  ],
});
const choose = (player: number, infoset: string, moves: Record<string, Tree>): Tree => ({
  player,
  infoset,
  moves: Object.entries(moves),
});

describe("compileGame", () => {
  it("solves a matrix game to its known value", async () => {
    const row = (left: number, right: number) => choose(1, "column", { left: win(left), right: win(right) });
    const game = compile(choose(0, "row", { top: row(2, -1), bottom: row(-1, 1) }));
    assertClose((await startSolver(game, findRule("cfr+").module))(5000).values[0], 1 / 5, 1e-5);
  });

  it("merges terminals that differ only by chance, and lets a player have no move", async () => {
    const game = compile(choose(1, "bet", { a: toss(win(4), win(-2)), b: win(0) }));
    assert.deepEqual([game.terminals, game.form.rows, game.infosets], [3, 2, [0, 1]]);
    const runUntil = await startSolver(game, findRule("cfr").module);
    assert.deepEqual(runUntil(1), { nashConv: 0.5, exploitability: 0.25, values: [0.5, -0.5] });
    assertClose(runUntil(10).nashConv, 0.05, 1e-15);
  });

  const forgetful = choose(0, "later", { x: win(0) });
  const endless = { chance: [] as any[] };
  endless.chance.push([1, endless]);
  const mistakes: [Tree, RegExp][] = [
    [choose(0, "first", { a: forgetful, b: forgetful }), /imperfect recall.*"later"/],
    [toss(choose(0, "s", { a: win(0) }), choose(0, "s", { b: win(0) })), /different moves in two states/],
    [choose(2, "s", { a: win(0) }), /no player 2/],
    [choose(0, "s", {}), /no move/],
    [win(NaN), /finite numbers/],
    [{ chance: [[0.7, win(0)]] }, /sum to 1/],
    [endless, /longer than the limit of 1000/],
  ];
  for (const [root, message] of mistakes) it(`refuses ${message}`, () => assert.throws(() => compile(root), message));
});
