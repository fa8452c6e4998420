// A project's own virtual environment. An agent or a stranger may have made it, so it is read and never run here.
import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { isWithin } from "../../base/files.js";
import { findPython, type Runtime } from "../../sandbox/native/runtimes.js";
import { textOf } from "../../sandbox/personal/git.js";
import { attempt } from "../../base/values.js";
import { SYSTEM_PATH } from "../../sandbox/profile.js";

const USUAL = [".venv", "venv", "env", ".env"];

/** The first that works in these folders, with an interpreter that is installed outside the `untrusted` ones. */
export function findVenv(folders: readonly string[], untrusted: readonly string[]): Runtime | undefined {
  const candidates = folders.flatMap((folder) =>
    [...new Set([...USUAL, ...readdirSync(folder).sort()])].map((name) => join(folder, name)),
  );
  for (const home of candidates.filter((path) => existsSync(join(path, "pyvenv.cfg")))) {
    const runtime = attempt(() => read(home, untrusted));
    if (runtime) return runtime;
  }
}

function read(home: string, untrusted: readonly string[]): Runtime | undefined {
  const executable = ["python3", "python"].map((name) => join(home, "bin", name)).find(existsSync)!;
  const config = textOf(join(home, "pyvenv.cfg"));
  const installed = /^home *= *(\/.*)$/m.exec(config)![1].trim();
  const named = lstatSync(executable).isSymbolicLink() ? executable : join(installed, "python3");
  const real = realpathSync(named);
  const isTrusted = /^python[\d.]*$/.test(basename(real)) && !untrusted.some((folder) => isWithin(folder, real));
  if (realpathSync(home) !== home || !isTrusted) return undefined;
  const base = findPython(real);
  // Its links may lead through another name of that installation, such as uv's for a minor version.
  const aliases = [installed, join(installed, "../lib")].filter(
    (path) =>
      !untrusted.some((folder) => isWithin(folder, path)) &&
      !base.mounts.some((mount) => isWithin(mount.path, path)) &&
      base.mounts.some((mount) => mount.path === attempt(() => realpathSync(path))),
  );
  const shares = /^include-system-site-packages *= *true/im.test(config);
  return {
    executable,
    version: base.version,
    mounts: [...base.mounts, ...[...aliases, home].map((path) => ({ path }))],
    env: { ...base.env, PATH: `${join(home, "bin")}:${SYSTEM_PATH}`, VIRTUAL_ENV: home },
    packages: [sitePackages(home, base), ...(shares ? (base.packages ?? []) : [])],
  };
}

export const sitePackages = (home: string, { version }: Runtime): string =>
  join(home, "lib", `python${version.split(".", 2).join(".")}`, "site-packages");

/** The folders of a workspace from which editable installs import. */
export function editablesIn(workspace: string, { packages = [] }: Runtime): string[] {
  const files = packages.flatMap((site) => (attempt(() => readdirSync(site)) ?? []).map((name) => join(site, name)));
  const listed = files.filter((path) => path.endsWith(".pth")).flatMap((path) => textOf(path).split(/\r?\n/));
  // Setuptools writes a module that maps each package to its folder.
  const mapped = files
    .filter((path) => /^__editable__.*\.py$/.test(basename(path)))
    .flatMap((path) => [...textOf(path).matchAll(/: '(\/[^']*)\/[^'/]+'/g)].map(([, parent]) => parent));
  return [...new Set([...listed, ...mapped])].filter((path) => path.startsWith("/") && isWithin(workspace, path));
}
