import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "../base/files.js";
import { push } from "../base/lists.js";

/** An attempt that has a verdict. `key` is its folder. */
interface Finished {
  readonly key: string;
  readonly task: { readonly name: string };
  readonly variant: string;
  readonly repeat: number;
}

/** SWE-bench takes one patch for each task, so each variant and repeat gets a file. Returns their paths. */
export function writePredictions(dir: string, model: string, attempts: readonly Finished[]): string[] {
  const files = new Map<string, string[]>();
  for (const { key, task, variant, repeat } of attempts) {
    const patch = join(dir, "attempts", key, "model.patch");
    if (!existsSync(patch)) continue;
    const row = {
      instance_id: task.name,
      model_name_or_path: `evosage-${variant}-${model}`.replace(/[^\w.-]/g, "_"),
      model_patch: readFileSync(patch, "utf8"),
    };
    push(files, join(dir, "predictions", `${variant}-${repeat}.jsonl`), `${JSON.stringify(row)}\n`);
  }
  for (const [path, lines] of files) writeWhole(path, lines);
  return [...files.keys()];
}
