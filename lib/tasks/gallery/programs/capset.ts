/** The cap set takes vectors over {0, 1, 2} in order of falling priority, and skips any that would complete a line. */
export function priority(vector: number[], n: number): number {
  // EVOLVE-BLOCK-START
  const zeros = vector.filter((digit) => digit === 0).length;
  const ones = vector.filter((digit) => digit === 1).length;
  const mirrored = vector.filter((digit, i) => digit === vector[n - 1 - i]).length;
  return 0 * zeros + 0 * ones + 0 * mirrored;
  // EVOLVE-BLOCK-END
}
