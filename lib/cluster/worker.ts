import { randomUUID } from "node:crypto";
import { availableParallelism, hostname } from "node:os";
import type { Redis } from "ioredis";
import { type Executor, localExecutor } from "../evolution/evaluation/executor.js";
import type { TaskRecord } from "../evolution/history/events.js";
import type { Task } from "../evolution/task/task.js";
import type { Isolation } from "../sandbox/program.js";
import { type Address, parseAddress } from "./address.js";
import { connectPair, explain, Routine, within } from "./connection.js";
import { difference, type Identity, identityOf } from "./identity.js";
import { channelOf, NEWS, oneLine, runBoard, type RunNotice, tidy, workerBoard } from "./protocol.js";
import { Service, type Machine } from "./service.js";

export interface WorkerOptions {
  readonly redis: string;
  /** The tasks that the operator named. */
  readonly tasks: readonly Task[];
  /** Makes a built-in task from a run's name and options, or throws why not. It must treat them as anyone's data. */
  readonly restore: (record: TaskRecord) => Task;
  /** Evaluations at once. Default: one per core. */
  readonly slots?: number;
  /** Default: the host's name and the process id. */
  readonly name?: string;
  readonly isolation?: Isolation;
  readonly log: (line: string) => void;
}

/** How often a worker looks at the runs and reports on itself, in milliseconds. */
const ROUND_MS = 500;
/** It also tidies up this often unasked: a run may die unseen, and a service that is leaving may write once more. */
const TIDY_MS = 15_000;

/** Joins a Redis server, and serves every run whose task it has until it is closed. */
export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const address = parseAddress(options.redis);
  const known = options.tasks.map((task) => ({ task, identity: identityOf(task) }));
  const slots = options.slots ?? availableParallelism();
  const executor = localExecutor({ workers: slots, isolation: options.isolation });
  const [redis, subscriber] = await connectPair(address, { maxRetriesPerRequest: null });
  const worker = new Worker(options, address, known, slots, executor, redis, subscriber);
  await worker.join().catch(async (error) => {
    await worker.close();
    throw new Error(`Cannot use Redis at ${address.label}: ${explain(error, address)}.`);
  });
  return worker;
}

export class Worker implements Machine {
  readonly id = randomUUID();
  readonly #name: string;
  /** By run: its service, or why it is refused. */
  readonly #runs = new Map<string, Service | string>();
  #rounds: Routine | undefined;
  #done = 0;
  #tidyAt = 0;
  #away = false;
  #closed = false;

