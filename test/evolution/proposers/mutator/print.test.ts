import assert from "node:assert/strict";
import fc from "fast-check";
import { apply, atom, evaluate, number, simplify } from "../../../../lib/evolution/proposers/mutator/expression.js";
import { print } from "../../../../lib/evolution/proposers/mutator/typescript/print.js";

const [x, y] = [atom("x"), atom("y")];

describe("printing an expression", () => {
  it("writes only the parentheses that are needed", () => {
    assert.equal(print(apply("+", x, apply("*", y, number(2)))), "x + y * 2");
    assert.equal(print(apply("+", x, apply("-", y, x))), "x + y - x");
    assert.equal(print(apply("-", x, apply("-", y, x))), "x - (y - x)");
    assert.equal(print(apply("**", apply("negate", x), number(2))), "(-x) ** 2");
    assert.equal(print(apply("max", apply("if", apply("<", x, y), x, y), number(-1))), "Math.max(x < y ? x : y, -1)");
  });

  it("gives JavaScript of the same value, simplified or not", () => {
    // Small whole numbers keep the arithmetic exact, however it is grouped.
    const { tree } = fc.letrec<any>((tie) => ({
      tree: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(x, y, ...[-2, 0, 1, 3].map(number)),
        fc.tuple(fc.constantFrom("+", "-", "*", "max"), tie("tree"), tie("tree")).map(([op, a, b]) => apply(op, a, b)),
        fc.tuple(fc.constantFrom("negate", "abs"), tie("tree")).map(([op, a]) => apply(op, a)),
        tie("tree").map((a) => apply("**", a, number(2))),
        fc.tuple(tie("tree"), tie("tree"), tie("tree")).map(([a, b, c]) => apply("if", apply("<", a, b), c, a)),
      ),
    }));
    const property = fc.property(tree, (expression: any) => {
      const expected = evaluate(expression, (name) => (name === "x" ? -3 : 2));
      return [expression, simplify(expression)].every(
        (each) => new Function("x", "y", `return ${print(each)}`)(-3, 2) === expected,
      );
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
