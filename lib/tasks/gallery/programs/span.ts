/** Gaussian elimination mod 2: which of the added vectors sum to a given one. A vector is the list of its ones. */
export class Span {
  /** By its first one: a sum of added vectors, in `words` words, and then a bit for each of those vectors. */
  private readonly basis: (Int32Array | undefined)[];
  private readonly words: number;
  private added = 0;

  constructor(
    length: number,
    private readonly most: number,
  ) {
    this.basis = new Array(length).fill(undefined);
    this.words = Math.ceil(length / 32);
  }

  add(ones: readonly number[]): void {
    const row = this.toRow([...ones, 32 * this.words + this.added++]);
    const first = this.reduce(row);
    if (first >= 0) this.basis[first] = row;
  }

  /** The numbers of the added vectors that sum to this one, or null. None is a sum of earlier ones. */
  solve(ones: readonly number[]): number[] | null {
    const row = this.toRow(ones);
    if (this.reduce(row) >= 0) return null;
    return Array.from({ length: this.added }, (_, k) => k).filter((k) => (row[this.words + (k >> 5)] >> k) & 1);
  }

  private toRow(ones: readonly number[]): Int32Array {
    const row = new Int32Array(this.words + Math.ceil(this.most / 32));
    for (const at of ones) row[at >> 5] ^= 1 << at;
    return row;
  }

  /** Clears the row's first one for as long as the basis can. Returns the one that it cannot clear, or −1. */
  private reduce(row: Int32Array): number {
    const end = this.words + Math.ceil(this.added / 32);
    for (let word = 0; word < this.words; word++) {
      while (row[word] !== 0) {
        const first = 32 * word + 31 - Math.clz32(row[word] & -row[word]);
        const other = this.basis[first];
        if (!other) return first;
        for (let k = word; k < end; k++) row[k] ^= other[k];
      }
    }
    return -1;
  }
}
