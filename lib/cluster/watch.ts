import { inspect } from "node:util";
import type { Redis } from "ioredis";
import { type Address, parseAddress } from "./address.js";
import { connect, explain, IMPATIENT, PATIENCE_MS, Routine, within } from "./connection.js";
import { QUEUE_PREFIX, runBoard, workerBoard } from "./protocol.js";

/** One worker, as it last reported, at most half a second ago. */
export interface WorkerStatus {
  readonly name: string;
  readonly isolation: string;
  /** How many programs it can evaluate at once, how many it is evaluating, and how many it has evaluated. */
  readonly slots: number;
  readonly busy: number;
  readonly done: number;
  /** The tasks of the runs that it serves. */
  readonly serves: string | null;
  /** The tasks that it refuses, each with its reason. */
  readonly refuses: string | null;
}

/** The queues of all runs at one moment. */
export interface ClusterSample {
  /** Since the watch began. */
  readonly seconds: number;
  /** Evaluations that wait for a worker, and those that a worker has taken. */
  readonly waiting: number;
  readonly active: number;
  /** The workers that are connected, and their slots together. */
  readonly workers: number;
  readonly slots: number;
}

const SAMPLE_MS = 100;
/** Past this many samples every other one is dropped, and they are taken half as often. */
const MAX_SAMPLES = 2000;

/** Follows the workers and queues of a Redis server until it is closed. Draw it with `plot.cluster`. */
export async function watchCluster(redis: string): Promise<ClusterWatch> {
  const address = parseAddress(redis);
  return new ClusterWatch(address, await connect(address, IMPATIENT, { background: true }));
}

export class ClusterWatch {
  readonly #address: Address;
  readonly #redis: Redis;
  readonly #routine: Routine;
  readonly #began = performance.now();
  #samples: ClusterSample[] = [];
  #stride = 1;
  #ticks = 0;

  /** @internal */
  constructor(address: Address, redis: Redis) {
    [this.#address, this.#redis] = [address, redis];
    // While Redis is away, so are the queues and the workers.
    const away = (): void => this.#add({ waiting: 0, active: 0, workers: 0, slots: 0 });
    const tick = async (): Promise<void> => (this.#ticks++ % this.#stride === 0 ? this.#sample() : undefined);
    this.#routine = new Routine(SAMPLE_MS, tick, away);
    this.#routine.timer.unref();
    this.#routine.soon();
  }

  /** Ten a second at first, and thinned as the watch grows long. */
  get samples(): ClusterSample[] {
    return [...this.#samples];
  }

  /** The workers that are connected now, by name. */
  async workers(): Promise<WorkerStatus[]> {
    const reading = Promise.all([workerBoard.read(this.#redis), runBoard.read(this.#redis)]);
    const [workers, runs] = await within(PATIENCE_MS, reading).catch((error) => {
      const cause = this.#redis.status === "ready" ? explain(error, this.#address) : "the connection is closed";
      throw new Error(`Cannot ask Redis at ${this.#address.label}: ${cause}.`);
    });
    const list = [...workers.values()].map(({ runs: answers, ...worker }) => {
      const tasks = [...runs].map(([id, { task }]) => ({ name: task.record.name, answer: answers[id] }));
      const serves = tasks.filter(({ answer }) => answer === null).map(({ name }) => name);
      const refuses = tasks.filter(({ answer }) => answer).map(({ name, answer }) => `${name}: ${answer}`);
      return { ...worker, serves: serves.join(", ") || null, refuses: refuses.join("; ") || null };
    });
    return list.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  }

  /** Stops sampling. The samples stay. */
  close(): void {
    this.#routine.stop();
    this.#redis.disconnect();
  }

  /** @internal */
  [inspect.custom](): string {
    const { workers = 0, waiting = 0, active = 0 } = this.#samples.at(-1) ?? {};
    return `Watch of ${this.#address.label}: ${workers} workers, ${active} evaluations active, ${waiting} waiting`;
  }

  async #sample(): Promise<void> {
    const redis = this.#redis;
    const [workers, runs] = await Promise.all([workerBoard.read(redis), runBoard.read(redis)]);
    const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
    const length = (list: string): Promise<number> =>
      Promise.all([...runs.keys()].map((id) => redis.llen(`${QUEUE_PREFIX}:${id}:${list}`))).then(sum);
    const [waiting, active] = await Promise.all([length("wait"), length("active")]);
    this.#add({ waiting, active, workers: workers.size, slots: sum([...workers.values()].map(({ slots }) => slots)) });
  }

  #add(counts: Omit<ClusterSample, "seconds">): void {
    if (this.#samples.push({ seconds: (performance.now() - this.#began) / 1000, ...counts }) < MAX_SAMPLES) return;
    this.#samples = this.#samples.filter((_, i) => i % 2 === 0);
    this.#stride *= 2;
  }
}
