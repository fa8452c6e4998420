import { PROGRAM } from "./support.js";

const times = (factor) => PROGRAM.replace("1.5", factor);

/** A program's file, in OpenEvolve's layout. `metrics` is text, so that it can hold a bare NaN. */
function program(checkpoint, id, parent, [timestamp, iteration], code, metrics, metadata = {}) {
  const fields = { id, code, parent_id: parent, timestamp, iteration_found: iteration, metrics: "?", metadata };
  return {
    [`checkpoints/checkpoint_${checkpoint}/programs/${id}.json`]: JSON.stringify(fields).replace('"?"', metrics),
  };
}

/** An output folder. Its scores are not those of `SQUARE`'s evaluator, and its last checkpoint has forgotten `a`. */
export const OUTPUT = {
  "checkpoints/checkpoint_2/metadata.json": '{"islands": [[], []], "last_iteration": 2}',
  ...program(2, "seed", null, [1, 0], PROGRAM, '{"combined_score": 0.1}'),
  ...program(2, "a", "seed", [2, 1], times("2.0"), '{"combined_score": 0.9}', { island: 0, changes: "doubled" }),
  "checkpoints/checkpoint_10/metadata.json":
    '{"islands": [[], []], "last_iteration": 10, "feature_stats": {"width": {}}}',
  "checkpoints/checkpoint_10/best_program.py": "",
  ...program(10, "seed", null, [1, 0], PROGRAM, '{"combined_score": 0.1}'),
  ...program(10, "migrant", "a", [3, 0], times("2.0"), '{"combined_score": 0.9}', { island: 1, migrant: true }),
  ...program(10, "b", "migrant", [4, 4], times("x"), '{"speed": 0.2, "size": 0.4, "width": 50, "gap": NaN}', {
    island: 1,
  }),
  ...program(10, "c", "b", [5, 5], times("y"), '{"error": 0.0}', { island: 1 }),
  ...program(10, "orphan", "gone", [6, 7], times("2.5"), '{"combined_score": NaN}'),
};
