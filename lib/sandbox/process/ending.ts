import { constants } from "node:os";
import type { CommandLimits } from "../profile.js";

/** How a command ended. */
export interface Ending {
  /** `error` is a non-zero exit and `crash` a signal. Too many processes are `memory`; too much on disk is `output`. */
  readonly status: "ok" | "error" | "timeout" | "memory" | "output" | "crash";
  /** In words, such as "ran for more than 10 s". Empty if all went well. */
  readonly reason: string;
  /** As a shell reports it: 128 plus the number of a signal. */
  readonly exitCode: number;
  readonly signal: NodeJS.Signals | null;
  /** Wall-clock time, with the sandbox's own start. */
  readonly seconds: number;
  /** Files that it made and that git would have run outside the sandbox, under the names that they were given. */
  readonly setAside?: readonly string[];
}

/** `passed` is the limit for which the command was ended, if it was. */
export function describeEnding(
  exitCode: number,
  passed: keyof CommandLimits | undefined,
  limits: CommandLimits,
): Omit<Ending, "seconds"> {
  const names = Object.keys(constants.signals) as NodeJS.Signals[];
  const signal = names.find((name) => constants.signals[name] === exitCode - 128) ?? null;
  const excesses: Record<keyof CommandLimits, [Ending["status"], string]> = {
    seconds: ["timeout", `ran for more than ${limits.seconds} s`],
    activeSeconds: ["timeout", `ran for more than ${limits.activeSeconds} s`],
    memoryMB: ["memory", `used more than ${limits.memoryMB} MB`],
    processes: ["memory", `started more than ${limits.processes} processes, or too many threads`],
    outputKB: ["output", `printed more than ${limits.outputKB} KB`],
    fileMB: ["output", `wrote a file of more than ${limits.fileMB} MB`],
    diskMB: ["output", `wrote more than ${limits.diskMB} MB, or to a disk that is nearly full`],
  };
  const limit = passed ?? (signal === "SIGXFSZ" ? "fileMB" : undefined);
  const [status, reason]: [Ending["status"], string] = limit
    ? excesses[limit]
    : signal
      ? ["crash", `was ended by ${signal}`]
      : exitCode
        ? ["error", `exited with status ${exitCode}`]
        : ["ok", ""];
  return { status, reason, exitCode, signal };
}

/** For whoever made the files. Empty if there are none. */
export function describeSetAside(paths: readonly string[] = []): string {
  return paths.length ? `Git would run these outside the sandbox, so they were renamed: ${paths.join(", ")}.` : "";
}
