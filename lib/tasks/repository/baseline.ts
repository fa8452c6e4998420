// Learns what the unchanged project does, and refuses commands by which no change could be judged.
import { type Files, ProgramError } from "../../sandbox/program.js";
import type { Settings } from "./options.js";
import { describeDifference, readBenchmark, type Reading } from "./reading.js";
import { describeEnd, type Timed } from "./shell.js";
import type { Site } from "./site.js";
import { describeLosses, passedBoth, readTests } from "./test-report.js";

export interface Baseline {
  /** Two copies that were treated alike. One stays as it is, and the other takes each change. */
  readonly original: Site;
  readonly changed: Site;
  /** The tests that must pass, and whether the command as a whole must succeed. */
  readonly tests: ReadonlyMap<string, number>;
  readonly succeeds: boolean;
  /** How many tests fail already. */
  readonly failures: number;
  readonly reading: Reading;
}

/** No language reads this. */
const BROKEN = ")}] this file is broken on purpose\n";

export const outputOf = ({ stdout, stderr }: Timed): string => `${stdout}\n${stderr}`;

export async function takeBaseline(
  [original, changed]: readonly [Site, Site],
  editable: Files,
  settings: Settings,
  signal: AbortSignal,
): Promise<Baseline> {
  const [first, second] = [await firstRuns(original, settings, signal), await firstRuns(changed, settings, signal)];
  const tests = passedBoth(first.report, second.report);
  if (tests.size === 0) throw new ProgramError("invalid", "no test passed twice under the same name");
  if (settings.sameOutput && first.reading.output !== second.reading.output) {
    throw new ProgramError(
      "invalid",
      `the benchmark's output differs from run to run: ${describeDifference(first.reading.output, second.reading.output)}. ` +
        "Print times to standard error, name a printed time with `minimize`, or set `sameOutput` to false",
    );
  }
  if (settings.sameOutput && !first.reading.output.trim()) {
    console.warn(
      "evosage: the benchmark prints no result, so only the tests show whether a change still does the work.",
    );
  }
  const succeeds = first.succeeds && second.succeeds;
  const failures = Math.max(first.report.failed.size, second.report.failed.size);
  const baseline = { original, changed, tests, succeeds, failures, reading: first.reading };
  await checkReach(baseline, editable, signal);
  return baseline;
}

async function firstRuns(site: Site, settings: Settings, signal: AbortSignal) {
  await site.prepare(signal);
  const run = await site.run("test", { signal });
  const report = readTests(outputOf(run));
  if (run.status !== "ok" && (run.status !== "error" || report.passed.size === 0)) {
    throw new ProgramError(run.status, `the test command ${describeEnd(run)}`);
  }
  if (report.passed.size === 0) {
    throw new ProgramError(
      "invalid",
      "the test command names no test that passed. Make it list them, as pytest, cargo test, mocha, node --test, " +
        'unittest -v, go test -v and jest --verbose do, or print "ok <name>" after each check. It printed:' +
        describeEnd(run),
    );
  }
  const reading = readBenchmark(await site.run("benchmark", { signal }), settings);
  return { report, succeeds: run.status === "ok", reading };
}

/** With every editable file broken, both commands must notice. If not, they use an installed copy or an old build. */
async function checkReach({ changed, tests, reading }: Baseline, editable: Files, signal: AbortSignal): Promise<void> {
  const broken = Object.fromEntries(Object.keys(editable).map((path) => [path, BROKEN]));
  let site = changed;
  let blind: string | undefined;
  try {
    await changed.load(broken, signal).catch((error) => {
      if (!(error instanceof ProgramError)) throw error;
      // A failed build says nothing of the commands, and leaves the last one's products behind.
      site = changed.bare(broken);
    });
    const run = await site.run("benchmark", { signal });
    if (run.status === "ok" && run.stdout.startsWith(reading.output.trimEnd())) blind = "the benchmark still runs";
    else if (!describeLosses(tests, outputOf(await site.run("test", { signal })))) blind = "the tests still pass";
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
  } finally {
    if (site !== changed) site.remove();
  }
  if (!blind) return;
  throw new ProgramError(
    "invalid",
    `${blind} when every editable file is broken, so a change would go unseen. If the package is installed, install ` +
      "it with pip install -e; if it is compiled, give a `build` command",
  );
}
