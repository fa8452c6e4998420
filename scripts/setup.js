// Takes a fresh clone to a built library. Plain JavaScript without dependencies, since none is installed yet.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const COMPILER_HINT =
  "If the cause is better-sqlite3, it found no ready-made binary and needs Python, make and a C++ compiler " +
  "(Debian and Ubuntu: sudo apt install build-essential python3; macOS: xcode-select --install).";

/** Runs a program in the checkout, and says whether it succeeded. Its output is progress, so it goes to stderr. */
export function run(command, args, options) {
  return spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options }).status === 0;
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined);

/** Whether node_modules holds what the lock file names. npm writes its own list there when it has finished. */
function isInstalled() {
  const installed = JSON.parse(read("node_modules/.package-lock.json") ?? "{}").packages ?? {};
  return Object.entries(JSON.parse(read("package-lock.json")).packages).every(
    ([path, { version, optional, devOptional }]) =>
      path === "" ||
      optional ||
      devOptional ||
      (existsSync(join(root, path)) && installed[path] && installed[path].version === version),
  );
}

export function install() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
    fail(`evosage needs Node 20.19 or later (22.12 or later in the 22 series); this is ${process.version}.`);
  }
  if (!isInstalled()) {
    console.error("Installing packages. If SQLite has to be compiled, this takes a few minutes.");
    if (!run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"])) fail(`npm ci failed. ${COMPILER_HINT}`);
  }
  // The binary is missing after --ignore-scripts, and does not load after a change of Node's version.
  const loads = () => run(process.execPath, ["-e", 'require("better-sqlite3")(":memory:")'], { stdio: "ignore" });
  if (!loads()) {
    console.error("Building SQLite for this version of Node.");
    if (!run("npm", ["rebuild", "better-sqlite3"])) fail(`npm rebuild failed. ${COMPILER_HINT}`);
    if (!loads())
      fail("npm built nothing. If `npm config get ignore-scripts` is true, set it to false for this folder.");
  }
}

/** Compiles and type-checks lib/, unless nothing has changed since that last succeeded. Says whether all is well. */
export function build() {
  const sources = readdirSync(join(root, "lib"), { recursive: true }).map((path) => join("lib", path));
  const state = [...sources.sort(), "tsconfig.json", "package-lock.json"]
    .filter((path) => existsSync(join(root, path)))
    .map((path) => `${path} ${statSync(join(root, path)).mtimeMs}`)
    .join("\n");
  if (read("node_modules/.evosage-built") === state && existsSync(join(root, "dist/cli/main.js"))) return true;
  // tslab puts its own, older tsc in node_modules/.bin.
  if (!run(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "."])) return false;
  if (!run(process.execPath, ["scripts/bundle.js"])) return false;
  chmodSync(join(root, "dist/cli/main.js"), 0o755);
  writeFileSync(join(root, "node_modules/.evosage-built"), state);
  return true;
}

export function setUp() {
  install();
  if (!build()) fail("The build failed; the cause is above.");
}
