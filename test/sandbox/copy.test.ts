import assert from "node:assert/strict";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { MAX_DEPTH, pack, unpack } from "../../lib/sandbox/copy.js";

const copy = (value: unknown) => unpack(pack(value));
const nested = (depth: number): unknown => (depth ? [nested(depth - 1)] : 0);

describe("copying values", () => {
  it("agrees with structuredClone", () => {
    const key = fc.oneof(fc.string(), fc.constantFrom("$", "v", "__proto__", "constructor", "toJSON"));
    const values = fc.anything({ key, withBigInt: true, withMap: true, withSet: true, withTypedArray: true });
    fc.assert(
      fc.property(values, (value) => assert.deepEqual(copy(value), structuredClone(value))),
      { seed: 1, numRuns: 500 },
    );
  });

  it("keeps what JSON loses", () => {
    const value = [NaN, -0, Infinity, -Infinity, undefined, -(2n ** 70n), "\ud800", { $: "undefined" }];
    assert.deepEqual(copy(value), value);
  });

  it("copies only the viewed part of a buffer", () => {
    const part = copy(Float64Array.of(1, 2, 3).subarray(1, 2)) as Float64Array;
    assert.deepEqual([[...part], part.buffer.byteLength], [[2], 8]);
  });

  it("reads values that were made in another context", () => {
    assert.deepEqual(copy(runInNewContext("new Map([[1, Int8Array.of(2)]])")), new Map([[1, Int8Array.of(2)]]));
  });

  it("refuses what is too deep, too large or not data", () => {
    assert.deepEqual(copy(nested(MAX_DEPTH)), nested(MAX_DEPTH));
    assert.throws(() => pack(nested(MAX_DEPTH + 1)), /nested more than 200 deep/);
    assert.throws(() => pack(new Array(2 ** 30)), /larger than 64 MB/);
    assert.throws(() => pack(Array(65).fill(new Uint8Array(2 ** 20))), /larger than 64 MB/);
    assert.throws(() => pack({ f() {} }), /holds a function/);
    assert.throws(() => pack(new Date()), /type Date/);
  });

  it("refuses malformed input", () => {
    for (const text of ['{"$":"constructor","v":1}', '{"$":"Int8Array","v":-1}', JSON.stringify(nested(300))]) {
      assert.throws(() => unpack({ text, bytes: new Uint8Array() }), TypeError);
    }
  });
});
