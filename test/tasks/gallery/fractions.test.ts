import assert from "node:assert/strict";
import fc from "fast-check";
import { verify } from "../../../lib/tasks/gallery/verify/verify.js";
import { rejects, strassen, valueOf } from "./support.js";

const single = (u, v, w) => ({ u: [[u]], v: [[v]], w: [[w]] });

describe("fractions in a scheme", () => {
  it("are exact, where the nearest double is not", () => {
    const { u, v, w } = strassen();
    const thirds = (third) => ({ u: u.map((row) => row.map(third)), v: v.map((row) => row.map((x) => 3 * x)), w });
    const { value, exact } = verify(
      "matmul",
      thirds((x) => `${x}/3`),
    );
    assert.deepEqual([value, exact], [7, true]);
    rejects(
      "matmul",
      thirds((x) => x / 3),
      /only after rounding/,
    );
    assert.equal(valueOf("matmul", single(" − 2 / 3 ", "-3", 0.5)), 1);
    assert.equal(valueOf("matmul", { ...single(0, 0, "9/4"), uImag: [["2/3"]], vImag: [["-2/3"]] }), 1);
  });

  it("multiply to 1 just when their numerators and denominators do", () => {
    const part = fc.bigInt({ min: 1n, max: 10n ** 14n });
    const property = fc.property(part, part, part, part, fc.constantFrom(0n, 1n), (a, b, c, d, slip) => {
      assert.equal(verify("matmul", single(`-${a}/${b}`, `${c}/${d}`, `-${b * d + slip}/${a * c}`)).valid, slip === 0n);
    });
    fc.assert(property, { seed: 1 });
  });

  it("give a reason for any other text", () => {
    rejects("matmul", single("1/0", 1, 1), /u\[0\]\[0\] is '1\/0', which divides by 0/);
    rejects("matmul", single(1, "0.5", 2), /v\[0\]\[0\] is '0.5', neither a number nor a fraction/);
    rejects("matmul", single(`1/${"3".repeat(31)}`, 1, 1), /limit of 30 digits/);
    rejects("matmul", { ...single("1/3", 3, 1), modulus: 2 }, /must be whole numbers/);
    const many = [Array.from({ length: 200 }, (_, k) => `1/${1_000_001 + 2 * k}`)];
    rejects("matmul", { u: many, v: many, w: many }, /common denominator is over the limit/);
    const text = fc.string({ unit: fc.constantFrom(..."012/-+ .e") });
    const property = fc.property(text, (entry) => {
      const { valid, reason } = verify("matmul", single(entry, 1, 0));
      assert.ok(!valid && /^u\[0\]\[0\] is|of the tensor is 0/.test(reason!), reason!);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
