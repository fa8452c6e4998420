import assert from "node:assert/strict";
import fc from "fast-check";
import { createMetaSolver } from "../../../lib/solver/psro/alpharank.js";
import { findBasins } from "../../../lib/solver/psro/alpharank/basins.js";
import { groupCopies } from "../../../lib/solver/psro/alpharank/copies.js";
import { sortLines } from "../../../lib/solver/psro/alpharank/lines.js";
import { ResponseChain } from "../../../lib/solver/psro/alpharank/response-chain.js";
import { assertClose } from "../support.js";
import { denseAlphaRank, denseStationary, profilesOf } from "./dense-alpharank.js";
import { assertMixtures, finalResult, fixedGame } from "./support.js";

type Payoff = (profile: number[], player: number) => number;

const { train } = createMetaSolver();
const tabulate = (sizes: number[], payoff: Payoff) => sizes.map((_, p) => profilesOf(sizes).map((x) => payoff(x, p)));
/** A number from 0 to 1 that depends erratically on its arguments. */
const scatter = (...keys: number[]) =>
  Math.abs(1e4 * Math.sin(keys.reduce((a, b) => 1.7 * a + Math.sqrt(b + 2), 1))) % 1;
/** Players gain by joining the same one of three camps, so leaving a camp takes several mistakes at once. */
const camps = (seed: number) => (x: number[], p: number) =>
  x.filter((k) => k % 3 === x[p] % 3).length + 0.9 * scatter(seed, p, ...x);

async function linesOf(sizes: number[], payoffs: number[][]) {
  const game = await fixedGame(sizes, payoffs);
  const groups = groupCopies(game);
  return { groups, players: sizes.map((_, p) => sortLines(game, groups, p)) };
}

/** Compares every state's mass with the dense solution's, digit for digit however small it is. Returns the sinks. */
async function checkChain(sizes: number[], payoff: Payoff, noise: number): Promise<number> {
  const payoffs = tabulate(sizes, payoff);
  const { groups, players } = await linesOf(sizes, payoffs);
  const chain = new ResponseChain(players);
  const expected = new Float64Array(chain.states);
  const stateOf = (x: number[]) =>
    x.reduce((sum, policy, p) => sum + players[p].stride * groups[p].findIndex((group) => group.includes(policy)), 0);
  const dense = denseStationary(sizes, payoffs, noise);
  profilesOf(sizes).forEach((x, k) => (expected[stateOf(x)] += dense[k]));
  const mass = chain.stationary(noise, new Float64Array(chain.states).fill(1));
  expected.forEach((p, state) => assertClose(mass[state] / p, 1, 1e-9, `state ${state}`));
  return findBasins(players, chain.states).sinks;
}

