import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const venv = fileURLToPath(new URL("../../.cache/bench-venv", import.meta.url));
const python = join(venv, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");

/** The path of a project-local Python that can import `module`. It installs `requirement` from PyPI if need be. */
export function pythonWith(module: string, requirement: string): string {
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", venv], { stdio: "inherit" });
  if (spawnSync(python, ["-c", `import ${module}`]).status !== 0) {
    console.error(`Installing ${requirement} into .cache/bench-venv`);
    execFileSync(python, ["-m", "pip", "install", "--quiet", requirement], { stdio: "inherit" });
  }
  return python;
}
