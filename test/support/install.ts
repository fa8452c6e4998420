// Installs the package as a user would, in a project outside the checkout.
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../../lib/base/package.js";
import { setUpJupyter } from "../../lib/notebook/jupyter.js";
import { scratch } from "./scratch.js";

const exec = promisify(execFile);

/** The checkout's files as they are now, without what git ignores, committed to a new repository. */
export async function gitUrl() {
  const folder = scratch();
  await exec("git", ["init", "--quiet", "--bare", folder]);
  const git = (...args: string[]) =>
    exec("git", [`--git-dir=${folder}`, `--work-tree=${PACKAGE_ROOT}`, ...args], { cwd: PACKAGE_ROOT });
  await git("add", "--all");
  await git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "--message=Test");
  return `git+${pathToFileURL(folder)}`;
}

export async function tarball() {
  const folder = scratch();
  const { stdout } = await exec("npm", ["pack", "--silent", `--pack-destination=${folder}`], { cwd: PACKAGE_ROOT });
  return join(folder, stdout.trim().split("\n").at(-1)!);
}

/** Offers the checkout's SQLite binary to better-sqlite3's installer, which would otherwise compile it three more times. */
async function readyMadeSqlite() {
  const [folder, sqlite] = [scratch(), join(PACKAGE_ROOT, "node_modules/better-sqlite3")];
  const { version } = JSON.parse(readFileSync(join(sqlite, "package.json"), "utf8"));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await exec("tar", ["-czf", join(folder, name), "-C", sqlite, "build/Release/better_sqlite3.node"]);
  return { npm_config_better_sqlite3_local_prebuilds: folder };
}

export type Project = Awaited<ReturnType<typeof install>>;

/** A new project with the package installed from `source`. */
export async function install(source: string) {
  const folder = scratch();
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "study", private: true, type: "module" }));
  // `npm test` puts the checkout's programs on the PATH, and its settings in the environment.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    ...(await readyMadeSqlite()),
    PATH: process.env.PATH!.replace(/[^:]*node_modules\/\.bin:/g, ""),
    EVOSAGE_PYTHON: setUpJupyter(PACKAGE_ROOT).python,
  };
  const run = (command: string, ...args: string[]) => exec(command, args, { cwd: folder, env });
  await run("npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  return { folder, env, run, evosage: (...args: string[]) => run("npx", "--no", "evosage", ...args) };
}
