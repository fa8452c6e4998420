import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tasks } from "../../../lib/index.js";
import { scratch } from "../../support/scratch.js";

export function folder(files: Record<string, string | Uint8Array>, dir = scratch()): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

export const PROGRAM = "# EVOLVE-BLOCK-START\ndef f(x):\n    return x * 1.5\n# EVOLVE-BLOCK-END\n";

/** Scores are negative, so a failure that counted as 0 would win. */
export const SQUARE = {
  "initial_program.py": PROGRAM,
  "evaluator.py": `import runpy

def evaluate(path):
    try:
        f = runpy.run_path(path)["f"]
        return {"combined_score": -sum(abs(f(x) - x * x) for x in (1.0, 2.0, 3.0)) - 1}
    except Exception as error:
        return {"combined_score": 0.0, "error": str(error)}
`,
};

/** Collects what `console.warn` is given during each test of the enclosing suite. */
export function warnings(): string[] {
  const said: string[] = [];
  const { warn } = console;
  beforeEach(() => {
    said.length = 0;
    console.warn = (text) => said.push(text);
  });
  afterEach(() => (console.warn = warn));
  return said;
}

/** The outcome of a folder's initial program. */
export function seed(files, options = {}) {
  const task = tasks.fromFolder(folder({ "initial_program.py": PROGRAM, ...files }), options);
  return task.try(task.initial[0]);
}
