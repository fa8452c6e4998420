// What a Python evaluation that imports numpy costs when it is forked from a warm interpreter, and when it starts cold.
// The two take turns, so that a busy machine slows both.
import { ForeignSandbox } from "../lib/sandbox/native/sandbox.js";
import { testPython } from "../test/support/python.js";

const TRIES = 40;
const python = testPython();
const sandboxes = { warm: new ForeignSandbox(), cold: new ForeignSandbox({ cold: true }) };
const times = { warm: [] as number[], cold: [] as number[] };

for (let i = 0; i <= TRIES; i++) {
  for (const name of ["warm", "cold"] as const) {
    const source = { entry: "main.py", files: { "main.py": `import numpy\ndef f(): return numpy.arange(${i}).size` } };
    const started = performance.now();
    const size = await sandboxes[name].run({ language: "python", python, source }, (program) => program.call("f"));
    if (size !== i) throw new Error(`The ${name} program returned ${size}, not ${i}.`);
    // The first one starts the warm interpreter.
    if (i > 0) times[name].push(performance.now() - started);
  }
}
await Promise.all(Object.values(sandboxes).map((sandbox) => sandbox.close()));

for (const [what, place] of Object.entries({ Least: 0, Median: TRIES / 2 })) {
  const [warm, cold] = [times.warm, times.cold].map((each) => each.toSorted((a, b) => a - b)[place]);
  console.log(
    `${what}: ${warm.toFixed(1)} ms warm, ${cold.toFixed(1)} ms cold, a ratio of ${(warm / cold).toFixed(3)}.`,
  );
}
console.log("Target: at most 0.2.");
