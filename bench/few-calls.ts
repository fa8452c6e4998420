// What one engine makes of a few calls to a model of your choice. Run it once for each engine, with the same model.
//   npm run bench -- few-calls --engine evosage --task circles --base-url URL --model NAME --dir runs/few [--calls 10]
// `--examples` is the examples folder of OpenEvolve's repository. On circles each engine has its own task.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { evolve, tasks } from "../lib/index.js";
import { pythonWith } from "./support/python.js";

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: {
    ...{ engine: text, task: text, examples: text, "base-url": text, model: text, dir: text, python: text },
    calls: { ...text, default: "10" },
  },
});
const { engine, task, examples = ".", "base-url": url, model, dir } = values;
if (!url || !model || !dir || !["circles", "blur"].includes(task!) || !["evosage", "OpenEvolve"].includes(engine!)) {
  throw new Error("Give --engine evosage|OpenEvolve, --task circles|blur, --base-url, --model and --dir.");
}
const calls = Number(values.calls);
const folder = resolve(examples, task === "circles" ? "circle_packing" : "background_blur");
const python = (): string => values.python ?? pythonWith("openevolve", "openevolve==0.4.1", "few-calls-venv");

if (engine === "evosage") {
  // The evaluator times the program in its own process, as it does under OpenEvolve.
  const chosen =
    task === "circles" ? tasks.circles() : tasks.fromFolder(folder, { python: python(), trustPrograms: true });
  const run = await evolve(chosen, {
    dir,
    model: { name: model, baseURL: url, timeoutSeconds: 3600 },
    budget: { calls },
  });
  await run.until({ candidates: calls + 1 });
  for (const { generation, score, status, operator } of run.candidates())
    console.log(generation, operator, score ?? status);
  console.log(`Best: ${run.best().score}, after ${run.spent.calls} calls and ${run.spent.tokens} tokens.`);
  writeFileSync(join(dir, task === "circles" ? "best.ts" : "best.py"), run.best().code);
  await run.close();
} else {
  // The second phase's config is the one that allows an optimiser.
  const config = task === "circles" ? "config_phase_2.yaml" : "config.yaml";
  const script = fileURLToPath(new URL("support/few-calls-openevolve.py", import.meta.url));
  const env = { PATH: process.env.PATH, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", PYTHONDONTWRITEBYTECODE: "1" };
  execFileSync(python(), [script, JSON.stringify({ folder, config, url, model, calls, dir })], {
    env,
    stdio: "inherit",
  });
}