describe("AlphaRank", function () {
  this.timeout(300_000);

  const families: Record<string, (seed: number) => Payoff> = {
    "unrelated payoffs": (seed) => (x, p) => scatter(seed, p, ...x),
    ties: (seed) => (x, p) => Math.floor(3 * scatter(seed, p, ...x)),
    "ties that are not transitive": (seed) => (x, p) => 1 + 0.6e-5 * Math.floor(6 * scatter(seed, p, ...x)),
    "many sinks": (seed) => (x) => Math.floor(20 * scatter(seed, ...x)),
    "deep sinks": camps,
  };
  for (const [name, family] of Object.entries(families)) {
    it(`agrees with a dense solution on games with copies and ${name}`, async () => {
      // Each player's policies, as a list of originals in which some repeat.
      const originals = (most: number) => fc.array(fc.nat(most - 1), { minLength: 2, maxLength: most, size: "max" });
      const games = fc.oneof(...[9, 5, 3].map((most, k) => fc.tuple(...Array(k + 2).fill(originals(most)))));
      const property = fc.asyncProperty(games, fc.nat(1000), async (policies: number[][], seed) => {
        const sizes = policies.map(({ length }) => length);
        const payoffs = tabulate(sizes, (x, p) =>
          family(seed)(
            x.map((k, q) => policies[q][k]),
            p,
          ),
        );
        assertMixtures(train(await fixedGame(sizes, payoffs)), denseAlphaRank(sizes, payoffs), 1e-10);
      });
      await fc.assert(property, { seed: 1, numRuns: 30 });
    });
  }

  it("takes policies for copies only if they are alike for every player", async () => {
    // The first player is indifferent, but in one profile their last policy matters to the third player.
    const payoffs = tabulate([3, 2, 2], ([i, j, k], p) => (p === 2 && i === 2 && j + k === 2 ? 1e-6 : 0) + j + k);
    assert.deepEqual(groupCopies(await fixedGame([3, 2, 2], payoffs)), [
      [[0, 1], [2]],
      [[0], [1]],
      [[0], [1]],
    ]);
  });

  it("takes no policies for copies because another payoff is huge", async () => {
    // The second player's first policy is forbidden by a penalty.
    const sizes = [4, 5];
    const payoffs = tabulate(sizes, (x, p) => (1 - 2 * p) * (x[1] === 0 ? 1e18 : scatter(...x)));
    assertMixtures(train(await fixedGame(sizes, payoffs)), denseAlphaRank(sizes, payoffs), 1e-10);
  });

  it("weighs deep sinks rightly at a tiny noise, in a chain too large to eliminate", async () => {
    assert.ok((await checkChain([6, 6, 6, 5], camps(1), 2 ** -30)) >= 3);
  });

  /** The profiles with an even sum are better than all others. */
  const parity = (x: number[]) => scatter(...x) - (x.reduce((a, b) => a + b) % 2);

  it("eliminates a small chain with too many sinks to sweep", async () => {
    const withCopy = ([first, ...rest]: number[]) => parity([Math.min(first, 1), ...rest]);
    assert.ok((await checkChain([3, 2, 2, 2, 2, 2, 2, 2, 3], withCopy, 2 ** -20)) > 200);
  });

  it("refuses a large chain that it cannot solve, and gives no wrong answer", async () => {
    const diagonal = await fixedGame(
      [201, 201],
      tabulate([201, 201], ([i, j]) => Number(i === j)),
    );
    assert.throws(() => train(diagonal), /40401 distinct profiles has more than 200 sinks/);

    // The players chase each other round one long cycle.
    const n = 80;
    const chase = tabulate([n, n], ([i, j], p) => (i === j ? 2 - p : j === (i + 1) % n ? 1 + p : -scatter(p, i, j)));
    const chain = new ResponseChain((await linesOf([n, n], chase)).players);
    assert.throws(() => chain.stationary(2 ** -30, new Float64Array(n * n).fill(1)), /mixes too slowly/);
  });

  it("limits the profiles of distinct policies, and not those of copies", () => {
    const gameOf = (distinct: number) => ({
      players: 4,
      sizes: [101, 101, 101, 101],
      payoffs: () => Float64Array.from({ length: 101 }, (_, k) => k % distinct),
    });
    assert.throws(() => train(gameOf(38)), /2,000,000 profiles of distinct policies, and epoch 100 has 2,085,136/);
    // Each player ends at one of their 50 better policies.
    assertMixtures(train(gameOf(2)), Array(4).fill(Array.from({ length: 101 }, (_, k) => (k % 2) / 50)), 1e-4);
  });

  it("runs 100 epochs of 3-player Kuhn, and agrees there with a dense solution", async () => {
    const checked = (game) => {
      const { sizes } = game;
      if (sizes[0] === 8) {
        assert.ok(groupCopies(game).some((groups) => groups.length < 8));
        const pure = (x: number[]) => x.map((policy) => new Float64Array(8).fill(1, policy, policy + 1));
        const payoffs = tabulate(sizes, (x, p) => game.payoffs(p, pure(x))[x[p]]);
        assertMixtures(train(game), denseAlphaRank(sizes, payoffs), 1e-10);
      }
      return train(game);
    };
    const result = await finalResult("kuhn_poker(players=3)", { createMetaSolver: () => ({ train: checked }) }, 100);
    assert.ok(result.exploitability < 0.01, String(result.exploitability));
  });
});
