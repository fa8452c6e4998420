import pLimit from "p-limit";
import { rounded } from "../../base/printing.js";
import { asSaved } from "../../evolution/program/patch.js";
import { hashFiles } from "../../evolution/program/source.js";
import { type Evaluation, type EvaluationContext, TaskFault } from "../../evolution/task/task.js";
import type { OsIsolation } from "../../sandbox/profile.js";
import { type Files, ProgramError } from "../../sandbox/program.js";
import { type Baseline, outputOf, takeBaseline } from "./baseline.js";
import type { Settings } from "./options.js";
import { type Comparison, comparePairs, type Side } from "./pairs.js";
import { describeProfile, PROFILING } from "./profile.js";
import { describeDifference, readBenchmark, type Reading } from "./reading.js";
import { changedInlineTests, type Roles } from "./roles.js";
import { describeEnd } from "./shell.js";
import { Site } from "./site.js";
import type { Snapshot } from "./snapshot.js";
import { describeLosses, readTests } from "./test-report.js";
import type { Toolchain } from "./toolchain.js";

/** The most that a change scores while its interval does not lie above 1, so that it ranks below the original. */
const UNPROVEN = 0.999;
/** For each of the fresh measurements that a run makes of a new best. */
const FRESH_PAIRS = 4;

/** One evaluation at a time in this process, so that none disturbs another's timing. */
const inTurn = pLimit(1);

