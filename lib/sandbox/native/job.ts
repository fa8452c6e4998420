import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../../base/temporary.js";
import { leadsDown } from "../../base/files.js";
import type { Ending } from "../process/command.js";
import { type OsIsolation, type Profile, userMounts } from "../profile.js";
import type { Runtime } from "./runtimes.js";
import { type Commands, DEFAULT_LIMITS, type Limits, ProgramError, type Source } from "../program.js";

/** A program in another language than TypeScript, and how to run it. */
export interface ForeignJob {
  readonly source: Source;
  readonly language: string;
  readonly python?: string;
  readonly commands?: Commands;
  readonly harness?: Source;
  readonly limits?: Partial<Limits>;
  readonly mounts?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** One evaluation of a job. Aborting its signal ends all its processes. */
export interface Session {
  readonly job: ForeignJob;
  readonly isolation: OsIsolation;
  readonly signal: AbortSignal;
  /** Ends the evaluation with this error, whatever the evaluator makes of it. The first one counts. */
  fail(error: unknown): never;
}

/** A process was killed, and not for passing a limit. That may have been done from outside. */
export class Killed extends ProgramError {}

const DEFAULT_PROCESSES = 64;
/** The most characters of a program's error output that go into a reason. */
export const MAX_QUOTED = 2000;

export function limitsOf({ limits }: ForeignJob): Required<Limits> {
  const given = Object.entries(limits ?? {}).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_LIMITS, processes: DEFAULT_PROCESSES, ...Object.fromEntries(given) };
}

/** What a session's processes see: `folder`, read-only, and the task's own mounts. The time limit is not the clock's. */
export function profileOf({ job, isolation }: Session, folder: string, runtime?: Partial<Runtime>): Profile {
  const { seconds, memoryMB, processes } = limitsOf(job);
  return {
    isolation,
    cwd: folder,
    mounts: [...(runtime?.mounts ?? []), ...userMounts(job.mounts ?? [], isolation), { path: folder }],
    env: { ...runtime?.env, ...job.env },
    limits: { activeSeconds: seconds, memoryMB, processes },
  };
}

/** A command's bad end as the program's failure. */
export function errorOf({ status, reason, signal }: Ending, output: string): ProgramError {
  const isLimit = status !== "crash" && status !== "error";
  const message = [reason, !isLimit && output.trim()].filter(Boolean).join("\n");
  return new (status === "crash" && signal === "SIGKILL" ? Killed : ProgramError)(status as "crash", message);
}

export function checkPaths(files: object): void {
  const wrong = Object.keys(files).find((path) => !leadsDown(path));
  if (wrong !== undefined) throw new TypeError(`"${wrong}" is not a plain relative path, such as "data/in.txt".`);
}

/** A new private folder that holds `files`. It is removed when this process exits, at the latest. */
export function makeFolder(files: Readonly<Record<string, string | Uint8Array>>): string {
  checkPaths(files);
  const folder = temporaryFolder("program");
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return folder;
}
