import { PROBLEMS, type ProblemName, problemsNamed, variantIn } from "./names.js";
import { type BestKnown, type Fields, finite, Invalid, type Problem, toFields } from "./problem.js";

/** What `verify` found. */
export interface Verification {
  /** The problem's full name, with its variant. */
  readonly problem: string;
  readonly valid: boolean;
  /** The problem's own measure, computed from the construction. Null if it is invalid. */
  readonly value: number | null;
  /** What the value is, in words. */
  readonly measure: string;
  /** Whether a higher or a lower value is better. */
  readonly direction: "max" | "min";
  /**
   * Whether the numbers obey the rules just as they are. If a valid construction does so in floating point only, its
   * value is the exact one after the repair that `reason` describes.
   */
  readonly exact: boolean;
  /** Why the construction is invalid, or what to know about a valid one's value. Otherwise null. */
  readonly reason: string | null;
  /** The best published value that we know of, for a valid construction's size. */
  readonly best: BestKnown | null;
}

/** A stated value may be this much too good, relatively, as it was computed in floating point. */
const CLAIM_TOLERANCE = 1e-12;

/** Checks a construction and computes its value. A faulty one gives a reason; only an unknown problem throws. */
export function verify(problem: string, construction: unknown): Verification {
  return examine(problem, construction).verification;
}

/** @internal Also gives the construction in its standard layout, if it has one. `label` may name the variant. */
export function examine(
  name: string,
  given: unknown,
  label = "",
): { verification: Verification; construction?: object } {
  const { key, caveat = null } = identify(name, given, label);
  const problem: Problem = PROBLEMS[key];
  const { measure, direction } = problem;
  const failed = {
    problem: key,
    valid: false,
    value: null,
    measure,
    direction,
    exact: false,
    reason: null,
    best: null,
  };
  let construction: object | undefined;
  try {
    const fields = fieldsOf(problem, given);
    construction = problem.read(fields) as object;
    const { value, repair, remark = caveat, best = null } = problem.check(construction);
    checkClaims(problem, fields, value);
    const reason = repair ? `valid in floating point only; ${repair}, the exact value is ${value}` : remark;
    return { verification: { ...failed, valid: true, value, exact: !repair, reason, best }, construction };
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    return { verification: { ...failed, reason: error.message }, construction };
  }
}

function fieldsOf({ list }: Problem, given: unknown): Fields {
  const isList = Array.isArray(given) || ArrayBuffer.isView(given);
  return toFields(isList && list ? { [list]: given } : given, "the construction");
}

function checkClaims({ claims = [], direction, measure }: Problem, fields: Fields, value: number): void {
  for (const name of ["value", ...claims].filter((name) => fields[name] != null)) {
    const claim = finite(fields[name], "the stated value");
    const lead = direction === "max" ? claim - value : value - claim;
    if (lead <= CLAIM_TOLERANCE * Math.abs(value)) continue;
    throw new Invalid(
      `the result is overstated by ${lead.toExponential(1)}: ${claim} is stated, but it is ${value} (${measure})`,
    );
  }
}

/** Of a family's variants, the one that the construction or its label names, or else that its data show. */
function identify(name: string, given: unknown, label: string): { key: ProblemName; caveat?: string } {
  const variants = problemsNamed(name);
  if (variants.length === 1) return { key: variants[0] };
  const stated = (given as { problem?: unknown } | null | undefined)?.problem;
  const key = (typeof stated === "string" && variantIn(stated, variants)) || variantIn(label, variants);
  if (key) return { key };
  const container = variants.includes("heilbronn-triangle") && containerOf(given);
  if (container === "triangle") return { key: "heilbronn-triangle" };
  if (container === "convex") {
    return { key: "heilbronn-convex", caveat: "not all points are in the triangle, so the container is their hull" };
  }
  throw new Error(`The data do not show which ${name} problem is meant. Name one of ${variants.join(", ")}.`);
}

/**
 * Points on its sides show that the triangle is meant, even if another has slipped out of it. To lie inside it shows
 * nothing: so does AlphaEvolve's convex set of 13.
 */
function containerOf(given: unknown): "triangle" | "convex" | undefined {
  const problem = PROBLEMS["heilbronn-triangle"];
  try {
    const { points } = problem.read(fieldsOf(problem, given));
    const depths = points.map(([x, y]) => Math.min(y, Math.sqrt(3) * Math.min(x, 1 - x) - y));
    if (depths.filter((depth) => Math.abs(depth) < 0.001).length >= 3) return "triangle";
    return depths.some((depth) => depth < -0.01) ? "convex" : undefined;
  } catch {
    // Either variant reports the fault.
    return "triangle";
  }
}
