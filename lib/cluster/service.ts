import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Worker as Consumer } from "bullmq";
import type { Redis } from "ioredis";
import type { Executor } from "../evolution/evaluation/executor.js";
import type { Result } from "../evolution/history/results.js";
import { judge, meanOf, scoresOf, varies } from "../evolution/program/noise.js";
import { measure } from "../evolution/evaluation/scorer.js";
import { digest, hashFiles } from "../evolution/program/source.js";
import type { Task } from "../evolution/task/task.js";
import type { Isolation } from "../sandbox/program.js";
import { within } from "./connection.js";
import { channelOf, jobSchema, QUEUE_PREFIX, type Reply, type Witness } from "./protocol.js";

/** What the services of one worker share. */
export interface Machine {
  readonly id: string;
  readonly slots: number;
  readonly executor: Executor;
  readonly redis: Redis;
  readonly subscriber: Redis;
  /** Called for each verdict sent. */
  count(): void;
  log(line: string): void;
}

/** A job of a worker that is connected but frozen, or on a machine that has lost power, moves on after this long. */
const LOCK_MS = 30_000;
/** After trouble of its own a worker holds back, so that others get the job. */
const REST_MS = 500;
/** A witness may time out this many times before the worker is found unfit. */
const TIMEOUT_TRIES = 3;

/** One worker's service of one run. The run takes back the jobs of a service that is gone. */
export class Service {
  readonly id = randomUUID();
  /** Why it has stopped serving, if it proved to score differently. */
  refusal: string | null = null;
  readonly #jobs = new Map<string, AbortController>();
  readonly #life = new AbortController();
  #consumer: Consumer | undefined;
  /** What it found wrong with each witness, if anything. */
  readonly #examined = new Map<string, Promise<string | null>>();
  /** The first program that it scored, which is often the run's witness. */
  #first: { readonly hash: string; readonly result: Result } | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly run: string,
    readonly task: Task,
    private readonly isolation: Isolation,
  ) {
    setMaxListeners(0, this.#life.signal);
  }

  get busy(): number {
    return this.#jobs.size;
  }

  async take(): Promise<void> {
    const { Worker } = await import("bullmq");
    await this.machine.subscriber.subscribe(channelOf(this.id));
    if (this.#life.signal.aborted) return this.leave();
    this.#consumer = new Worker(this.run, ({ id, data }) => this.#process(id!, data), {
      connection: this.machine.redis,
      prefix: QUEUE_PREFIX,
      name: this.id,
      concurrency: this.machine.slots,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 6,
      maxStalledCount: 1e9,
      runRetryDelay: 500,
      // Lost connections and locks are the run's to mend, and the worker reports an absent server itself.
    }).on("error", () => {});
  }

  cancel(job: string): void {
    this.#jobs.get(job)?.abort();
  }

  async leave(): Promise<void> {
    this.#life.abort();
    const closing = this.#consumer?.close(true);
    for (const job of this.#jobs.values()) job.abort();
    // Said before the service is seen to be gone, or the run would suspect its jobs of having ended the worker.
    const farewell = within(1000, this.#send({ leaving: this.id }));
    await Promise.allSettled([
      closing,
      farewell.finally(() => this.machine.subscriber.unsubscribe(channelOf(this.id))),
    ]);
  }

  #send(reply: Reply): Promise<unknown> {
    return this.machine.redis.publish(channelOf(this.run), JSON.stringify(reply));
  }

  async #process(id: string, data: unknown): Promise<void> {
    const from = { job: id, worker: this.machine.id };
    const controller = new AbortController();
    if (this.#life.signal.aborted) return;
    this.#jobs.set(id, controller);
    try {
      const job = jobSchema.safeParse(data).data;
      if (!job) throw new Error("the job is malformed");
      for (const witness of job.witnesses) {
        const fault = await this.#examine(witness);
        this.refusal ??= fault;
        if (this.refusal) break;
      }
      if (this.refusal) return void this.leave();
      const result = await measure(this.machine.executor, this.task, job.files, job.purpose, controller.signal);
      const { seconds, ...outcome } = result;
      if (job.purpose === "train") this.#first ??= { hash: hashFiles(job.files), result };
      await this.#send({ ...from, outcome, isolation: this.isolation, witnessed: job.witnesses.length > 0 });
      this.machine.count();
    } catch (error) {
      if (controller.signal.aborted) return;
      const trouble = error instanceof Error ? error.message : String(error);
      this.machine.log(`could not evaluate a program of ${this.task.name}: ${trouble}`);
      await setTimeout(REST_MS);
      await this.#send({ ...from, trouble });
    } finally {
      if (this.#jobs.get(id) === controller) this.#jobs.delete(id);
    }
  }

  /** Finds what the task's identity cannot: other data, another imported file, a missing package. */
  #examine(witness: Witness): Promise<string | null> {
    const key = digest(witness);
    if (!this.#examined.has(key)) this.#examined.set(key, this.#faultWith(witness));
    return this.#examined.get(key)!;
  }

  async #faultWith({ files, known }: Witness): Promise<string | null> {
    const first = this.#first?.hash === hashFiles(files) ? this.#first.result : undefined;
    const evaluate = async (i: number): Promise<Result> =>
      (i === 0 && first) || measure(this.machine.executor, this.task, files, "train", this.#life.signal);
    const lead = `a program that scores ${meanOf(scoresOf(known))} in the run`;
    try {
      let { agreement, fresh } = await judge(known, evaluate);
      // A time-out may be chance, but a worker that always has one would fail programs that work elsewhere.
      for (let tries = 1; tries < TIMEOUT_TRIES && agreement === "unsure" && fresh[0].score === null; tries++) {
        ({ agreement, fresh } = await judge(known, () => evaluate(1)));
      }
      const scores = scoresOf(fresh);
      if (scores.length === 0) return `${lead} fails on the worker (${fresh[0].status}: ${fresh[0].reason})`;
      // One score of a noisy task may be any way out. The run sends measurements once it has them.
      const mayBeLuck = known.length === 1 && (this.task.noisy || varies(fresh));
      return agreement !== "changed" || mayBeLuck ? null : `${lead} scores ${meanOf(scores)} on the worker`;
    } catch (error) {
      return this.#life.signal.aborted ? null : `${lead} cannot be evaluated on the worker (${String(error)})`;
    }
  }
}
