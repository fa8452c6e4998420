// What one evaluation, and one call, costs in each language: the least wall-clock time of several tries.
import type { TaskDefinition } from "../lib/evolution/task/task.js";
import { defineTask } from "../lib/evolution/define-task.js";
import { kernel } from "../lib/tasks/kernel/kernel.js";
import { testPython } from "../test/support/python.js";

const TRIES = 10;
const CALLS = 1000;

async function least(definition: Partial<TaskDefinition>, code: string): Promise<number> {
  const task = defineTask({ name: "cost", goal: "", initial: code, evaluate: (p) => p.call("f"), ...definition });
  const times: number[] = [];
  for (let i = 0; i < TRIES; i++) {
    const started = performance.now();
    // Another text each time, so that nothing that was built is used again.
    const { status, reason } = await task.try(code + "\n".repeat(i));
    if (status !== "ok") throw new Error(reason!);
    times.push(performance.now() - started);
  }
  return Math.min(...times);
}

const python = { python: testPython() };
const ONE = "def f(): return 1";
const alone = await least(python, ONE);
const often: TaskDefinition["evaluate"] = async (program) => {
  for (let i = 0; i < CALLS; i++) await program.call("f");
  return 0;
};
const looping = (count: number) => ({ ...python, harness: `def f(p): return sum(p.f() for _ in range(${count}))` });
const harnessed = await least(looping(1), ONE);
const inC: Partial<TaskDefinition> = {
  language: "c",
  commands: { build: ["cc", "-O2", "main.c"], run: ["./a.out"] },
  evaluate: async (program) => (await program.run()).seconds,
};

const milliseconds = {
  "TypeScript, an evaluation": await least({}, "export const f = () => 1;"),
  "Python, an evaluation": alone,
  "Python with numpy, an evaluation": await least(python, `import numpy\n${ONE}`),
  "Python with a harness, an evaluation": harnessed,
  "C, built and run": await least(inC, "int main(void) { return 0; }"),
  "Python, one more call": ((await least({ ...python, evaluate: often }, ONE)) - alone) / CALLS,
  "Python, one more call from a harness": ((await least(looping(CALLS), ONE)) - harnessed) / CALLS,
};
for (const [what, time] of Object.entries(milliseconds)) console.log(`${what}: ${time.toPrecision(3)} ms`);

const product = kernel();
for (const [name, files] of Object.entries({ initial: product.initial[0], ...product.baselines })) {
  console.log(`Kernel, ${name}: ${(await product.try(files)).score?.toPrecision(3)} GFLOP/s`);
}
