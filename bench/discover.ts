// Looks for a better CFR rule with no model: it starts from the known rules, trains on the paper's four training games,
// and only then solves the paper's four test games, beside VAD-CFR and AOD-CFR.
//   npm run bench -- discover --generations N [--seconds S] [--workers 2] [--dir runs/discover] [--out rule.ts]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { evolve, rules, solve, tasks } from "../dist/index.js";

const { values } = parseArgs({
  options: {
    generations: { type: "string", default: "100" },
    seconds: { type: "string" },
    workers: { type: "string", default: "2" },
    dir: { type: "string", default: "runs/discover" },
    out: { type: "string" },
  },
});

// The paper's own fitness is all but blind to every game except Leduc, so this takes the mean of logarithms.
const task = tasks.cfr({ setting: "paper", fitness: "log", floor: 1e-8, initial: rules.names, heldOut: [] });
const run = await evolve(task, {
  dir: values.dir,
  seed: 1,
  selection: "power-law",
  objectives: [],
  workers: Number(values.workers),
});
await run.until({
  generation: Number(values.generations),
  seconds: values.seconds ? Number(values.seconds) : undefined,
});
const best = run.best({ generation: Math.min(run.generation, Number(values.generations)) });
const ancestor = rules.names.find((name) => rules.source(name) === run.lineage(best.id)[0].code);
console.log(run, `\nThe best descends from ${ancestor}.\n`);
await run.close();
if (values.out) writeFileSync(values.out, best.code);

const testGames = tasks.cfr({ setting: "paper" }).options!.heldOut as string[];
console.log(`| Rule | Training score | ${testGames.join(" | ")} |\n|---|---|${"---|".repeat(testGames.length)}`);
for (const [name, rule] of Object.entries({
  Evolved: best.code,
  "VAD-CFR": rules.source("vad"),
  "AOD-CFR": rules.source("aod"),
})) {
  const cells = [(await task.try(rule)).score!.toFixed(2)];
  for (const game of testGames)
    cells.push((await solve(game, { rule, iterations: 1000 })).exploitability.toExponential(1));
  console.log(`| ${name} | ${cells.join(" | ")} |`);
}
