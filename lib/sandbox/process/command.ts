import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import { performance } from "node:perf_hooks";
import { type Duplex, PassThrough, type Readable, type Writable } from "node:stream";
import { Worker } from "node:worker_threads";
import { link } from "../bundle.js";
import { killTree, spawnGuarded } from "./guard.js";
import { disksOf } from "./disk.js";
import { describeEnding, type Ending } from "./ending.js";
import { planLaunch } from "../backends/levels.js";
import { guard } from "../personal/personal.js";
import { checkProfile, type CommandLimits, fileBlocks, type Launch, type Profile } from "../profile.js";
import { measureTree } from "./tree.js";
import { CELL, POLL_MS, VERDICTS, type Watched } from "./watcher.js";

export type { Ending };

export interface CommandResult extends Ending {
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunningCommand {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** The command's descriptors 3 and up, as many as `profile.pipes`. */
  readonly pipes: readonly Duplex[];
  /** Settles once the whole tree has ended and its output has been passed on. Rejects with the signal's reason. */
  readonly done: Promise<Ending>;
  /** Ends the command and all its descendants. */
  kill(): void;
  /** Says whether the command is waiting for its caller, whose time does not count towards `activeSeconds`. */
  waiting(is: boolean): void;
  /** What has counted towards `activeSeconds` so far. */
  activeSeconds(): number;
}

const OPTIONS_FD = 8;

let watcher: Worker | undefined;

/** Starts `argv` in the operating system's sandbox. Throws if there is none, or if the profile is wrong. */
export function startCommand(argv: readonly string[], profile: Profile, signal?: AbortSignal): RunningCommand {
  signal?.throwIfAborted();
  if (!argv.length || argv.some((word) => typeof word !== "string" || word.includes("\0"))) {
    throw new TypeError(`A command is a list of words, such as ["cc", "main.c"], not ${JSON.stringify(argv)}.`);
  }
  const limits = checkProfile(profile);
  const guarded = guard(profile);
  let launch: Launch;
  try {
    launch = planLaunch(argv, guarded.profile, limits);
  } catch (error) {
    guarded.finish();
    throw error;
  }
  const writable = profile.mounts.filter(({ write }) => write).map(({ path }) => path);
  const disks = disksOf(launch.temporary ? [...writable, launch.temporary] : writable);
  startWatcher();
  const started = performance.now();
  const local = launch.isRemote ? { ...limits, memoryMB: Infinity, processes: Infinity, fileMB: Infinity } : limits;
  const child = spawnLaunch(launch, local, profile.pipes ?? 0, guarded.orphaned);
  const { pid } = child;
  const cells = watchTree(pid, local, { ownProcesses: launch.ownProcesses, disks });

  const kill = () => {
    if (pid && !cells[CELL.ended]) killTree(pid, measureTree(pid, 4096).pids);
  };
  let room = limits.outputKB * 1024;
  const [stdout, stderr] = [child.stdout!, child.stderr!].map((from) => {
    const to = new PassThrough().on("drain", () => from.resume());
    from.on("data", (chunk: Buffer) => {
      if (room > 0 && !to.write(chunk.subarray(0, Math.ceil(room))) && !cells[CELL.ended]) from.pause();
      if (room >= 0 && (room -= chunk.length) < 0) kill();
    });
    from.on("close", () => to.end());
    return to;
  });

  signal?.addEventListener("abort", kill);
  const done = ended(child, cells).then(async ({ exitCode, at, signalled }): Promise<Ending> => {
    if (launch.cleanup) await cleanUp(launch);
    const setAside = guarded.finish();
    signal?.throwIfAborted();
    // An engine reports its kill for lack of memory as the client's own exit status.
    const outOfMemory = launch.isRemote && !signalled && exitCode === 128 + constants.signals.SIGKILL;
    const own = room < 0 ? "outputKB" : outOfMemory ? "memoryMB" : undefined;
    const passed = VERDICTS[Atomics.load(cells, CELL.verdict)] ?? own;
    return {
      ...describeEnding(exitCode, passed, limits),
      seconds: (at - started) / 1000,
      ...(setAside.length > 0 && { setAside }),
    };
  });
  if (!pid) guarded.finish();
  // A caller that only reads the streams must not be ended by an unhandled rejection.
  void done.catch(() => {}).then(() => signal?.removeEventListener("abort", kill));
  return {
    stdin: child.stdin!,
    stdout,
    stderr,
    pipes: child.stdio.slice(3, 3 + (profile.pipes ?? 0)) as Duplex[],
    done,
    kill,
    waiting: (is) => void Atomics.store(cells, CELL.waiting, Number(is)),
    activeSeconds: () => (cells[CELL.cpu] + cells[CELL.asleep]) / 1000,
  };
}

/** Runs `argv` to its end in the sandbox. A failure is a status; output is kept up to its limit. */
export async function runCommand(
  argv: readonly string[],
  profile: Profile,
  { input, signal }: { readonly input?: string | Uint8Array; readonly signal?: AbortSignal } = {},
): Promise<CommandResult> {
  const { seconds = 60, outputKB = 1024 } = profile.limits ?? {};
  const command = startCommand(argv, { ...profile, limits: { ...profile.limits, seconds, outputKB } }, signal);
  command.stdin.end(input);
  const [ending, stdout, stderr] = await Promise.all([command.done, readAll(command.stdout), readAll(command.stderr)]);
  return { ...ending, stdout: stdout.toString(), stderr: stderr.toString() };
}

export async function readAll(stream: Readable): Promise<Buffer> {
  return Buffer.concat(await stream.toArray());
}

function startWatcher(): Worker {
  if (!watcher) (watcher = new Worker(`${link("watcher")}.serve()`, { eval: true, execArgv: [] })).unref();
  return watcher;
}

/** Holds a process and its descendants to their limits, until the cell `ended` is set. Returns the watcher's cells. */
export function watchTree(
  pid: number | undefined,
  limits: CommandLimits,
  rest: Pick<Watched, "ownProcesses" | "disks">,
): Int32Array {
  const cells = new Int32Array(new SharedArrayBuffer(4 * Object.keys(CELL).length));
  if (!pid) return cells;
  startWatcher().postMessage({ pid, limits, ...rest, cells } satisfies Watched);
  reportIdleTime(cells);
  return cells;
}

/** Without these reports no sleep counts towards `activeSeconds`, which a caller may read though it has set no limit. */
function reportIdleTime(cells: Int32Array): void {
  const start = performance.eventLoopUtilization();
  const timer = setInterval(() => {
    if (cells[CELL.ended]) clearInterval(timer);
    else cells[CELL.idle] = performance.eventLoopUtilization(start).idle;
  }, POLL_MS).unref();
}

export function spawnLaunch(
  launch: Launch,
  limits: CommandLimits,
  pipes: number,
  orphaned?: readonly string[],
): ChildProcess {
  const child = spawnGuarded(launch.argv, {
    env: launch.env,
    cwd: launch.cwd,
    pipes: [...Array(3 + pipes).keys(), ...(launch.options ? [OPTIONS_FD] : [])],
    ulimit: `-f ${fileBlocks(limits)}`,
    cleanUps: [launch.cleanup, orphaned],
  });
  (child.stdio.at(OPTIONS_FD) as Duplex | null)?.end(launch.options).resume();
  return child;
}

interface Exit {
  readonly exitCode: number;
  readonly signalled: boolean;
  readonly at: number;
}

function ended(child: ChildProcess, cells: Int32Array): Promise<Exit> {
  return new Promise((resolve, reject) => {
    child.on("error", (cause) => reject(new Error(`The command could not be started: ${cause.message}.`, { cause })));
    child.on("exit", (code, signal) => {
      const at = performance.now();
      Atomics.store(cells, CELL.ended, 1);
      killTree(child.pid!);
      // Without a sandbox, a process that has left the group can keep the pipes open for ever.
      const timer = setTimeout(() => setImmediate(() => child.stdio.forEach((stream) => stream?.destroy())), 2000);
      child.on("close", () => {
        clearTimeout(timer);
        resolve({ exitCode: code ?? 128 + constants.signals[signal!], signalled: code === null, at });
      });
    });
  });
}

function cleanUp({ cleanup = [], env }: Launch): Promise<unknown> {
  const child = spawn(cleanup[0], cleanup.slice(1), { env, stdio: "ignore" });
  return new Promise((resolve) => child.on("error", resolve).on("exit", resolve));
}
