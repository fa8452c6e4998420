import { statSync } from "node:fs";
import { HAS_PROC } from "../process/tree.js";
import { checkProfile } from "../profile.js";
import type { Files, Source } from "../program.js";
import { Forker, type PythonProcess } from "./forker.js";
import { checkPaths, profileOf, type Session } from "./job.js";
import type { Runtime } from "./runtimes.js";

const MAX_FORKERS = 6;
const SCIPY = [
  "fft",
  "integrate",
  "interpolate",
  "linalg",
  "ndimage",
  "optimize",
  "signal",
  "sparse",
  "spatial",
  "special",
  "stats",
];

/** The warm Pythons of one sandbox: one for each interpreter, profile and set of imported modules. */
export class WarmPythons {
  /** The one used longest ago comes first. */
  readonly #forkers = new Map<string, Forker>();
  readonly #refused = new Set<string>();

  /** Undefined at other levels than bubblewrap, and where the system allows no namespaces inside it. */
  async fork(
    session: Session,
    runtime: Runtime,
    runner: string,
    role: string,
    source: Source,
  ): Promise<PythonProcess | undefined> {
    if (session.isolation !== "bubblewrap" || !HAS_PROC) return undefined;
    const profileIn = (folder: string) => profileOf(session, folder, runtime);
    const profile = profileIn("/");
    checkProfile(profile);
    checkPaths(source.files);
    const modules = modulesOf(source.files);
    // A mount goes on showing a file that has since been replaced.
    const key = JSON.stringify([
      runtime.executable,
      modules,
      profile,
      profile.mounts.map(({ path }) => statSync(path).ino),
    ]);
    if (this.#refused.has(key)) return undefined;

    const known = this.#forkers.get(key);
    const forker = known?.isOpen ? known : new Forker({ executable: runtime.executable, runner, modules, profileIn });
    this.#forkers.delete(key);
    this.#trim();
    this.#forkers.set(key, forker);
    const forked = await forker.fork(role, source, session.signal);
    if (!forked && forker !== known) this.#refused.add(key);
    return forked;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#forkers.values()].map((forker) => forker.close()));
    this.#forkers.clear();
  }

  #trim(): void {
    for (const [key, forker] of this.#forkers) {
      if (this.#forkers.size < MAX_FORKERS) return;
      if (forker.isIdle && this.#forkers.delete(key)) void forker.close();
    }
  }
}

/** The slow modules that a program imports. They depend on its own text alone, never on the programs before it. */
export function modulesOf(files: Files): string[] {
  const text = Object.values(files).join("\n");
  // These libraries read their variables when they are imported.
  if (/\b(environ|putenv)\b/.test(text)) return [];
  const imports = (text.match(/^[ \t]*(?:import|from)[ \t].*/gm) ?? []).filter((line) =>
    /\b(numpy|scipy)\b/.test(line),
  );
  const parts = SCIPY.filter((name) =>
    imports.some((line) => new RegExp(`\\bscipy(\\.| import .*\\b)${name}\\b`).test(line)),
  );
  return imports.length > 0 ? ["numpy", "numpy.random", ...parts.map((name) => `scipy.${name}`)] : [];
}
