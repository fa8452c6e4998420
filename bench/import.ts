// The time that importing the package takes in a new process, beside the time that Node itself takes to start.
import { execFileSync } from "node:child_process";
import { median } from "./support/measure.js";

const entry = new URL("../dist/index.js", import.meta.url).href;
const code = `const start = performance.now(); await import(${JSON.stringify(entry)});
  console.log(JSON.stringify([start, performance.now() - start]));`;
const runs: number[][] = Array.from({ length: 21 }, () =>
  JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", code], { encoding: "utf8" })),
);
const [start, loading] = [0, 1].map((k) => median(runs.map((run) => run[k])));
console.log(
  `Median of 21: importing takes ${loading.toFixed(0)} ms, ${(loading / start).toFixed(1)} times Node's own start of ${start.toFixed(0)} ms.`,
);
