import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * The path of a project-local Python that has `module`. It installs `requirement` from PyPI if need be, into the
 * environment of that name under .cache/.
 */
export function pythonWith(module: string, requirement: string, environment = "bench-venv"): string {
  const venv = fileURLToPath(new URL(`../../.cache/${environment}`, import.meta.url));
  const python = join(venv, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", venv], { stdio: "inherit" });
  // Looking a module up is seconds quicker than importing it.
  if (spawnSync(python, ["-c", `import importlib.util as u; assert u.find_spec("${module}")`]).status !== 0) {
    console.error(`Installing ${requirement} into .cache/${environment}`);
    execFileSync(python, ["-m", "pip", "install", "--quiet", requirement], { stdio: "inherit" });
  }
  return python;
}