/** Tests and times changes to one project. */
export class Referee {
  readonly #baselines = new Map<string, Baseline>();
  /** The programs that have passed the tests, and the one that is built in each copy for changes. */
  readonly #tested = new Set<string>();
  readonly #loaded = new WeakMap<Site, string>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly roles: Roles,
    private readonly toolchain: Toolchain,
    private readonly settings: Settings,
  ) {}

  /** The original scores 1, and a change its speed-up. */
  evaluate(files: Files, context: EvaluationContext): Promise<Evaluation> {
    return this.#with(files, context, async (baseline, isOriginal) => {
      const { signal } = context;
      const site = isOriginal ? baseline.original : baseline.changed;
      const { value, metrics } = await this.#read(baseline, isOriginal ? "original" : "changed", signal);
      const same = { ratio: 1, low: 1, high: 1, pairs: 0, original: value, changed: value };
      const comparison = isOriginal ? same : await this.#compare(baseline, this.settings.pairs, signal);
      const { ratio, low, high, pairs, original, changed } = comparison;
      const canProfile = this.toolchain.versions.length > 0;
      const profile = canProfile ? describeProfile((await site.run("benchmark", { signal, ...PROFILING })).stderr) : "";
      const name = (this.settings.minimize ?? this.settings.maximize)?.toLowerCase() ?? "seconds";
      const tests = [...baseline.tests.values()].reduce((sum, count) => sum + count);
      return {
        score: isOriginal || low > 1 ? ratio : Math.min(ratio, UNPROVEN),
        metrics: { ...metrics, [name]: changed, original, speedUp: ratio, low, high, pairs, tests },
        feedback: [isOriginal ? "This is the original." : describeComparison(comparison), profile].join("\n").trim(),
      };
    });
  }

  /** A speed-up from new runs, as it comes. */
  measureAgain(files: Files, context: EvaluationContext): Promise<number> {
    return this.#with(files, context, async (baseline, isOriginal) =>
      isOriginal ? 1 : (await this.#compare(baseline, FRESH_PAIRS, context.signal)).ratio,
    );
  }

  /** Does the work once the program is built, tested and warm. */
  #with<T>(
    files: Files,
    { signal, isolation }: EvaluationContext,
    work: (baseline: Baseline, isOriginal: boolean) => Promise<T>,
  ): Promise<T> {
    return inTurn(async () => {
      signal.throwIfAborted();
      const changes = this.#changesIn(files);
      const baseline = await this.#baseline(isolation as OsIsolation, signal);
      const [isOriginal, hash] = [Object.keys(changes).length === 0, hashFiles(changes)];
      if (!isOriginal && this.#loaded.get(baseline.changed) !== hash) {
        this.#loaded.delete(baseline.changed);
        await baseline.changed.load(changes, signal);
        if (!this.#tested.has(hash)) await this.#test(baseline, signal);
        this.#tested.add(hash);
        await this.#read(baseline, "changed", signal);
        this.#loaded.set(baseline.changed, hash);
      }
      return work(baseline, isOriginal);
    });
  }

  /** The files that differ from the original, byte for byte as a patch would leave them. */
  #changesIn(files: Files): Files {
    const { editable, styles, refusal } = this.roles;
    const changed = Object.keys(files).filter((path) => files[path] !== editable[path]);
    const inline = changedInlineTests(editable, files);
    const fault = changed.map(refusal).find(Boolean) ?? (inline && `the tests in ${inline} cannot be changed`);
    if (fault) throw new ProgramError("invalid", fault);
    return Object.fromEntries(changed.map((path) => [path, asSaved(files[path], editable[path], styles[path])]));
  }

  async #baseline(isolation: OsIsolation, signal: AbortSignal): Promise<Baseline> {
    if (!this.#baselines.has(isolation)) {
      const site = (): Site => new Site(this.snapshot, this.roles.editable, this.toolchain, this.settings, isolation);
      const baseline = takeBaseline([site(), site()], this.roles.editable, this.settings, signal);
      this.#baselines.set(isolation, await baseline.catch((error) => this.#blameOriginal(error)));
    }
    return this.#baselines.get(isolation)!;
  }

  async #test({ changed, tests, failures, succeeds }: Baseline, signal: AbortSignal): Promise<void> {
    const run = await changed.run("test", { signal });
    const losses = describeLosses(tests, outputOf(run));
    if (run.status !== "ok" && run.status !== "error") {
      throw new ProgramError(run.status, `the test command ${losses ? `${run.reason}, and ${losses}` : run.reason}`);
    }
    if (losses) throw new ProgramError("invalid", losses);
    const { failed } = readTests(outputOf(run));
    if (!succeeds && failed.size > failures) {
      throw new ProgramError("invalid", `more tests fail than at the start: ${[...failed].slice(0, 20).join(", ")}`);
    }
    if (succeeds && run.status !== "ok") throw new ProgramError("invalid", `the test command ${describeEnd(run)}`);
  }

  #compare(baseline: Baseline, most: number, signal: AbortSignal): Promise<Comparison> {
    const measure = async (side: Side): Promise<number> => (await this.#read(baseline, side, signal)).value;
    return comparePairs(measure, { most, higherIsBetter: this.settings.maximize !== undefined });
  }

  /** Every run's output is checked, not only the first's. */
  async #read(baseline: Baseline, side: Side, signal: AbortSignal): Promise<Reading> {
    try {
      const reading = readBenchmark(await baseline[side].run("benchmark", { signal }), this.settings);
      if (!this.settings.sameOutput || reading.output === baseline.reading.output) return reading;
      const difference = describeDifference(baseline.reading.output, reading.output);
      throw new ProgramError("invalid", `the benchmark's output has changed: ${difference}`);
    } catch (error) {
      if (side === "original") this.#blameOriginal(error);
      throw error;
    }
  }

  /** What goes wrong with the original is no verdict on a change. */
  #blameOriginal(error: unknown): never {
    const message = `With ${this.snapshot.root} unchanged, ${(error as Error).message}`;
    throw (error as Error).name === "ProgramError" ? new TaskFault(message, { cause: error }) : error;
  }
}

function describeComparison({ ratio, low, high, pairs }: Comparison): string {
  const verdict = low > 1 ? "a gain" : high < 1 ? "a loss" : "no clear difference";
  const [times, from, to] = [ratio, low, high].map((value) => rounded(Number(value.toPrecision(3))));
  return `Every test passes. Against the original: ${times} times (${from} to ${to}, from ${pairs} pairs), ${verdict}.`;
}
