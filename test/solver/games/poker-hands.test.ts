import assert from "node:assert/strict";
import fc from "fast-check";
import { CARD_NAMES, handStrength } from "../../../lib/solver/games/poker-hands.js";

const strength = (hand: string) => handStrength(hand.match(/../g).map((card) => CARD_NAMES.indexOf(card)));

describe("poker hands", () => {
  it("are in the order of the rules", () => {
    const rising = `7c5d4h3s2c AcKdQhJs9c 2c2dAhKsQc 3c3d5h4s2c 3c3d2h2sAc 4c4d2h2s3c 2c2d2hAsKc Ac2d3h4s5c 2c3d4h5s6c
      TcJdQhKsAc 7c5c4c3c2c 2c2d2hAsAc 3c3d3h2s2c 2c2d2h2s3c 2c2d2h2sAc Ac2c3c4c5c TcJcQcKcAc`.split(/\s+/);
    rising.slice(1).forEach((hand, k) => assert.ok(strength(hand) > strength(rising[k]), hand));
    assert.ok(strength("QcKdAh2s3c") < strength("2c2d3h4s5c"), "no straight goes round the ace");
  });

  it("of seven cards are worth their best five", () => {
    // From a short deck too, where the rare hands are common.
    const hands = [51, 23].map((max) => fc.uniqueArray(fc.nat({ max }), { minLength: 7, maxLength: 7 }));
    const property = fc.property(fc.oneof(...hands), (cards) => {
      const fives = cards.flatMap((a, k) => cards.slice(0, k).map((b) => cards.filter((c) => c !== a && c !== b)));
      return handStrength(cards) === Math.max(...fives.map(handStrength));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
