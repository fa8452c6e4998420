import { join } from "node:path";
import { evolve } from "../../lib/cluster/evolve.js";
import type { RunReader } from "../../lib/evolution/run.js";
import { defineTask } from "../../lib/evolution/define-task.js";
import { scratch } from "./scratch.js";

/** A program whose function f returns the given expression of x. */
export const programOf = (expression) =>
  `// EVOLVE-BLOCK-START\nexport function f(x: number) {\n  return ${expression};\n}\n// EVOLVE-BLOCK-END\n`;

/** Minus the distance of f from x² + π at some points. No simple program is exact, so the search keeps finding gains. */
export const fitAt = (xs) => async (program) => {
  let error = 0;
  for (const x of xs) error += Math.abs((await program.call("f", x)) - (x * x + Math.PI));
  return { score: -error, metrics: { error }, feedback: `off by ${error}` };
};

export const curveTask = (overrides = {}) =>
  defineTask({
    name: "curve",
    goal: "Fit the curve.",
    initial: programOf("x * 1.5"),
    evaluate: fitAt([1, 2, 3]),
    ...overrides,
  });

export const newDir = () => join(scratch(), "run");

const opened: RunReader[] = [];

/** Has `closeRuns` close this run. */
export function tracked<T extends RunReader>(run: T): T {
  opened.push(run);
  return run;
}

export const start = async (task = curveTask(), options = {}) =>
  tracked(await evolve(task, { dir: newDir(), batch: 6, workers: 1, ...options }));

export async function closeRuns() {
  await Promise.all(opened.splice(0).map((run) => run.close()));
}

/** What `work` writes with console.warn and console.error. */
export async function warningsOf(work) {
  const { warn, error } = console;
  const lines: string[] = [];
  console.warn = console.error = (line) => lines.push(String(line));
  try {
    await work();
  } finally {
    Object.assign(console, { warn, error });
  }
  return lines.join("\n");
}

export { eventually } from "./eventually.js";
