// What the project's commands need of this machine: its own Python environment, node_modules and cargo, all read-only.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { findNode, findPython } from "../../sandbox/native/runtimes.js";
import { SYSTEM_PATH } from "../../sandbox/profile.js";
import { which } from "../../sandbox/which.js";
import type { Settings } from "./options.js";
import type { Snapshot } from "./snapshot.js";

export interface Toolchain {
  /** Absolute paths, of which some lie in the project's folder. */
  readonly mounts: readonly string[];
  /** Folders of programs. A relative one is in the copy of the project. */
  readonly path: readonly string[];
  /** Folders of the project that an editable install puts on Python's path. */
  readonly pythonPath: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Such as "Python 3.12.1". */
  readonly versions: readonly string[];
}

export function findToolchain(snapshot: Snapshot, settings: Settings): Toolchain {
  const commands = [settings.setup, settings.build, settings.test, settings.benchmark].join(" ");
  const uses = (command: RegExp, file: RegExp): boolean =>
    command.test(commands) || snapshot.paths.some((path) => file.test(path));
  const parts: Partial<Toolchain>[] = [
    settings.python || uses(/\bpy(thon|test)/, /^(pyproject\.toml|setup\.py)$/) ? python(snapshot, settings) : {},
    uses(/\b(node|np[mx])\b/, /^package\.json$/) ? node(snapshot) : {},
    uses(/\b(cargo|rustc)\b/, /^Cargo\.toml$/) ? cargo() : {},
    { mounts: settings.mounts.map((path) => resolve(snapshot.root, path)), path: SYSTEM_PATH.split(":") },
  ];
  const all = (key: Exclude<keyof Toolchain, "env">) => [...new Set(parts.flatMap((part) => part[key] ?? []))];
  const missing = all("mounts").find((path) => !existsSync(path));
  if (missing) throw new Error(`mounts names ${missing}, which does not exist.`);
  return {
    mounts: all("mounts"),
    path: all("path"),
    pythonPath: all("pythonPath"),
    env: Object.assign({ NO_COLOR: "1" }, ...parts.map(({ env }) => env)),
    versions: all("versions"),
  };
}

function python({ root }: Snapshot, settings: Settings): Partial<Toolchain> {
  const own = [".venv", "venv"].map((name) => join(root, name)).find((path) => existsSync(join(path, "pyvenv.cfg")));
  const { executable, version, mounts, env } = findPython(settings.python ?? own);
  const home = dirname(dirname(executable));
  const isInside = isWithin(root, home) && home !== root;
  const paths = mounts.map(({ path }) => path).filter((path) => !(isInside && isWithin(home, path)));
  // The user's own sources must not be shown, or they would be imported in place of the changed ones.
  const sources = paths.filter((path) => isWithin(root, path));
  return {
    mounts: [...paths.filter((path) => !sources.includes(path)), ...(isInside ? [home] : [])],
    // A set-up step may make an environment in the copy.
    path: [...(settings.setup && !own ? [".venv/bin"] : []), dirname(executable)],
    pythonPath: sources.map((path) => relative(root, path)),
    // Compiled modules are kept, or compiling would be timed.
    env: { ...env, PYTHONDONTWRITEBYTECODE: "" },
    versions: [`Python ${version}`],
  };
}

function node({ root, prefix, paths }: Snapshot): Partial<Toolchain> {
  const { executable, version, mounts } = findNode();
  const packages = paths.filter((path) => basename(path) === "package.json").map((path) => join(root, dirname(path)));
  const above = prefix.split("/").map((_, up) => resolve(root, "../".repeat(up)));
  const modules = [...above, ...packages].map((folder) => join(folder, "node_modules")).filter(existsSync);
  const npm = [dirname(executable), resolve(executable, "../../lib/node_modules")];
  return {
    mounts: [...mounts.map(({ path }) => path), ...npm.filter(existsSync), ...modules],
    path: ["node_modules/.bin", ...above.slice(1).map((up) => join(up, "node_modules/.bin")), dirname(executable)],
    env: { npm_config_update_notifier: "false" },
    versions: [`Node.js ${version}`],
  };
}

function cargo(): Partial<Toolchain> {
  const { CARGO_HOME = join(homedir(), ".cargo"), RUSTUP_HOME = join(homedir(), ".rustup") } = process.env;
  const command = which("cargo");
  if (!command) return {};
  // Not the whole of cargo's home, which holds its credentials.
  const parts = ["registry", "git", "config.toml"].map((name) => join(CARGO_HOME, name));
  return {
    mounts: [dirname(command), RUSTUP_HOME, ...parts].filter(existsSync),
    path: [dirname(command)],
    env: { CARGO_HOME, RUSTUP_HOME, CARGO_NET_OFFLINE: "true" },
  };
}
