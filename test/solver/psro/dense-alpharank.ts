// AlphaRank as it is defined, on a full matrix of all profiles. Tensors are laid out as for `fixedGame`.

export function profilesOf(sizes: number[]): number[][] {
  return sizes.reduce(
    (all, size) => all.flatMap((start) => Array.from({ length: size }, (_, k) => [...start, k])),
    [[]],
  );
}

/** Removes the profiles one at a time, first to last, and then puts them back. */
export function denseStationary(sizes: number[], payoffs: number[][], noise: number): number[] {
  const profiles = profilesOf(sizes);
  const n = profiles.length;
  const rate = profiles.map((from, i) =>
    Float64Array.from(profiles, (to, j) => {
      const mover = from.findIndex((policy, p) => policy !== to[p]);
      if (mover < 0 || mover !== from.findLastIndex((policy, p) => policy !== to[p])) return 0;
      const [old, fresh] = [payoffs[mover][i], payoffs[mover][j]];
      return Math.abs(fresh - old) <= 1e-14 + 1e-5 * Math.abs(old) ? 0.5 : fresh > old ? 1 - noise : noise;
    }),
  );
  const exits = rate.map((onward, gone) => {
    const exit = onward.subarray(gone + 1).reduce((a, b) => a + b, 0);
    for (const row of rate.slice(gone + 1)) {
      const share = row[gone] / exit;
      if (share > 0) for (let j = gone + 1; j < n; j++) row[j] += share * onward[j];
    }
    return exit;
  });
  const mass = profiles.map((_, k) => Number(k === n - 1));
  for (let j = n - 2; j >= 0; j--) for (let i = j + 1; i < n; i++) mass[j] += (mass[i] * rate[i][j]) / exits[j];
  const total = mass.reduce((a, b) => a + b);
  return mass.map((p) => p / total);
}

export function denseAlphaRank(sizes: number[], payoffs: number[][]): number[][] {
  let mass = denseStationary(sizes, payoffs, 0.5);
  for (let halvings = 1, settled = false; halvings <= 11 || !settled; halvings++) {
    const before = mass;
    mass = denseStationary(sizes, payoffs, 0.5 / 2 ** halvings);
    settled = mass.every((p, k) => Math.abs(p - before[k]) <= 1e-8 + 1e-5 * before[k]);
  }
  const marginals = sizes.map((size) => Array(size).fill(0));
  profilesOf(sizes).forEach((profile, k) => profile.forEach((policy, p) => (marginals[p][policy] += mass[k])));
  return marginals;
}
