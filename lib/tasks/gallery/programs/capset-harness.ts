interface Heuristic {
  priority(vector: number[], n: number): number;
}

/** The greedy cap set. Of equal priorities, the vector that is first in dictionary order comes first. */
export function build({ priority }: Heuristic, n: number): { vectors: number[][] } {
  if (typeof priority !== "function") throw new Error("the program must export a function priority");
  const size = 3 ** n;
  const vectors = [new Array<number>(n).fill(0)];
  while (vectors.length < size) {
    const next = vectors[vectors.length - 1].slice();
    for (let k = n - 1; ++next[k] === 3; k--) next[k] = 0;
    vectors.push(next);
  }
  const priorities = Float64Array.from(vectors, (vector) => priority(vector.slice(), n));
  const faulty = priorities.findIndex(Number.isNaN);
  if (faulty >= 0) throw new Error(`priority([${vectors[faulty]}], ${n}) is not a number`);
  const blocked = new Uint8Array(size);
  const chosen: number[][] = [];
  for (const code of Int32Array.from(vectors.keys()).sort((a, b) => priorities[b] - priorities[a] || a - b)) {
    if (blocked[code]) continue;
    for (const other of chosen) {
      let third = 0;
      for (let k = 0; k < n; k++) third = 3 * third + ((6 - vectors[code][k] - other[k]) % 3);
      blocked[third] = 1;
    }
    chosen.push(vectors[code]);
  }
  return { vectors: chosen };
}
