import { agree, Invalid, type Problem, table, whole } from "./problem.js";
import { CAP_SETS } from "./records.js";

/** Vectors over {0, 1, 2}. */
export interface CapSet {
  readonly vectors: readonly (readonly number[])[];
}

const MAX_DIMENSION = 14;
const MAX_VECTORS = 20_000;

export const capset: Problem<CapSet> = {
  direction: "max",
  measure: "vectors",
  list: "vectors",
  read(fields) {
    const shape = { least: 1, most: MAX_VECTORS, widest: MAX_DIMENSION };
    const vectors = table(fields.vectors ?? fields.points, "vectors", shape, (x, name) => whole(x, name, 0, 2));
    agree(fields, ["n", "dimension"], vectors[0].length);
    agree(fields, ["count", "size"], vectors.length);
    return { vectors };
  },
  check({ vectors }) {
    const n = vectors[0].length;
    const digits = Uint8Array.from(vectors.flat());
    const indexOf = new Int16Array(3 ** n).fill(-1);
    for (const [i, vector] of vectors.entries()) {
      const code = vector.reduce((high, digit) => 3 * high + digit, 0);
      if (indexOf[code] >= 0) throw new Invalid(`vectors ${indexOf[code]} and ${i} are the same`);
      indexOf[code] = i;
    }
    for (let i = 0; i < vectors.length; i++) {
      for (let j = i + 1; j < vectors.length; j++) {
        let third = 0;
        for (let k = 0; k < n; k++) third = 3 * third + ((6 - digits[i * n + k] - digits[j * n + k]) % 3);
        if (indexOf[third] >= 0) throw new Invalid(`vectors ${i}, ${j} and ${indexOf[third]} sum to 0 mod 3`);
      }
    }
    return { value: vectors.length, best: CAP_SETS[n] };
  },
};
