import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { which } from "../sandbox/which.js";

const PACKAGES = ["jupyterlab>=4.2,<5", "nbconvert>=7.16,<8"];
const HAS_JUPYTER = `from importlib.metadata import version
assert int(version("jupyterlab").split(".")[0]) >= 4 and int(version("nbconvert").split(".")[0]) >= 7`;
/** Many containers tell Python to keep nothing that it compiles, so that every start would compile all this again. */
const COMPILE = `import sys
sys.dont_write_bytecode = False
import jupyterlab.labapp, jupyter_client.manager, nbconvert.nbconvertapp, nbconvert.preprocessors.execute`;
const HAS_VENV = "import sys, venv, ensurepip; assert sys.version_info >= (3, 9)";

export const PYTHON_HINT =
  "Install Python 3.9 or later with its venv module (Debian and Ubuntu: sudo apt install python3-venv; " +
  "macOS: brew install python), or micromamba.";

const basePython = (): string => process.env.EVOSAGE_PYTHON || "python3";
const succeeds = (python: string, code: string): boolean => spawnSync(python, ["-c", code]).status === 0;

export function localEnvironment(project: string): { folder: string; python: string; finished: string } {
  const folder = resolve(project, ".venv-jupyter");
  return { folder, python: join(folder, "bin", "python"), finished: join(folder, "finished") };
}

/** A Python that has JupyterLab 4 and nbconvert: the project's own, or else the user's. */
export function findJupyter(project: string): string | undefined {
  const { folder, python, finished } = localEnvironment(project);
  // The mark is written last and names the folder, so neither a half-made nor a moved environment counts.
  const local = existsSync(finished) && readFileSync(finished, "utf8") === folder ? python : undefined;
  // pipx and Homebrew keep JupyterLab's Python off the PATH, but its launcher names it.
  const launcher = which("jupyter-lab");
  const owner = launcher && /^#!(\/\S*python[\d.]*)\s/.exec(readFileSync(launcher, "utf8"))?.[1];
  const choices = process.env.EVOSAGE_PYTHON ? [basePython(), local] : [local, basePython(), owner];
  return choices.find((choice) => choice && succeeds(choice, HAS_JUPYTER));
}

/** The tool that can make an environment here, if any. */
export function findInstaller(): "venv" | "micromamba" | undefined {
  if (succeeds(basePython(), HAS_VENV)) return "venv";
  return which("micromamba") ? "micromamba" : undefined;
}

/** Makes the project's own environment afresh, downloading JupyterLab, and returns its Python. */
export function installJupyter(project: string): string {
  const installer = findInstaller();
  if (!installer) throw new Error(`JupyterLab cannot be set up with ${basePython()}. ${PYTHON_HINT}`);
  const { folder, python, finished } = localEnvironment(project);
  console.error(`Installing JupyterLab in ${folder}. This happens once, and takes up to a minute.`);
  rmSync(folder, { recursive: true, force: true });
  const run = (command: string, ...args: string[]): void => {
    if (spawnSync(command, args, { stdio: ["ignore", 2, 2] }).status === 0) return;
    throw new Error("Installing JupyterLab failed; the cause is above. Check the network, and run the command again.");
  };
  if (installer === "venv") {
    run(basePython(), "-m", "venv", folder);
    // Python compiles what it imports, which is a small part of the whole.
    const options = ["--quiet", "--no-compile", "--no-cache-dir", "--disable-pip-version-check"];
    run(python, "-m", "pip", "install", ...options, ...PACKAGES);
    // Jupyter checks no international address, and importing the checker of those is half of its start.
    spawnSync(python, ["-m", "pip", "uninstall", "--yes", "rfc3987-syntax"]);
    if (process.env.PYTHONDONTWRITEBYTECODE) succeeds(python, COMPILE);
  } else {
    const where = ["--prefix", folder, "--root-prefix", resolve(project, ".jupyter", "mamba")];
    run("micromamba", "create", "--yes", "--quiet", ...where, "--override-channels", "-c", "conda-forge", ...PACKAGES);
  }
  writeFileSync(finished, folder);
  return python;
}
