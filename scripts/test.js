// npm test: set up, type-check, lint, then mocha with any arguments. It ends with what was skipped, and the counts.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { build, installBinaries, installPackages, run, runBeside } from "./setup.js";

installPackages();
const binaries = installBinaries();
const checks = { "The type check": await build() };

/** Runs a step beside the others, and notes whether it succeeded. */
async function check(name, command, args) {
  checks[name] = await runBeside(command, args);
}
const evaluating = (code) => ["--import=tsx", "--input-type=module", "-e", code];
const setUpJupyter = '(await import("./dist/notebook/jupyter.js")).setUpJupyter(process.cwd())';
const setUpPython = '(await import("./test/support/python.ts")).testPython()';
// Without Java and Maven, the tests of Neo4j and Joern say so.
const hasMaven = ["java", "mvn"].every((program) => run(program, ["-version"], { stdio: "ignore" }));
// Installed now, so that no test spends its time limit on a download, and no two tests make the same one.
await Promise.all([
  binaries,
  check("Lint", "npm", ["run", "--silent", "lint"]),
  check("Setting up Jupyter", process.execPath, evaluating(setUpJupyter)),
  check("Setting up Python", process.execPath, evaluating(setUpPython)),
  // In turn, since Maven does not lock its local repository.
  hasMaven &&
    check("Setting up Neo4j", process.execPath, ["scripts/neo4j.js", "--install"]).then(() =>
      check("Setting up Joern", process.execPath, ["scripts/joern.js"]),
    ),
]);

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
