// npm test: set up, type-check, lint, then mocha with any arguments. It ends with what was skipped, and the counts.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { build, install, root, run } from "./setup.js";

install();
const checks = { "The type check": build(), Lint: run("npm", ["run", "--silent", "lint"]) };

// Installed now, so that no test spends its time limit on the download.
try {
  (await import("../dist/notebook/jupyter.js")).setUpJupyter(root);
} catch (error) {
  console.error(error.message);
  checks["Setting up Jupyter"] = false;
}
const setUpPython = '(await import("./test/support/python.ts")).testPython()';
checks["Setting up Python"] = run(process.execPath, ["--import=tsx", "--input-type=module", "-e", setUpPython]);
// Several test files start a Neo4j, and Maven cannot share a download. Without Java and Maven those tests say so.
if (["java", "mvn"].every((program) => run(program, ["-version"], { stdio: "ignore" }))) {
  checks["Setting up Neo4j"] = run(process.execPath, ["scripts/neo4j.js", "--install"]);
}

const args = process.argv.slice(2);
const namesFiles = args.some((arg) => /(^|\/)test(\/|$)|\.test\.ts$/.test(arg));
const folder = mkdtempSync(join(tmpdir(), "evosage-counts-"));
const countsFile = join(folder, "counts.json");
const mocha = [
  "node_modules/mocha/bin/mocha.js",
  "--reporter=scripts/reporter.cjs",
  "--extension=test.ts",
  "--recursive",
];
// Many tests wait for a server or a kernel, so one file more than there are cores keeps them busy.
const everything = ["--parallel", `--jobs=${Math.min(availableParallelism() + 1, 6)}`, "test/**/*.test.ts"];
const succeeded = run(process.execPath, [...mocha, ...(namesFiles ? [] : everything), ...args], {
  stdio: "inherit",
  env: { ...process.env, EVOSAGE_TEST_COUNTS: countsFile },
});
const {
  passes = 0,
  failures = 0,
  skipped = [],
} = existsSync(countsFile) ? JSON.parse(readFileSync(countsFile, "utf8")) : {};
rmSync(folder, { recursive: true });
if (failures === 0) checks.Mocha = succeeded;

const REASON = / \[skipped: ([^]*)\]/;
const reasonOf = (title) => REASON.exec(title)?.[1] ?? "no reason was given";
for (const reason of new Set(skipped.map(reasonOf))) {
  const titles = skipped.filter((title) => reasonOf(title) === reason).map((title) => `  ${title.replace(REASON, "")}`);
  console.log([`Skipped (${reason}):`, ...titles].join("\n"));
}
const broken = Object.keys(checks).filter((name) => !checks[name]);
for (const name of broken) console.log(`${name} failed; the cause is above.`);
console.log(`${passes} passed, ${failures + broken.length} failed, ${skipped.length} skipped`);
process.exitCode = failures + broken.length === 0 ? 0 : 1;
