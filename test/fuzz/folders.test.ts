import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { importCheckpoint, tasks } from "../../lib/index.js";
import { fuzz } from "../support/fuzz.js";
import { scratch } from "../support/scratch.js";
import { OUTPUT } from "../tasks/folder/checkpoint-files.js";
import { folder, PROGRAM, SQUARE, warnings } from "../tasks/folder/support.js";

const OPENEVOLVE = `diff_based_evolution: no
llm:
  api_base: &base "http://127.0.0.1:1/v1"
  temperature: 0.7
  models:
    - {name: a, weight: 0.8, api_base: *base}
prompt:
  system_message: |
    Square x.
  template_dir: prompts
database: {num_islands: 3, feature_dimensions: [width, score]}
evaluator:
  timeout: 60
  cascade_thresholds: [0.5, 0.75]
`;

const SHINKA = `evo_config:
  task_sys_msg: "Square x."
  init_program_path: examples/square/initial.py
  llm_models: [gpt-a, claude-b]
  patch_types: [diff, full]
  max_api_costs: 5
db: {num_islands: 2, parent_selection_strategy: weighted}
job_config:
  time: "00:05:00"
  extra_cmd_args: {size: 3, fast: true}
`;

const SCRIPT = `PROMPT = f"Square {'x'}." + """ Be exact.""".strip()
job = LocalJobConfig(eval_program_path="evaluate.py", time="00:05:00")
db = DatabaseConfig(**dict(num_islands=2))
evo = EvolutionConfig(task_sys_msg=PROMPT, llm_models=["gpt-a"], results_dir=here())
`;

describe("damaged files of other tools", function () {
  this.timeout(240_000);
  warnings();

  const shinka = { "initial.py": PROGRAM, "evaluate.py": "# --results_dir" };
  const configs = [
    ["config.yaml", OPENEVOLVE, SQUARE, 500],
    ["shinka.yaml", SHINKA, shinka, 500],
    ["run_evo.py", SCRIPT, shinka, 40],
  ] as const;
  for (const [name, sample, files, runs] of configs) {
    it(`${name} is refused by name, or gives a task with sound settings`, () => {
      const dir = folder(files);
      const read = (text: string) => {
        const { goal, limits, search, ignoredKeys } = tasks.fromFolder(folder({ [name]: text }, dir));
        assert.ok(goal.trim() && limits.seconds > 0 && limits.seconds < Infinity);
        assert.ok(search.islands === undefined || (Number.isInteger(search.islands) && search.islands >= 1));
        assert.ok(ignoredKeys.every((key) => typeof key === "string"));
      };
      return fuzz([sample], read, new RegExp(`${name}|is not among the files of`), runs);
    });
  }

  for (const name of ["metadata.json", "programs/b.json", "programs/seed.json"]) {
    it(`a checkpoint's ${name} is refused by name, or gives a run whose parents come first`, () => {
      const [output, dir, path] = [folder(OUTPUT), join(scratch(), "run"), `checkpoints/checkpoint_10/${name}`];
      const read = async (text: string) => {
        rmSync(dir, { recursive: true, force: true });
        const run = await importCheckpoint(folder({ [path]: text }, output), { dir });
        const all = run.candidates();
        await run.close();
        for (const [i, { parents, status, score }] of all.entries()) {
          assert.ok(parents.every((parent) => all.slice(0, i).some(({ id }) => id === parent)));
          assert.ok(status === "ok" ? Number.isFinite(score) : score === null);
        }
      };
      return fuzz([OUTPUT[path]], read, new RegExp(name), 200);
    });
  }
});
