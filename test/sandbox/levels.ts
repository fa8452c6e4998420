import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { checkIsolation } from "../../lib/sandbox/typescript/isolation.js";
import { type Isolation, type Limits, ProgramError, type Source } from "../../lib/sandbox/program.js";
import { Sandbox } from "../../lib/sandbox/typescript/sandbox.js";
import { eventually } from "../support/eventually.js";
import { skip } from "../support/skip.js";

export const source = (code: string | Record<string, string>): Source => ({
  entry: "main.ts",
  files: typeof code === "string" ? { "main.ts": code } : code,
});

interface Options {
  harness?: string;
  limits?: Partial<Limits>;
  args?: unknown[];
}

export interface Level {
  isolation: Isolation;
  /** One worker, shared by the suite's tests. */
  sandbox: Sandbox;
  /** Calls the program's `f`. */
  call(code: string | Record<string, string>, options?: Options): Promise<any>;
  /** The status and reason with which that call fails. */
  fail(code: string | Record<string, string>, options?: Options): Promise<string>;
}

/** Declares a suite once for each isolation. */
export function atEachLevel(title: string, suite: (level: Level) => void): void {
  for (const isolation of ["process", "bubblewrap"] as const) {
    describe(`${title} (${isolation})`, () => {
      const level: Level = {
        isolation,
        sandbox: undefined as never,
        call: (code, { harness, limits, args = [] } = {}) =>
          level.sandbox.run(
            { source: source(code), harness: harness ? source(harness) : undefined, limits },
            (program) => program.call("f", ...args),
          ),
        fail: (code, options) =>
          level.call(code, options).then(
            () => assert.fail("The program did not fail."),
            (error) => (error instanceof ProgramError ? `${error.status}: ${error.message}` : Promise.reject(error)),
          ),
      };
      before(function () {
        try {
          checkIsolation(isolation);
        } catch (error) {
          if (process.env.CI === "true") throw error;
          skip(this, error.message);
        }
        level.sandbox = new Sandbox({ workers: 1, isolation });
      });
      after(() => level.sandbox?.close());
      suite(level);
    });
  }
}

/** The living processes: id, parent and group. */
export function processes(): { pid: number; parent: number; group: number; command: string }[] {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,comm="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state.startsWith("Z"))
    .map(([pid, parent, group, , command]) => ({ pid: +pid, parent: +parent, group: +group, command }));
}

/** The process groups that the children of `parent` lead. */
export const groupsOf = (parent = process.pid) =>
  processes()
    .filter((entry) => entry.parent === parent && entry.group === entry.pid)
    .map((entry) => entry.group);

/** Waits until no process of these groups is left. */
export async function gone(groups: number[]): Promise<void> {
  assert.ok(groups.length > 0, "There was no worker to wait for.");
  await eventually(() => !processes().some(({ group }) => groups.includes(group)), "the end of every process");
}
