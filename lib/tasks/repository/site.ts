import { removeTemporary } from "../../base/temporary.js";
import type { Files } from "../../sandbox/program.js";
import { ProgramError } from "../../sandbox/program.js";
import type { OsIsolation } from "../../sandbox/profile.js";
import { Copy } from "./copy.js";
import type { Settings } from "./options.js";
import { describeEnd, Shell, type ShellOptions, type Timed } from "./shell.js";
import type { Snapshot } from "./snapshot.js";
import type { Toolchain } from "./toolchain.js";

export type Step = "setup" | "build" | "test" | "benchmark";

/** pytest names the tests that pass only when it is asked to. */
const NAMING: ShellOptions["prepend"] = { PYTEST_ADDOPTS: ["-rpfE --tb=short", " "] };

/** A copy of the project and the steps that run there. The original's runs teach it what is usual for each step. */
export class Site {
  readonly #copy: Copy;
  readonly #shell: Shell;
  readonly #usualSeconds = new Map<Step, number>();
  readonly #usuallyChanged = new Set<string>();
  #isOriginal = true;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly editable: Files,
    private readonly toolchain: Toolchain,
    private readonly settings: Settings,
    private readonly isolation: OsIsolation,
  ) {
    this.#copy = new Copy(snapshot, editable);
    this.#shell = new Shell(snapshot.root, this.#copy.folder, toolchain, settings, isolation);
  }

  /** Runs the set-up step and the first build. */
  async prepare(signal: AbortSignal): Promise<void> {
    if (this.settings.setup) {
      const run = await this.run("setup", { signal, network: true });
      if (run.status !== "ok") throw new ProgramError(run.status, `the set-up step ${describeEnd(run)}`);
    }
    await this.#build(signal);
  }

  /** Puts in the files that differ from the original, and builds. */
  async load(changes: Files, signal: AbortSignal): Promise<void> {
    this.#isOriginal = false;
    this.#copy.load(changes);
    await this.#build(signal);
  }

  /** Another copy with these changes, in which nothing has been set up or built. */
  bare(changes: Files): Site {
    const site = new Site(this.snapshot, this.editable, this.toolchain, this.settings, this.isolation);
    site.#isOriginal = false;
    site.#copy.load(changes);
    site.#copy.discardProductsOf(this.#copy);
    return site;
  }

  remove(): void {
    removeTemporary(this.#copy.folder);
  }

  async run(step: Step, options: ShellOptions): Promise<Timed> {
    const usual = this.#usualSeconds.get(step) ?? 0;
    const activeSeconds = this.#isOriginal ? undefined : Math.ceil(10 + 5 * usual);
    const prepend = step === "test" ? NAMING : undefined;
    const run = await this.#shell.run(this.settings[step]!, { activeSeconds, prepend, ...options });
    if (this.#isOriginal && (step === "setup" || step === "build")) this.#copy.adoptRewritten();
    const changed = this.#copy.tidy(this.#isOriginal || step === "build");
    if (this.#isOriginal) {
      this.#usualSeconds.set(step, Math.max(usual, run.cpu, run.clock));
      for (const path of changed) this.#usuallyChanged.add(path);
    }
    const touched = changed.find((path) => !this.#usuallyChanged.has(path));
    if (touched) throw new ProgramError("invalid", `it changed ${touched} while the ${step} command ran`);
    return run;
  }

  async #build(signal: AbortSignal): Promise<void> {
    if (!this.settings.build) return;
    const run = await this.run("build", { signal });
    if (run.status === "ok") return;
    // A compiler's first complaint is the useful one, and tables show only a reason's first line.
    const said = `${run.stderr}\n${run.stdout}`.trim();
    const from = said.slice(Math.max(0, said.search(/^.*\berror\b/im))).slice(0, 3000);
    throw new ProgramError(run.status === "error" ? "syntax" : run.status, `it does not build: ${from || run.reason}`);
  }
}
