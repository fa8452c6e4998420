// Where the published constructions are. None of them is part of this package.
import type { ProblemName } from "../verify/names.js";
import { assigned, type Complex, type Literal, parseLiteral } from "./literal.js";
import { readNpz } from "./npz.js";

/** A file at one commit of a repository on GitHub. */
export interface Origin {
  readonly repository: string;
  readonly commit: string;
  readonly path: string;
  readonly sha256: string;
  readonly credit: string;
}

export interface Published {
  readonly name: string;
  readonly problem: ProblemName;
  readonly origin: Origin;
  /** The construction in its verifier's layout, from the bytes of the origin. */
  extract(file: Buffer): object;
}

export const LICENCES = "Apache-2.0 for software, CC-BY-4.0 for other material";

const RESULTS: Origin = {
  repository: "google-deepmind/alphaevolve_results",
  commit: "4226acbf237ff9ad10ba7673a2af127a2d8a5971",
  path: "mathematical_results.ipynb",
  sha256: "2cce2543e48c89aa3e91614272a698a0147dd2548ea11cf92f1292b7435d38ff",
  credit: "AlphaEvolve, Google DeepMind, May 2025",
};
const LATER_CIRCLES: Origin = {
  repository: "google-deepmind/alphaevolve_repository_of_problems",
  commit: "81f828fc5b850bfafdc3645a7bd180b6c192922b",
  path: "experiments/packing_circles_max_sum_of_radii/packing_circle_max_sum_of_radii.ipynb",
  sha256: "e7a304378a5ca80c74f94f5060a9f5db953767af850834513fd797e3306a935e",
  credit: "AlphaEvolve, Google DeepMind, November 2025",
};
const LATER_STEPS: Origin = {
  ...LATER_CIRCLES,
  path: "experiments/autocorrelation_problems/autocorrelation_problems.ipynb",
  sha256: "996e7e9dd20991fe06319d2c91e8af3501b48b14c2dd10e5ce3a95343ee071ba",
};
const TENSORS: Origin = {
  repository: "google-deepmind/alphatensor",
  commit: "1949163da3bef7e3eb268a3ac015fd1c2dbfc767",
  path: "algorithms/factorizations_r.npz",
  sha256: "4d59571a2537a9472e8229176d5ebe2925f3e041ad403c095b41853026caec33",
  credit: "AlphaTensor, Google DeepMind, 2022",
};
const TENSORS_MOD2: Origin = {
  ...TENSORS,
  path: "algorithms/factorizations_f2.npz",
  sha256: "70f09f349d8d2874ef0e0e089459c7320f5aa3eef277df5ffa67f573709db2da",
};
const CAP_SET: Origin = {
  repository: "google-deepmind/funsearch",
  commit: "cc53f274237d7ab05c19df939edbc1f9616a7c19",
  path: "cap_set/n8_size512.txt",
  sha256: "8d6df45c3039b6a7ee1aae7216b100c3f4c075179dc6471f4f51b968a26d8905",
  credit: "FunSearch, Google DeepMind, 2023",
};
const BINS: Origin = {
  ...CAP_SET,
  path: "bin_packing/bin_packing.ipynb",
  sha256: "eec45846a8661722addbb856179327cf2ede0bc502e32be4ad58a6ac54e0aca6",
  credit: `${CAP_SET.credit}; OR3 is from J. E. Beasley's OR-Library, whose own terms we have not checked`,
};

type Extract = Published["extract"];

function decomposition([n, m, p]: readonly number[], factors: (number | Complex)[][][]): object {
  const part = (key: keyof Complex): number[][][] =>
    factors.map((rows) => rows.map((row) => row.map((x) => (typeof x === "number" ? { re: x, im: 0 } : x)[key])));
  const [[u, v, w], [uImag, vImag, wImag]] = [part("re"), part("im")];
  const imaginary = typeof factors[0][0][0] === "number" ? {} : { uImag, vImag, wImag };
  return { n, m, p, rank: u[0].length, u, v, w, ...imaginary };
}

