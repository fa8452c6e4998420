// The rule `evolved` against every published rule on the final test, which is saved to datasets/cfr-final-test.json.
// Then the same on the VAD-CFR paper's test games, against its two rules, and the time that an iteration takes.
//   npm run bench -- evolved-rule
import { writeFileSync } from "node:fs";
import { compareRules, createSolver, gameSuite, rules, show, tasks } from "../dist/index.js";
import { median } from "./support/measure.js";

const names = ["evolved", ...rules.names.filter((name) => name !== "evolved")];
const final = await compareRules(names, { games: gameSuite.finalTest });
show(final);
const { results, standings, ...settings } = final;
const lines = (rows: readonly object[]): string => `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]`;
const head = JSON.stringify({ version: 1, command: "npm run bench -- evolved-rule", ...settings }).slice(0, -1);
writeFileSync(
  new URL("../datasets/cfr-final-test.json", import.meta.url),
  `${head},\n"standings": ${lines(standings)},\n"results": ${lines(results.map((row) => ({ ...row, curve: [] })))}}\n`,
);

const games = tasks.cfr({ setting: "paper" }).options!.heldOut as string[];
const paper = await compareRules(["evolved", "aod", "vad"], { games });
show(paper);
show(paper.results.map(({ game, rule, median, low, high }) => ({ game, rule, median, low, high })));

const seconds: Record<string, number[]> = { "cfr+": [], aod: [], vad: [], evolved: [] };
for (let round = 0; round < 7; round++) {
  for (const [rule, times] of Object.entries(seconds)) {
    const solver = await createSolver("leduc_poker", { rule });
    const before = process.cpuUsage();
    await solver.step(1000);
    times.push(process.cpuUsage(before).user);
  }
}
for (const [rule, times] of Object.entries(seconds)) {
  console.log(`${rule}: ${(median(times) / median(seconds["cfr+"])).toFixed(1)} times CFR+'s processor time on Leduc`);
}
