// evosage's side of bench/throughput.ts. It is JavaScript so that no TypeScript loader is timed.
import { once } from "node:events";
import { defineTask, evolve } from "../../dist/index.js";

const { url, dir, candidates, workers } = JSON.parse(process.argv[2]);
const task = defineTask({
  name: "number",
  goal: "Return a large number.",
  initial: "// EVOLVE-BLOCK-START\nexport function value() {\n    return 0\n}\n// EVOLVE-BLOCK-END\n",
  evaluate: async (program) => (await program.call("value")) / 2 ** 31,
});
// The default batch with a model is small, which suits dear calls. These cost nothing.
const model = { name: "mock", baseURL: url };
const run = await evolve(task, { dir, model, workers, concurrency: workers, batch: 20 });
await run.until({ candidates: candidates + 1 });

const scores = new Set(run.points().flatMap(({ score }) => score || []));
const { isolation } = run.events().find(({ kind }) => kind === "environment").environment;
console.log(JSON.stringify({ distinct: scores.size, isolation }));
await once(process.stdin.resume(), "end");
await run.close();
