import type { Part } from "../../evolution/steering/simplify/prune.js";
import type { Simplification } from "../../evolution/steering/simplify/simplify.js";
import { heading } from "../shared/code.js";
import { diff } from "../shared/diff.js";
import { isCandidate, table } from "../shared/table.js";
import { count } from "../shared/text.js";
import { type Html, stack } from "../shared/view.js";

export function isSimplification(value: unknown): value is Simplification {
  const { original, candidate, parts } = (value ?? {}) as Simplification;
  return isCandidate(original) && isCandidate(candidate) && Array.isArray(parts);
}

/** The scores before and after, what went, and the remaining parts with the most valuable first. */
export function simplification({ original, candidate, removed, parts, evaluations, complete }: Simplification): Html {
  const changed = removed.length > 0;
  const sides = Object.entries(changed ? { original, simplified: candidate } : { original });
  const scores = sides.map(([program, { id, score, heldOut, files }]) => ({
    program,
    id,
    score,
    "held out": heldOut?.score ?? heldOut?.status,
    characters: Object.values(files).join("").length,
  }));
  const several = Object.keys(candidate.files).length > 1;
  const rank = ({ worth }: Part): number => worth ?? -Number.MAX_VALUE;
  const rows = parts
    .toSorted((a, b) => rank(b) - rank(a))
    .map(({ worth, without, kind, text, path, line }) => ({
      worth,
      kind,
      part: text,
      file: several ? path : null,
      line,
      "without it": without === "ok" ? null : without,
    }));
  const ending = complete ? "" : " The limit on evaluations came first, so more might go.";
  return stack(
    heading(
      `Removed ${changed ? count(removed.length, "part") : "nothing"} in ${count(evaluations, "evaluation")}.${ending}`,
    ),
    table(scores),
    ...(changed ? [diff(original, candidate)] : []),
    ...(rows.length > 0 ? [heading("The training score lost without each remaining part"), table(rows)] : []),
  );
}
