import type { ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { removeTemporary, temporaryFolder } from "../../base/temporary.js";
import { attempt } from "../../base/values.js";
import { inBubblewrap, mostTasks } from "../backends/bubblewrap.js";
import { sourcePath } from "../bundle.js";
import { type RunningCommand, spawnLaunch, watchTree } from "../process/command.js";
import { describeEnding } from "../process/ending.js";
import { killTree } from "../process/guard.js";
import { measureTree } from "../process/tree.js";
import { CELL, VERDICTS } from "../process/watcher.js";
import { checkProfile, type CommandLimits, outermostFirst, type Profile } from "../profile.js";
import type { Source } from "../program.js";

/** A Python process as an `Interpreter` uses it. Its channel is `stdin` and `stdout`, and what it prints is `stderr`. */
export type PythonProcess = Pick<RunningCommand, "stdin" | "stdout" | "stderr" | "done" | "kill" | "waiting"> & {
  /** Where its program lies. */
  readonly folder: string;
};

export interface Recipe {
  readonly executable: string;
  /** The text of runner.py. */
  readonly runner: string;
  /** What to import before any fork. */
  readonly modules: readonly string[];
  profileIn(folder: string): Profile;
}

/** They hold only within the sandbox's own user namespace, and no fork keeps them. */
const RIGHTS = [
  "--unshare-user",
  ...["SYS_ADMIN", "NET_ADMIN", "SETFCAP"].flatMap((name) => ["--cap-add", `CAP_${name}`]),
];
const START = "scope = {}\nexec(sys.argv[1], scope)\nscope['keep_warm'](json.loads(sys.argv[2]), serve)";
const KILLED = 137;
const IDLE_MS = 30_000;

/** A warm Python in bubblewrap, which forks a new sandbox for each program. See forker.py. */
export class Forker {
  readonly folder = temporaryFolder("python");
  /** Settles when its process has ended. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #server: Server;
  readonly #limits: CommandLimits;
  /** It connects three times for each fork, in the order in which they were asked for. */
  readonly #expected: ((socket?: Socket) => void)[] = [];
  #users = 0;
  #idle?: NodeJS.Timeout;
  #pid?: number;
  isOpen = true;

  constructor({ executable, runner, modules, profileIn }: Recipe) {
    const profile = profileIn(this.folder);
    const limits = (this.#limits = checkProfile(profile));
    const shown = outermostFirst(profile.mounts).flatMap(({ path }) => (path === this.folder ? [] : path));
    const settings = JSON.stringify({
      modules,
      shown,
      size: limits.fileMB * 2 ** 20,
      tasks: mostTasks(limits) ?? null,
    });
    const argv = [
      executable,
      "-c",
      `${runner}\n${START}`,
      readFileSync(sourcePath("native/forker.py"), "utf8"),
      settings,
    ];
    const launch = inBubblewrap(argv, profile, { ...limits, processes: Infinity });
    this.#server = createServer((socket) => this.#expected.shift()?.(socket.on("error", () => {}))).unref();
    this.#server.on("error", () => this.close()).listen(join(this.folder, "socket"));
    const options = launch.options + RIGHTS.map((word) => `${word}\0`).join("");
    const child = (this.#child = spawnLaunch({ ...launch, options }, limits, 0));
    for (const stream of child.stdio) (stream as Socket | null)?.unref().resume();
    this.ended = new Promise<void>((resolve) => child.on("error", resolve).on("exit", () => resolve())).then(() => {
      void this.close();
      for (const stream of child.stdio) stream?.destroy();
      this.#server.close();
      this.#expected.splice(0).forEach((give) => give());
      removeTemporary(this.folder);
    });
  }

  get isIdle(): boolean {
    return this.#users === 0;
  }

  /** Undefined if the sandbox could not be made, in which case nothing of the program has run. */
  async fork(role: string, source: Source, signal: AbortSignal): Promise<PythonProcess | undefined> {
    this.#use(+1);
    const arriving = [0, 1, 2].map(() => new Promise<Socket | undefined>((give) => this.#expected.push(give)));
    this.#child.stdin!.write(".");
    const sockets = await Promise.all(arriving);
    const forked = sockets.includes(undefined)
      ? undefined
      : await this.#adopt(sockets as Socket[], role, source, signal);
    const leave = (): void => {
      sockets.forEach((socket) => socket?.destroy());
      this.#use(-1);
    };
    if (forked) forked.done.then(leave, leave);
    else leave();
    return forked;
  }

  close(): Promise<void> {
    clearTimeout(this.#idle);
    if (this.isOpen && this.#child.pid) killTree(this.#child.pid);
    this.isOpen = false;
    this.#child.ref();
    return this.ended;
  }

  async #adopt([control, channel, printed]: Socket[], role: string, source: Source, signal: AbortSignal) {
    const started = performance.now();
    const reader = createInterface({ input: control }).on("error", () => {});
    const lines = reader[Symbol.asyncIterator]();
    const line = (): Promise<string | undefined> =>
      lines.next().then(
        ({ value }) => value,
        () => undefined,
      );
    const [stdout, stderr] = [channel, printed].map((from) => from.pipe(new PassThrough(), { end: false }));
    const drained = [channel, printed].map((socket) => new Promise((resolve) => socket.on("close", resolve)));
    // Its process is looked up while it waits for the program, so that it cannot have ended and lent its id to another.
    const pid = this.#find(await line());
    if (pid === undefined) return undefined;
    control.write(`${JSON.stringify({ role, ...source })}\n`);
    if ((await line()) !== "ready") return undefined;

    const cells = watchTree(pid, this.#limits, { ownProcesses: 2, disks: { since: 0, disks: [] } });
    const kill = (): void => void (cells[CELL.ended] || killTree(pid, measureTree(pid, 4096).pids));
    if (signal.aborted) kill();
    signal.addEventListener("abort", kill);
    const done = line().then(async (status) => {
      Atomics.store(cells, CELL.ended, 1);
      signal.removeEventListener("abort", kill);
      // What nobody reads any more must not keep a socket from closing.
      if (stdout.destroyed) channel.destroy();
      await Promise.all(drained);
      signal.throwIfAborted();
      const ending = describeEnding(Number(status ?? KILLED), VERDICTS[cells[CELL.verdict]], this.#limits);
      return { ...ending, seconds: (performance.now() - started) / 1000 };
    });
    const waiting = (is: boolean): void => void Atomics.store(cells, CELL.waiting, Number(is));
    return { stdin: channel, stdout, stderr, done, kill, waiting, folder: this.folder };
  }

  /** This machine's id of the fork that has this id in the sandbox. */
  #find(inner: string | undefined): number | undefined {
    const read = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, "latin1");
    const childrenOf = (pid: number): number[] => (read(pid, `task/${pid}/children`).match(/\d+/g) ?? []).map(Number);
    const isIt = (pid: number): boolean =>
      /^NSpid:.*\s(\d+)$/m.exec(attempt(() => read(pid, "status")) ?? "")?.[1] === inner;
    // Bubblewrap, its process 1, and then Python.
    this.#pid ??= attempt(() => childrenOf(childrenOf(this.#child.pid!)[0])[0]);
    // The kernel may skip a child in that list while another one ends.
    for (let look = 0; look < 3 && inner; look++) {
      const pid = attempt(() => childrenOf(this.#pid!))?.findLast(isIt);
      if (pid) return pid;
    }
    return undefined;
  }

  /** While it is idle it does not keep this process alive, and before long it ends. */
  #use(change: number): void {
    clearTimeout(this.#idle);
    if ((this.#users += change) > 0 || !this.isOpen) return this.#child.ref();
    this.#child.unref();
    this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref();
  }
}
