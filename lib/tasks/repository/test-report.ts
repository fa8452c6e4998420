// Reads the names of tests from what their runner prints. An exit status alone proves nothing: any code can exit with 0.
import { stripVTControlCharacters } from "node:util";

export interface TestReport {
  /** How often each name passed, since names need not be unique. */
  readonly passed: ReadonlyMap<string, number>;
  readonly failed: ReadonlySet<string>;
}

/** For each runner, a line of a test that passed and one of a test that failed. */
const FORMS: readonly (readonly [RegExp, RegExp])[] = [
  // pytest, with -rp or -v
  [/^PASSED (\S+::.+)$/, /^(?:FAILED|ERROR) (\S+::.+?)(?: - .*)?$/],
  [/^(\S+::.+?) PASSED\b/, /^(\S+::.+?) (?:FAILED|ERROR)\b/],
  // cargo test and unittest -v
  [/^(?:test )?(.+) \.\.\. ok$/, /^(?:test )?(.+) \.\.\. (?:FAILED|FAIL|ERROR)$/],
  // TAP, as from node --test
  [/^ok (?!.*# (?:skip|todo)\b)(?:\d+ )?(?:- )?(\S.*)$/i, /^not ok (?:\d+ )?(?:- )?(.+)$/],
  // mocha, jest --verbose and vitest --reporter=verbose
  [/^[✓✔√] (.+)$/, /^(?:[✕✖✗×]|\d+\)) (.+)$/],
  // go test -v
  [/^--- PASS: (\S+)/, /^--- FAIL: (\S+)/],
  // ctest
  [/^\d+\/\d+ Test +#\d+: (\S+) \.* +Passed/, /^\d+\/\d+ Test +#\d+: (\S+) \.*\*\*\*/],
];

/** Times and line numbers, which differ from run to run. */
const PASSING_DETAIL = / \(line \d+\)| \(?[\d.]+ ?m?s\)?$| # time=\S+$/g;
const BEGINNING = /^(?:\w+ \([\w.]+\)|test \S+) \.\.\. /;
const MAX_LINE = 2000;

export function readTests(output: string): TestReport {
  const passed = new Map<string, number>();
  const failed = new Set<string>();
  // What a test of unittest's or cargo's prints comes between its name and its verdict.
  let begun = "";
  for (const whole of stripVTControlCharacters(output).split("\n")) {
    if (whole.length > MAX_LINE) continue;
    const line = (/^(ok|FAIL|FAILED|ERROR)\s*$/.test(whole) ? begun + whole : whole).trim();
    const nameIn = (side: 0 | 1): string | undefined =>
      FORMS.map((form) => form[side].exec(line)?.[1]?.replace(PASSING_DETAIL, "")).find(Boolean);
    const [good, bad] = [nameIn(0), nameIn(1)];
    begun = good || bad ? "" : (BEGINNING.exec(whole)?.[0] ?? begun);
    if (bad) failed.add(bad);
    else if (good) passed.set(good, (passed.get(good) ?? 0) + 1);
  }
  return { passed, failed };
}

/** The tests that passed both times. One that comes and goes, or whose name does, can judge nothing. */
export function passedBoth(first: TestReport, second: TestReport): Map<string, number> {
  const counts = [...first.passed].map(([name, n]) => [name, Math.min(n, second.passed.get(name) ?? 0)] as const);
  return new Map(counts.filter(([, count]) => count > 0));
}

/** Names the required tests that did not pass, with what the runner said of the first. Null if all passed. */
export function describeLosses(required: ReadonlyMap<string, number>, output: string): string | null {
  const { passed, failed } = readTests(output);
  const lost = [...required].filter(([name, count]) => (passed.get(name) ?? 0) < count).map(([name]) => name);
  if (lost.length === 0) return null;
  const broken = lost.filter((name) => failed.has(name));
  const [first, ...others] = broken.length > 0 ? broken : lost;
  const more = others.length > 5 ? ` and ${others.length - 5} more` : "";
  return [
    `the test ${first} ${broken.length > 0 ? "fails" : "was not seen to pass"}`,
    others.length > 0 && `The same goes for ${others.slice(0, 5).join(", ")}${more}.`,
    excerpt(stripVTControlCharacters(output), broken.length > 0),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Where runners begin to explain their failures. */
const EXPLANATION = /^(?:=+ (?:FAILURES|ERRORS) =+|={70}|failures:|\s*\d+ failing|\s*not ok .*|\s*● .*|--- FAIL.*)$/m;

function excerpt(output: string, isExplained: boolean): string {
  const text = output.replace(/^PASSED .*\n/gm, "").trim();
  const start = isExplained ? text.search(EXPLANATION) : -1;
  return start < 0 ? text.slice(-2000) : text.slice(start, start + 2500).trim();
}
