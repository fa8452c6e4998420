import assert from "node:assert/strict";
import fc from "fast-check";
import { compileGame } from "../../../lib/solver/tree/compile.js";
import type { SequenceForm } from "../../../lib/solver/tree/game.js";
import { Kernel } from "../../../lib/solver/kernel.js";
import { loadGame } from "../../../lib/solver/load.js";
import { kernelBinary } from "../../../lib/solver/sources.js";
import { assertClose } from "../support.js";

/** Every action's regret under a fixed, uneven policy: from the tiles, from the table, and from a walk of the tree. */
async function regrets(form: SequenceForm) {
  const module = new WebAssembly.Module(await kernelBinary());
  const untiled = { ...form, firstTile: new Int32Array(form.players + 1) };
  return [form, untiled, untiled].map((each, way) => {
    const kernel = new Kernel(each, module);
    for (let a = 0; a < form.size; a++) kernel.policy[a] = a % 7 === 3 ? 0 : 1.1 + Math.sin(a);
    const players = Array.from({ length: form.players }, (_, player) => player);
    for (const player of players) kernel.adoptPolicy(player);
    return players.flatMap((player) => {
      if (way === 2) kernel.computeRegretsByHistory(player);
      else kernel.evaluate(player, "regrets");
      return [...kernel.value.subarray(...[player, player + 1].map((p) => form.firstAction[form.firstSet[p]]))];
    });
  });
}

async function assertSameRegrets(form: SequenceForm) {
  const [tiled, table, walked] = await regrets(form);
  assert.deepEqual(tiled, table);
  tiled.forEach((regret, a) => assertClose(regret, walked[a], 1e-12));
}

/** Chance deals each player a card, the deals in any order, and then each makes one move in the open. */
function cardGame(players: number, deals: number[][], moves: number) {
  return compileGame<{ deal?: number; played: number[] }>({
    name: "cards",
    players,
    root: { played: [] },
    expand({ deal, played }) {
      if (deal === undefined) return { chance: deals.map((_, k) => [1 / deals.length, { deal: k, played }]) };
      const player = played.length;
      if (player === players) return { payoffs: played.map((_, p) => Math.sin(deal + p * Number(played.join("")))) };
      return {
        player,
        infoset: `${deals[deal][player]} ${played}`,
        moves: Array.from({ length: moves }, (_, move) => [`${move}`, { deal, played: [...played, move] }]),
      };
    },
  });
}

describe("tiles of the payoff table", () => {
  const games = ["leduc_poker", "kuhn_poker(players=3)", "kuhn_poker(players=4)", "liars_dice(dice_sides=4)"];
  for (const name of [...games, "goofspiel(imp_info=True,num_cards=4,points_order=descending)"]) {
    it(`give the table's regrets to the last bit on ${name}`, async () => {
      const { form } = await loadGame(name);
      assert.ok(form.tiles.length > 0);
      await assertSameRegrets(form);
    });
  }

  it("do so however the deals are ordered, and however many are missing", async () => {
    let tiled = 0;
    const deals = fc.integer({ min: 2, max: 4 }).chain((players) => {
      const card = fc.nat([0, 0, 10, 4, 2][players]);
      return fc.array(fc.array(card, { minLength: players, maxLength: players }), {
        minLength: 15,
        maxLength: 90,
        size: "max",
      });
    });
    const property = fc.asyncProperty(deals, fc.integer({ min: 1, max: 3 }), fc.nat(), async (deals, moves, cut) => {
      // Sorted deals give all sequences one order. The few after them conflict with it.
      const mixed = [...deals.slice(cut % 8).sort(), ...deals.slice(0, cut % 8)];
      const { form } = cardGame(deals[0].length, mixed, moves);
      if (form.tiles.length > 0) tiled++;
      await assertSameRegrets(form);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
    assert.ok(tiled >= 10 && tiled < 30, `${tiled} of 30 games had tiles`);
  });

  it("store a matrix once, however often it comes back", async () => {
    const { form } = await loadGame("liars_dice(dice_sides=5)");
    assert.ok(form.tileWeights.length < form.rows / 10);
  });
});
