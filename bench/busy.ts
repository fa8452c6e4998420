// How often a repository's score finds a true gain of 10%, and how often it finds one that is not there, while other
// processes crowd the machine in bursts.
//   npm run bench -- busy [--trials 20] [--time cpu|clock]
import { execFileSync, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { temporaryFolder } from "../lib/base/temporary.js";
import { tasks } from "../lib/index.js";

const { values } = parseArgs({ options: { trials: { type: "string", default: "20" }, time: { type: "string" } } });
const trials = Number(values.trials);

/** Does the same work `rounds` times, so that 10 rounds are a tenth faster than 11, apart from Python's start. */
const workOf = (rounds: number): string => `def work():
    for _ in range(${rounds}):
        total = sum(len(str(i * i)) for i in range(150_000))
    return total
`;

const project = temporaryFolder("busy");
writeFileSync(join(project, "work.py"), workOf(11));
writeFileSync(join(project, "speed.py"), "from work import work\nprint(work())\n");
writeFileSync(join(project, "check.py"), "from work import work\nprint('ok work' if work() > 0 else 'not ok work')\n");
execFileSync("git", ["init", "-q"], { cwd: project });
const commands = { edit: "work.py", test: "python3 check.py", benchmark: "python3 speed.py" };
const task = tasks.fromRepository(project, { ...commands, time: values.time as "cpu" | "clock" | undefined });

const BURSTS = `const heap = new Float64Array(2 ** 23);
(function burst() {
  for (const end = Date.now() + 1500 * Math.random(); Date.now() < end; ) heap.fill(Math.random());
  setTimeout(burst, 700 * Math.random());
})();`;
const crowd = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ["-e", BURSTS]));
try {
  for (const [name, rounds] of Object.entries({ "A gain of 10%": 10, "No change": 11 })) {
    const scores: number[] = [];
    for (let trial = 0; trial < trials; trial++) {
      const { score, reason } = await task.try({ "work.py": `${workOf(rounds)}# Trial ${trial}\n` });
      if (score === null) throw new Error(String(reason));
      scores.push(score);
    }
    console.log(`${name}: above the original in ${scores.filter((score) => score > 1).length} of ${trials} trials.`);
    console.log(`  Scores ${scores.map((score) => score.toFixed(3)).join(" ")}; load ${loadavg()[1].toFixed(1)}.`);
  }
} finally {
  for (const child of crowd) child.kill();
}
console.log("Targets: at least 19 of 20, and at most 1 of 20.");
