// A whole cluster on this machine, for trying things out before the machines are there.
import { type ChildProcess, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { inspect } from "node:util";
import getPort from "get-port";
import { packagePath } from "../base/package.js";
import { GUARD_FD, killTree, spawnGuarded } from "../sandbox/process/guard.js";

/** A process of a local cluster. It ends when the process that started it ends, however that happens. */
export interface LocalProcess {
  /** The last of what it has printed. */
  readonly log: string;
  /** Ends it without warning, as a crash would. */
  kill(): Promise<void>;
}

export interface LocalWorkerOptions {
  /** Task modules or folders. Built-in tasks need not be named. */
  readonly tasks?: readonly string[];
  /** Evaluations at once. Default 1. */
  readonly slots?: number;
  /** Default: `worker-1`, `worker-2` and so on. */
  readonly name?: string;
}

const MAIN = packagePath("dist/cli/main.js");
const MAX_LOG = 20_000;

/** Starts a private Redis on a free loopback port, with a random password and no persistence. */
export async function localCluster(): Promise<LocalCluster> {
  if (spawnSync("redis-server", ["--version"]).error) {
    throw new Error(
      "redis-server is not installed, or not on the PATH. Install it with `apt install redis-server`, " +
        "`brew install redis` or `conda install -c conda-forge redis-server`. A run without the option redis needs no server.",
    );
  }
  const cluster = new LocalCluster(await getPort({ host: "127.0.0.1" }), randomBytes(16).toString("hex"));
  await cluster.restartRedis();
  return cluster;
}

export class LocalCluster {
  readonly #port: number;
  readonly #password: string;
  readonly #workers: Promise<LocalProcess>[] = [];
  #server: LocalProcess | undefined;

  /** @internal */
  constructor(port: number, password: string) {
    [this.#port, this.#password] = [port, password];
  }

  /** For the option `redis`. It holds the password. */
  get url(): string {
    return `redis://:${this.#password}@127.0.0.1:${this.#port}`;
  }

  /** Starts `evosage worker` as a process of its own, and waits until it has joined. */
  addWorker({ tasks = [], slots = 1, name }: LocalWorkerOptions = {}): Promise<LocalProcess> {
    const flags = [`--redis=redis://127.0.0.1:${this.#port}`, `--slots=${slots}`];
    const args = [MAIN, "worker", ...flags, `--name=${name ?? `worker-${this.#workers.length + 1}`}`, "--", ...tasks];
    const env = { EVOSAGE_REDIS_PASSWORD: this.#password };
    this.#workers.push(startProcess("The worker", [process.execPath, ...args], / has joined /, { env }));
    return this.#workers.at(-1)!;
  }

  /** Kills Redis and starts it again at the same address, empty. */
  async restartRedis(): Promise<void> {
    await this.#server?.kill();
    this.#server = await startRedis([`port ${this.#port}`, `requirepass ${this.#password}`]);
  }

  /** Ends the workers and Redis. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#workers.map(async (worker) => (await worker).kill()));
    await this.#server?.kill();
  }

  /** @internal */
  [inspect.custom](): string {
    return `Local cluster at 127.0.0.1:${this.#port}`;
  }
}

/** @internal The configuration goes through standard input, where other users cannot see its password. */
export function startRedis(configuration: readonly string[]): Promise<LocalProcess> {
  const unsaved = ['save ""', "appendonly no", `dbfilename evosage-${randomBytes(8).toString("hex")}.rdb`];
  const input = ["bind 127.0.0.1", `dir ${JSON.stringify(tmpdir())}`, ...unsaved, ...configuration, ""].join("\n");
  return startProcess("Redis", ["redis-server", "-"], /Ready to accept connections/i, { input });
}

/** Starts a command, and waits until it prints that it is ready. */
async function startProcess(
  what: string,
  command: readonly string[],
  ready: RegExp,
  { env = {}, input = "" },
): Promise<LocalProcess> {
  // In a group of its own, it is spared when a cell is interrupted.
  const child = spawnGuarded(command, { env: { ...process.env, ...env } });
  // Closing the guard's pipe makes it end the rest of the group.
  const ended = once(child, "exit").finally(() => child.stdio.at(GUARD_FD)?.destroy());
  child.stdin!.end(input);
  let log = "";
  await new Promise<void>((resolve, reject) => {
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        log = (log + text).slice(-MAX_LOG);
        if (ready.test(log)) resolve();
      });
    }
    ended.catch(reject);
    child.on("close", () => reject(new Error(`${what} did not start: ${log.trim().slice(-1000)}`)));
  });
  release(child);
  return {
    get log() {
      return log;
    },
    async kill() {
      if (child.exitCode !== null || child.signalCode !== null) return;
      child.ref();
      killTree(child.pid!);
      await ended;
    },
  };
}

/** Lets this process end while the child lives. */
function release(child: ChildProcess): void {
  child.unref();
  for (const stream of child.stdio) (stream as Socket | null)?.unref();
}
