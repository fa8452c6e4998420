import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const cache = fileURLToPath(new URL("../../.cache/", import.meta.url));

/** The folder of a virtual environment with numpy and scipy, installed on first use. */
export function testPython(): string {
  const venv = join(cache, "python");
  if (existsSync(join(venv, "bin", "python"))) return venv;
  mkdirSync(cache, { recursive: true });
  // Each caller builds its own, and the first to finish publishes it with a link: nobody sees half of one.
  const own = mkdtempSync(join(cache, "python-"));
  try {
    execFileSync("python3", ["-m", "venv", own]);
    execFileSync(join(own, "bin", "python"), ["-m", "pip", "install", "--quiet", "numpy>=1.26,<3", "scipy>=1.11,<2"]);
    if (!existsSync(join(venv, "bin", "python"))) {
      rmSync(venv, { force: true });
      symlinkSync(basename(own), venv);
      return venv;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") {
      rmSync(own, { recursive: true, force: true });
      throw error;
    }
  }
  rmSync(own, { recursive: true, force: true });
  return venv;
}