function tensor(sizes: string, rank: number, cell: number): Published {
  const extract: Extract = (file) =>
    decomposition([...sizes].map(Number), assigned(file, cell, `decomposition_${sizes}`) as number[][][]);
  return entry(`matmul_${[...sizes].join("x")}_rank${rank}`, "matmul", RESULTS, extract);
}

function field(key: string, cell: number, target: string): Extract {
  return (file) => ({ [key]: assigned(file, cell, target) });
}

function mayCircles(n: number, cell: number, target: string): Published {
  return entry(`circles_n${n}`, "circles", RESULTS, (file) => ({ n, circles: assigned(file, cell, target) }));
}

function laterCircles(n: number, cell: number): Published {
  return entry(`circles_n${n}_nov2025`, "circles", LATER_CIRCLES, (file) => {
    const radii = assigned(file, cell, `radii_${n}`) as number[];
    return {
      n,
      circles: (assigned(file, cell, `centers_${n}`) as number[][]).map((centre, i) => [...centre, radii[i]]),
    };
  });
}

function instances(key: string): Extract {
  return (file) => {
    const byName = assigned(file, 2, `datasets['${key}']`) as Map<string, Map<string, Literal>>;
    return {
      instances: [...byName.values()].map((each) => ({ capacity: each.get("capacity"), items: each.get("items") })),
    };
  };
}

function entry(name: string, problem: ProblemName, origin: Origin, extract: Extract): Published {
  return { name, problem, origin, extract };
}

export const CATALOGUE: readonly Published[] = [
  mayCircles(26, 118, "construction_1"),
  mayCircles(32, 121, "construction_2"),
  laterCircles(26, 3),
  laterCircles(32, 6),
  entry("matmul_2x2x2_rank7", "matmul", TENSORS, (file) => decomposition([2, 2, 2], readNpz(file, "2,2,2"))),
  tensor("245", 32, 6),
  tensor("333", 23, 18),
  entry("matmul_4x4x4_rank47_mod2", "matmul", TENSORS_MOD2, (file) => ({
    modulus: 2,
    ...decomposition([4, 4, 4], readNpz(file, "4,4,4")),
  })),
  tensor("444", 48, 36),
  tensor("445", 61, 41),
  tensor("555", 93, 50),
  entry("kissing_d11_593", "kissing", RESULTS, (file) => ({
    ...{ dimension: 11, count: 593 },
    points: assigned(file, 113, "sphere_centers"),
  })),
  entry("capset_n8_512", "capset", CAP_SET, (file) => ({
    n: 8,
    vectors: file
      .toString()
      .trim()
      .split("\n")
      .map((line) => parseLiteral(line)),
  })),
  entry("heilbronn_triangle_n11", "heilbronn-triangle", RESULTS, field("points", 100, "found_points")),
  entry("heilbronn_convex_n13", "heilbronn-convex", RESULTS, field("points", 106, "construction_1")),
  entry("heilbronn_convex_n14", "heilbronn-convex", RESULTS, field("points", 109, "construction_2")),
  entry("autocorr_c1", "autocorr-c1", RESULTS, field("heights", 53, "step_function_heights_1")),
  entry("autocorr_c1_nov2025", "autocorr-c1", LATER_STEPS, field("heights", 60, "best_sequence")),
  entry("autocorr_c2", "autocorr-c2", RESULTS, field("heights", 57, "heights_sequence_2")),
  entry("autocorr_c2_nov2025", "autocorr-c2", LATER_STEPS, field("heights", 91, "heights_sequence_2")),
  entry("autocorr_c3", "autocorr-c3", RESULTS, field("heights", 61, "height_sequence_3")),
  entry("autocorr_c3_abs", "autocorr-c3-abs", RESULTS, field("heights", 65, "height_sequence_4")),
  entry("erdos_min_overlap", "erdos", RESULTS, (file) => {
    // The function is symmetric, and the notebook lists it up to its middle.
    const half = assigned(file, 78, "best_sequence") as number[];
    return { heights: [...half.slice(0, -1), ...half.toReversed()] };
  }),
  entry("binpack_or3", "binpack", BINS, instances("OR3")),
  entry("binpack_weibull5k", "binpack", BINS, instances("Weibull 5k")),
];
