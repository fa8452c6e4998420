// Takes a fresh clone to a built library. Plain JavaScript without dependencies, since none is installed yet.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const COMPILER_HINT =
  "If the cause is better-sqlite3, it found no ready-made binary and needs Python, make and a C++ compiler " +
  "(Debian and Ubuntu: sudo apt install build-essential python3; macOS: xcode-select --install).";

/** Half of all the megabytes, most of them Danfo's. */
const FOR_TESTS = [
  ...["@eslint/js", "@modelcontextprotocol/server-everything", "@types/mocha", "danfojs-node", "dependency-cruiser"],
  ...["eslint", "fast-check", "globals", "mocha", "playwright-core", "prettier", "typescript-eslint"],
];

/** Runs a program in the checkout, and says whether it succeeded. Its output is progress, so it goes to stderr. */
export function run(command, args, options) {
  return spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options }).status === 0;
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** As `run`, but beside other work. */
export async function runBeside(command, args, options) {
  const [status] = await once(spawn(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options }), "close");
  return status === 0;
}

const has = (path) => existsSync(join(root, path));
const read = (path) => (has(path) ? readFileSync(join(root, path), "utf8") : undefined);
const packagesIn = (path) => JSON.parse(read(path) ?? "{}").packages ?? {};

/** Whether node_modules holds what the lock file names. npm writes its own list there when it has finished. */
function isInstalled(leftOut) {
  const installed = packagesIn("node_modules/.package-lock.json");
  const { "": own, ...locked } = packagesIn("package-lock.json");
  const named = Object.keys({ ...own.dependencies, ...own.devDependencies }).filter((name) => !leftOut.includes(name));
  return Object.entries(locked).every(([path, { version, optional, devOptional, dev }]) => {
    const isSpare = leftOut.length > 0 && dev && !named.includes(path.replace("node_modules/", ""));
    return optional || devOptional || isSpare || (has(path) && installed[path] && installed[path].version === version);
  });
}

/** Installs the packages, but runs none of their scripts. With `lean`, only those that a user of the library needs. */
export function installPackages({ lean = false } = {}) {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
    fail(`evosage needs Node 20.19 or later (22.12 or later in the 22 series); this is ${process.version}.`);
  }
  // A contributor's tools are never taken away.
  const leftOut = lean && !has("node_modules/mocha") ? FOR_TESTS : [];
  if (isInstalled(leftOut)) return;
  console.error("Installing packages.");
  // `npm uninstall` installs the rest of the lock file. `npm ci` would throw a compiled SQLite away.
  const whole = has("node_modules/.package-lock.json") ? ["install", "--no-save"] : ["ci"];
  const command = leftOut.length > 0 ? ["uninstall", "--no-save", ...leftOut] : whole;
  if (!run("npm", [...command, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"])) {
    fail("Installing the packages failed; the cause is above. Check the network, and run the command again.");
  }
}

/** The binaries are missing after an install, and SQLite's does not load after a change of Node's version. */
export async function installBinaries() {
  const code = 'require("better-sqlite3")(":memory:"); require("zeromq")';
  const loads = () => run(process.execPath, ["-e", code], { stdio: "ignore" });
  if (loads()) return;
  console.error("Fetching SQLite. Where there is no ready-made binary it is compiled, which takes about a minute.");
  const env = { JOBS: "max", CFLAGS: "-O1", CXXFLAGS: "-O1", ...process.env };
  if (!(await runBeside("npm", ["rebuild", "--loglevel=error", "better-sqlite3", "zeromq"], { env }))) {
    fail(`npm rebuild failed. ${COMPILER_HINT}`);
  }
  if (!loads()) fail("npm built nothing. If `npm config get ignore-scripts` is true, set it to false for this folder.");
}

/** Compiles lib/, unless nothing has changed since that last succeeded. Says whether all is well. */
export async function build({ check = true } = {}) {
  const sources = readdirSync(join(root, "lib"), { recursive: true }).map((path) => join("lib", path));
  const state = [...sources.sort(), "tsconfig.json", "package-lock.json"]
    .filter(has)
    .map((path) => `${path} ${statSync(join(root, path)).mtimeMs}`)
    .join("\n");
  const stamp = check ? state : `${state}\nunchecked`;
  if ([state, stamp].includes(read("node_modules/.evosage-built")) && has("dist/cli/main.js")) return true;
  console.error("Building the library.");
  // tslab puts its own, older tsc in node_modules/.bin.
  const tsc = ["node_modules/typescript/bin/tsc", "-p", ".", ...(check ? [] : ["--noCheck"])];
  if (!(await runBeside(process.execPath, tsc))) return false;
  if (!(await runBeside(process.execPath, ["scripts/bundle.js"]))) return false;
  chmodSync(join(root, "dist/cli/main.js"), 0o755);
  writeFileSync(join(root, "node_modules/.evosage-built"), stamp);
  // npm links a command only if its file is there.
  if (!has("node_modules/.bin/evosage")) symlinkSync("../../dist/cli/main.js", join(root, "node_modules/.bin/evosage"));
  return true;
}

/** Sets up while SQLite compiles. `more` runs after the build. With `lean`, the types are not checked either. */
export async function setUp({ lean = false, more = async () => {} } = {}) {
  installPackages({ lean });
  const binaries = installBinaries();
  const isBuilt = await build({ check: !lean });
  if (isBuilt) await more().finally(() => binaries);
  await binaries;
  if (!isBuilt) fail("The build failed; the cause is above.");
}
