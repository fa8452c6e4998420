// A task whose evaluation waits, as for a simulator or a GPU, for EVOSAGE_BENCH_WAIT milliseconds.
import { setTimeout } from "node:timers/promises";

const wait = Number(process.env.EVOSAGE_BENCH_WAIT);

export default {
  name: "waiting",
  goal: "Come close to pi.",
  initial: "// EVOLVE-BLOCK-START\nexport function f(x: number) {\n  return 0.5 * x + 1.25;\n}\n// EVOLVE-BLOCK-END\n",
  recheck: "reopen",
  async evaluate(program) {
    const [y] = await Promise.all([program.call("f", 1), wait > 0 && setTimeout(wait)]);
    return -Math.abs(y - Math.PI);
  },
};
