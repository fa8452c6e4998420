import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { libraryFolders } from "../typescript/isolation.js";
import { type Mount, type OsIsolation, SYSTEM_PATH } from "../profile.js";
import { which } from "../which.js";

/** An interpreter of this machine, and what a sandbox needs to run it. */
export interface Runtime {
  /** An absolute path, past any shim. In a virtual environment it is the link there, by which Python finds it. */
  readonly executable: string;
  readonly version: string;
  /** Where Python looks for modules. */
  readonly importPath?: readonly string[];
  /** Read-only. */
  readonly mounts: readonly Mount[];
  /** A `PATH` that finds it first, and what else it should run with. */
  readonly env: Readonly<Record<string, string>>;
  /** The folders of a Python's installed packages. */
  readonly packages?: readonly string[];
}

const PROBE = `import json, site, sys
user = site.getusersitepackages() if site.ENABLE_USER_SITE else None
print(json.dumps({"executable": sys.executable, "version": "%d.%d.%d" % sys.version_info[:3], "path": sys.path[1:],
  "prefixes": [sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix],
  "userBase": site.getuserbase() if user in sys.path else None}))`;

/** Workers already fill the cores, and sums then come out the same on any number of them. */
const ONE_THREAD = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"];

const PYTHON_ENV = {
  ...Object.fromEntries(ONE_THREAD.map((name) => [name, "1"])),
  ...{ PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", PYTHONUTF8: "1", MPLBACKEND: "Agg" },
  // A sandbox has no list of users, and getpass.getuser(), which packages call to name their caches, would raise.
  LOGNAME: "evosage",
};

/** Every sandbox has these already. */
const SYSTEM = /^\/(usr|bin|sbin|lib|lib32|lib64)(\/|$)/;

const found = new Map<string, Runtime>();

/** Finds a Python 3 from a command's name, an interpreter's path, or the folder of a virtual or conda environment. */
export function findPython(python = "python3"): Runtime {
  const command = locate(python);
  let runtime = found.get(command);
  if (!runtime) found.set(command, (runtime = probe(command)));
  return runtime;
}

/** The Python for a level. A container has its own, which `python` then names. */
export function runtimeAt(isolation: OsIsolation, python?: string): Runtime {
  if (isolation !== "container") return findPython(python);
  return { executable: python ?? "python3", version: "", mounts: [], env: PYTHON_ENV };
}

/** The Node that runs this process. */
export function findNode(): Runtime {
  const executable = process.execPath;
  const libraries = process.platform === "darwin" ? [join(executable, "../../lib")] : libraryFolders();
  return {
    executable,
    version: process.versions.node,
    mounts: mountsFor([executable, ...libraries]),
    env: { PATH: `${dirname(executable)}:${SYSTEM_PATH}` },
  };
}

const COMPILERS = /^(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|gfortran|nvcc|rustc|javac|ghc)$/;

/** What a well-known compiler says of itself. Any other command is never run outside the sandbox. */
export function compilerVersion(name = "", path = SYSTEM_PATH): string | undefined {
  const command = COMPILERS.test(name) ? which(name, path) : undefined;
  if (!command) return undefined;
  const { stdout } = spawnSync(command, ["--version"], { encoding: "utf8", timeout: 10_000 });
  return stdout?.split("\n").find((line) => /\d\.\d/.test(line));
}

function locate(python: string): string {
  const path = resolve(python.replace(/^~(?=\/)/, homedir()));
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const inside = isFolder ? ["python3", "python"].map((name) => join(path, "bin", name)).find(existsSync) : undefined;
  const command = inside ?? (python.includes("/") ? !isFolder && existsSync(path) && path : which(python));
  if (command) return command;
  throw new Error(
    `There is no Python at ${JSON.stringify(python)}. Install Python 3, or set \`python\` to an interpreter or to ` +
      "the folder of a virtual environment (`python3 -m venv .venv` makes one).",
  );
}

function probe(command: string): Runtime {
  // A shim needs the user's environment to choose a version. The sandbox will not have Python's own variables.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("PYTHON")));
  // The first entry of the path is the current folder, where a file could stand in for json.
  const script = `import sys; sys.path[0] = "/nonexistent"\n${PROBE}`;
  const { stdout, stderr, error } = spawnSync(command, ["-c", script], { env, encoding: "utf8", timeout: 60_000 });
  let facts: { executable: string; version: string; path: string[]; prefixes: string[]; userBase: string | null };
  try {
    facts = JSON.parse(stdout.trim().split("\n").at(-1)!);
  } catch {
    const cause = error?.message ?? (stderr.trim().split("\n").at(-1) || "it gave no answer");
    throw new Error(`${command} does not run as Python: ${cause}.`);
  }
  const { executable, version, path, prefixes, userBase } = facts;
  const [major, minor] = version.split(".").map(Number);
  if (major * 100 + minor < 308) throw new Error(`${command} is Python ${version}; 3.8 or later is needed.`);
  return {
    executable,
    version,
    importPath: path,
    mounts: mountsFor([...prefixes.flatMap(installed), ...path, ...linkChain(executable)]),
    packages: path.filter((folder) => /(site|dist)-packages$/.test(folder)),
    env: {
      PATH: `${dirname(executable)}:${SYSTEM_PATH}`,
      ...PYTHON_ENV,
      ...(userBase && { PYTHONUSERBASE: userBase }),
    },
  };
}

/** A prefix may be a project's folder or ~/.local, so only the parts that an installation has are shown. */
function installed(prefix: string): string[] {
  const parts = ["bin", "lib", "lib64", "include", "pyvenv.cfg", "Python", "Python3", "Resources"];
  const isShared = prefix === homedir() || basename(prefix) === ".local";
  return [...parts, ...(isShared ? [] : ["share"])].map((part) => join(prefix, part));
}

/** Every step from a link to its file. */
function linkChain(path: string): string[] {
  return lstatSync(path).isSymbolicLink() ? [path, ...linkChain(resolve(dirname(path), readlinkSync(path)))] : [path];
}

/** The fewest mounts that show these paths, both as they are named and where they really are. */
function mountsFor(paths: readonly string[]): Mount[] {
  const all = new Set(paths.filter((path) => existsSync(path)).flatMap((path) => [path, realpathSync(path)]));
  const own = [...all].filter((path) => path !== "/" && path !== homedir() && !SYSTEM.test(path));
  return own.filter((path) => !own.some((other) => path.startsWith(`${other}/`))).map((path) => ({ path }));
}
