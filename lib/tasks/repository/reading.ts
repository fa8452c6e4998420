// What one run of the benchmark says: how much it cost, and what it computed.
import { ProgramError } from "../../sandbox/program.js";
import type { Settings } from "./options.js";
import { describeEnd, type Timed } from "./shell.js";

export interface Reading {
  /** Seconds, or the metric that the benchmark prints. */
  readonly value: number;
  /** Standard output, without the line that has the metric. */
  readonly output: string;
  /** The other numbers in that line, if it is JSON. */
  readonly metrics: Readonly<Record<string, number>>;
}

/** The timer's resolution. */
const TICK = 0.001;

export function readBenchmark(run: Timed, { time = "cpu", minimize, maximize }: Settings): Reading {
  if (run.status !== "ok") throw new ProgramError(run.status, `the benchmark ${describeEnd(run)}`);
  const name = minimize ?? maximize;
  if (name === undefined) return { value: Math.max(run[time], TICK), output: run.stdout, metrics: {} };
  const lines = run.stdout.split("\n").map((line) => ({ line, numbers: numbersIn(line) }));
  const found = lines.filter(({ numbers }) => numbers.has(name.toLowerCase()));
  // With two, one of them would be the program's own claim.
  if (found.length !== 1) {
    const form = `such as "${name}: 1.5" or {"${name}": 1.5}`;
    throw new ProgramError("invalid", `the benchmark must print one line ${form}, and printed ${found.length}`);
  }
  const value = found[0].numbers.get(name.toLowerCase())!;
  if (!(value > 0 && value < Infinity)) {
    throw new ProgramError("invalid", `the benchmark gives ${name} as ${value}, and it must be above 0`);
  }
  const rest = lines.filter((each) => each !== found[0]).map(({ line }) => line);
  return { value, output: rest.join("\n"), metrics: Object.fromEntries(found[0].numbers) };
}

function numbersIn(whole: string): Map<string, number> {
  const line = whole.trim();
  const [, name, value] =
    /^(\w[\w ./-]{0,80}?) *[:=]\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)(?: *[^\d,.\s]\S*)?$/i.exec(line) ?? [];
  if (name) return new Map([[name.toLowerCase(), Number(value)]]);
  try {
    const entries = Object.entries(line.startsWith("{") ? JSON.parse(line) : {});
    return new Map(entries.flatMap(([key, each]) => (typeof each === "number" ? [[key.toLowerCase(), each]] : [])));
  } catch {
    return new Map();
  }
}

/** Where two outputs first differ. */
export function describeDifference(expected: string, got: string): string {
  const [before, now] = [expected.split("\n"), got.split("\n")];
  const differing = before.findIndex((line, index) => line !== now[index]);
  const at = differing < 0 ? before.length : differing;
  let column = 0;
  while (column < (before[at]?.length ?? 0) && before[at][column] === now[at]?.[column]) column++;
  const from = Math.max(0, column - 60);
  const quote = (line?: string): string =>
    line === undefined ? "nothing" : JSON.stringify(line.slice(from, from + 160));
  return `line ${at + 1} was ${quote(before[at])} and is now ${quote(now[at])}`;
}
