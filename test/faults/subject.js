// A run for the fault suite to harm: node subject.js <folder> <generations>
// It prints each candidate once the library has acknowledged it. Every third generation has an edit by hand.
import { writeSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { defineTask, evolve } from "../../dist/index.js";

const fitAt = (xs) => async (program) => {
  let error = 0;
  for (const x of xs) error += Math.abs((await program.call("f", x)) - (x * x + Math.PI));
  return { score: -error, metrics: { error } };
};

export const task = defineTask({
  name: "curve",
  goal: "Fit the curve.",
  initial: "// EVOLVE-BLOCK-START\nexport function f(x: number) {\n  return x * 1.5;\n}\n// EVOLVE-BLOCK-END\n",
  evaluate: fitAt([1, 2, 3, 5]),
  heldOut: fitAt([4]),
  recheck: "reopen",
});

export const options = { batch: 8, workers: 2, patience: Infinity };

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const say = (line) => writeSync(1, `${line}\n`);
  const acknowledge = ({ id, generation, score, code }) => say(JSON.stringify({ id, generation, score, code }));
  const [dir, generations] = process.argv.slice(2);
  say("loaded");
  const run = await evolve(task, { ...options, dir });
  while (run.generation < Number(generations)) {
    const { generation } = run;
    if (generation % 3 === 2)
      acknowledge(await run.edit(run.best({ generation }).id, (code) => `${code}// ${generation}\n`));
    const before = run.summary().candidates;
    await run.step();
    run
      .points()
      .slice(before)
      .forEach(({ id }) => acknowledge(run.candidate(id)));
    say("advanced");
  }
  await run.close();
}
