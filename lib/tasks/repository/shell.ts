// Runs one of the user's commands in a copy of the project, in the sandbox, and times it.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { isWithin } from "../../base/files.js";
import { type CommandResult, runCommand } from "../../sandbox/process/command.js";
import { type OsIsolation, userMounts } from "../../sandbox/profile.js";
import type { Settings } from "./options.js";
import type { Toolchain } from "./toolchain.js";

export interface Timed extends CommandResult {
  /** Seconds, without the sandbox's start. */
  readonly cpu: number;
  readonly clock: number;
}

export interface ShellOptions {
  readonly signal: AbortSignal;
  /** A limit below the user's own, which a busy machine does not use up. */
  readonly activeSeconds?: number;
  readonly network?: boolean;
  /** Put in front of what the variables hold already, with this sign between. */
  readonly prepend?: Readonly<Record<string, readonly [value: string, sign: string]>>;
  readonly mounts?: readonly string[];
}

/** The timer is the command's parent, and speaks last. Bash counts milliseconds, and sh only hundredths. */
const TIMER = `TIMEFORMAT=$'\\n%3R %3U %3S'; time bash -c "$1"`;
const TIMES = /\n([\d.,]+) ([\d.,]+) ([\d.,]+)\n$/;

export class Shell {
  /** Where a command finds the project. At the user's own path, an editable install leads to the copy. */
  readonly cwd: string;

  constructor(
    private readonly root: string,
    private readonly folder: string,
    private readonly toolchain: Toolchain,
    private readonly settings: Settings,
    private readonly isolation: OsIsolation,
  ) {
    this.cwd = isolation === "bubblewrap" || isolation === "container" ? root : folder;
    if (this.cwd === root) return;
    for (const path of toolchain.mounts.filter((each) => isWithin(root, each))) {
      const link = join(folder, relative(root, path));
      mkdirSync(dirname(link), { recursive: true });
      if (!existsSync(link)) symlinkSync(path, link);
    }
  }

  async run(command: string, options: ShellOptions): Promise<Timed> {
    const { cwd, folder, toolchain, settings, isolation } = this;
    const { signal, activeSeconds, network, prepend = {}, mounts = [] } = options;
    const inCopy = (paths: readonly string[]): string => paths.map((path) => resolve(cwd, path)).join(":");
    const env: Record<string, string> = {
      ...toolchain.env,
      PATH: inCopy(toolchain.path),
      ...(cwd === folder && { PYTHONPATH: inCopy(toolchain.pythonPath) }),
      ...settings.env,
    };
    for (const [name, [value, sign]] of Object.entries(prepend)) {
      env[name] = [value, env[name]].filter(Boolean).join(sign);
    }
    const profile = {
      ...{ isolation, cwd, env, network },
      mounts: [...userMounts([...toolchain.mounts, ...mounts], isolation), { path: folder, at: cwd, write: true }],
      limits: { ...settings.limits, activeSeconds, processes: 512, outputKB: 32_768, diskMB: 16_384, fileMB: 2048 },
    };
    const result = await runCommand(["bash", "-c", TIMER, "timer", command], profile, { signal });
    const times = TIMES.exec(result.stderr);
    if (!times && result.status === "ok") throw new Error(`The command was not timed: ${result.stderr.slice(-500)}`);
    const [clock, user, system] = (times?.slice(1) ?? ["0", "0", "0"]).map((time) => Number(time.replace(",", ".")));
    // Two copies must print the same, wherever they lie.
    const plain = (text: string): string => text.replaceAll(`${cwd}/`, "").replaceAll(cwd, ".");
    const stderr = stripVTControlCharacters(plain(result.stderr.replace(TIMES, "")));
    return { ...result, stdout: plain(result.stdout), stderr, clock, cpu: user + system };
  }
}

/** How a command ended and the last that it said, for a reason. */
export function describeEnd({ reason, stdout, stderr }: CommandResult): string {
  const said = [stdout.trim().slice(-1000), stderr.trim().slice(-2000)].filter(Boolean);
  return [reason, ...said].join("\n");
}
