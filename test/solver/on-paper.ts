// Four rules once more, as whole vectors and in their papers' order of steps, sharing no code with the solver.
const PAYOFFS = [
  [0.3, -1, 2],
  [1, 0.1, -1],
  [-1.5, 0.7, 0.2],
];

export const matrixGame = {
  name: "matrix",
  players: 2,
  root: [],
  expand(chosen) {
    if (chosen.length < 2)
      return { player: chosen.length, infoset: "", moves: [0, 1, 2].map((k) => [`${k}`, [...chosen, k]]) };
    return { payoffs: [PAYOFFS[chosen[0]][chosen[1]], -PAYOFFS[chosen[0]][chosen[1]]] };
  },
};

const dot = (u, v) => u.reduce((sum, x, k) => sum + x * v[k], 0);
const mix = (a, u, b, v) => u.map((x, k) => a * x + b * v[k]);
const plus = (u) => u.map((x) => Math.max(x, 0));
const norm = (u) => (u.some(Boolean) ? u.map((x) => x / dot(u, [1, 1, 1])) : [1 / 3, 1 / 3, 1 / 3]);
const discount = (n, power) => (n === 0 ? 0 : n ** power / (n ** power + 1));
const distance = (u, v) => Math.hypot(...mix(1, u, -1, v));

/** Each updates a player's R and S in iteration n, and returns the weights of the next policy. */
export const ON_PAPER = {
  "dcfr+"(own, r, n) {
    own.S = mix(((n - 1) / n) ** 4, own.S, 1, own.x);
    return (own.R = plus(mix(discount(n - 1, 1.5), own.R, 1, r)));
  },
  "hs-dcfr"(own, r, n) {
    const [alpha, beta, gamma] = [1 + (3 * n) / 1000, -1 - (2 * n) / 1000, 30 - (5 * n) / 1000];
    own.S = mix(((n - 1) / n) ** gamma, own.S, 1, own.x);
    own.R = own.R.map((R, k) => R * discount(n - 1, R > 0 ? alpha : beta) + r[k]);
    return plus(own.R);
  },
  "sapcfr+"(own, r, n) {
    own.S = mix(1, own.S, n * n, own.x);
    own.R = plus(mix(1, own.R, 1, r));
    return plus(mix(1, own.R, 1 / 3, r));
  },
  "apcfr+"(own, r, n) {
    own.S = mix(1, own.S, n * n, own.x);
    own.rs = [...(own.rs ?? [[0, 0, 0]]), r];
    own.Rs = [...(own.Rs ?? [own.R]), (own.R = plus(mix(1, own.R, 1, r)))];
    const length = (path) => Math.hypot(...path.slice(1).map((point, k) => distance(point, path[k])));
    return plus(mix(1, own.R, 1 / (1 + Math.min(length(own.rs) / length(own.Rs), 5)), r));
  },
};

const values = (player, other) =>
  [0, 1, 2].map((k) =>
    player === 0
      ? dot(PAYOFFS[k], other)
      : -dot(
          PAYOFFS.map((row) => row[k]),
          other,
        ),
  );

/** The NashConv of the averages after alternating updates. */
export function playMatrix(step, iterations) {
  const players = [0, 1].map(() => ({ R: [0, 0, 0], S: [0, 0, 0], x: norm([]) }));
  for (let n = 1; n <= iterations; n++) {
    players.forEach((own, p) => {
      const u = values(p, players[1 - p].x);
      own.x = norm(step(own, mix(1, u, -dot(u, own.x), [1, 1, 1]), n));
    });
  }
  return Math.max(...values(0, norm(players[1].S))) + Math.max(...values(1, norm(players[0].S)));
}