  constructor(
    private readonly options: WorkerOptions,
    private readonly address: Address,
    private readonly known: readonly { readonly task: Task; readonly identity: Identity }[],
    readonly slots: number,
    readonly executor: Executor,
    readonly redis: Redis,
    readonly subscriber: Redis,
  ) {
    this.#name = options.name ?? `${hostname()}-${process.pid}`;
    // Each service listens to the connection. BullMQ adds to this limit, so 0 would not lift it.
    redis.setMaxListeners(10_000);
    for (const client of [redis, subscriber]) client.on("close", () => this.#lose("the connection is closed"));
    subscriber.on("message", (channel: string, job: string) => {
      if (channel === NEWS) this.#rounds?.soon();
      for (const service of this.#services()) if (channel === channelOf(service.id)) service.cancel(job);
    });
  }

  count(): void {
    this.#done++;
  }

  log(line: string): void {
    this.options.log(oneLine(line));
  }

  async join(): Promise<void> {
    await this.subscriber.subscribe(channelOf(this.id), NEWS);
    await this.#round();
    const { isolation } = this.executor;
    this.log(`${this.#name} has joined ${this.address.label} (slots: ${this.slots}, isolation: ${isolation})`);
    this.#rounds = new Routine(
      ROUND_MS,
      () => this.#round(),
      (error) => this.#lose(explain(error, this.address)),
    );
  }

  /** Leaves at once. The runs give its unfinished jobs to other workers. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#rounds?.stop();
    const leaving = [...this.#services().map((service) => service.leave()), workerBoard.remove(this.redis, this.id)];
    await within(2000, Promise.all(leaving)).catch(() => {});
    [this.redis, this.subscriber].forEach((client) => client.disconnect());
    await this.executor.close();
  }

  #services(): Service[] {
    return [...this.#runs.values()].filter((service) => service instanceof Service);
  }

  /** Starts afresh: the runs will send again whatever it was working on. */
  #lose(cause: string): void {
    if (this.#closed) return;
    if (!this.#away) this.log(`waiting for Redis at ${this.address.label} (${cause})`);
    this.#away = true;
    this.#tidyAt = 0;
    for (const service of this.#services()) void service.leave();
    this.#runs.clear();
  }

  async #round(): Promise<void> {
    const runs = await runBoard.read(this.redis);
    if (this.subscriber.status !== "ready") return;
    for (const [id, service] of this.#runs) {
      if (service instanceof Service && service.refusal) this.#refuse(id, service.task.name, service.refusal);
      if (runs.has(id)) continue;
      this.#runs.delete(id);
      this.#tidyAt = 0;
      if (typeof service === "string") continue;
      this.log(`a run of ${service.task.name} has left`);
      await within(2000, service.leave()).catch(() => {});
    }
    for (const [id, run] of runs) if (!this.#runs.has(id) && !this.#closed) await this.#meet(id, run);
    if (performance.now() >= this.#tidyAt) {
      await tidy(this.redis);
      this.#tidyAt = performance.now() + TIDY_MS;
    }
    const busy = this.#services().reduce((sum, service) => sum + service.busy, 0);
    await workerBoard.post(this.redis, this.id, {
      ...{ name: this.#name, isolation: this.executor.isolation, slots: this.slots },
      ...{ busy: Math.min(busy, this.slots), done: this.#done },
      runs: Object.fromEntries(
        [...this.#runs].map(([id, service]) => [id, service instanceof Service ? null : service]),
      ),
    });
    if (this.#away) this.log(`Redis at ${this.address.label} is back`);
    this.#away = false;
  }

  async #meet(id: string, run: RunNotice): Promise<void> {
    let service: Service;
    try {
      const task = this.#taskFor(run.task);
      const isolation = this.executor.isolationOf?.(task) ?? this.executor.isolation;
      // A run can only narrow the choice of workers. It never sets a worker's level.
      if (run.isolation && run.isolation !== isolation) {
        throw new Error(`the worker's isolation is ${isolation}, and the run asks for ${run.isolation}`);
      }
      service = new Service(this, id, task, isolation);
    } catch (error) {
      return this.#refuse(id, run.task.record.name, (error as Error).message.replace(/\.$/, ""));
    }
    this.#runs.set(id, service);
    await service.take();
    this.log(`serving a run of ${service.task.name}`);
  }

  #refuse(id: string, name: string, reason: string): void {
    this.#runs.set(id, reason);
    this.log(`refusing a run of ${name}: ${reason}`);
  }

  /** Its own task with the run's identity. Throws why it has none. */
  #taskFor(wanted: Identity): Task {
    const namesakes = this.known.filter(({ task }) => task.name === wanted.record.name);
    const match = namesakes.find(({ identity }) => !difference(wanted, identity));
    if (match) return match.task;
    const nearest = namesakes[0] && difference(wanted, namesakes[0].identity);
    const unnamed = "the worker was not started with this task's module or folder";
    if (wanted.modules.length > 0) throw new Error(nearest ?? unnamed);
    let task: Task;
    try {
      task = this.options.restore(wanted.record as TaskRecord);
    } catch (error) {
      throw new Error(nearest ?? `${unnamed} (${(error as Error).message})`, { cause: error });
    }
    const mismatch = difference(wanted, identityOf(task));
    if (mismatch) throw new Error(mismatch);
    return task;
  }
}
