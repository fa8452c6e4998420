import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Worker as Consumer } from "bullmq";
import type { Redis } from "ioredis";
import type { Outcome } from "../evolution/candidate.js";
import type { Executor } from "../evolution/executor.js";
import { sameScore } from "../evolution/identity.js";
import { hashFiles } from "../evolution/source.js";
import type { Task } from "../evolution/task.js";
import type { Isolation } from "../sandbox/program.js";
import { within } from "./connection.js";
import { channelOf, type Job, jobSchema, QUEUE_PREFIX, type Reply } from "./protocol.js";

/** What the seats of one worker share. */
export interface Station {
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
/** A noisy or slow witness may fail this many times before the worker is found unfit. */
const WITNESS_TRIES = 3;

/** One worker's service of one run. The run takes back the jobs of a seat that is gone. */
export class Seat {
  readonly id = randomUUID();
  /** Why it has stopped serving, if it proved to score differently. */
  refusal: string | null = null;
  readonly #jobs = new Map<string, AbortController>();
  readonly #life = new AbortController();
  #consumer: Consumer | undefined;
  #witnessed: Promise<string | null> | undefined;
  /** The first program that it scored, which is often the run's witness. */
  #first: { readonly hash: string; readonly outcome: Outcome } | undefined;

  constructor(
    private readonly station: Station,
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
    await this.station.subscriber.subscribe(channelOf(this.id));
    if (this.#life.signal.aborted) return this.leave();
    this.#consumer = new Worker(this.run, ({ id, data }) => this.#process(id!, data), {
      connection: this.station.redis,
      prefix: QUEUE_PREFIX,
      name: this.id,
      concurrency: this.station.slots,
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
    // Said before the seat is seen to be gone, or the run would suspect its jobs of having ended the worker.
    const farewell = within(1000, this.#send({ leaving: this.id }));
    await Promise.allSettled([
      closing,
      farewell.finally(() => this.station.subscriber.unsubscribe(channelOf(this.id))),
    ]);
  }

  #send(reply: Reply): Promise<unknown> {
    return this.station.redis.publish(channelOf(this.run), JSON.stringify(reply));
  }

  async #process(id: string, data: unknown): Promise<void> {
    const from = { job: id, worker: this.station.id };
    const controller = new AbortController();
    if (this.#life.signal.aborted) return;
    this.#jobs.set(id, controller);
    try {
      const job = jobSchema.safeParse(data).data;
      if (!job) throw new Error("the job is malformed");
      if (job.witness) this.refusal = await (this.#witnessed ??= this.#examine(job.witness));
      if (this.refusal) return void this.leave();
      const outcome = await this.station.executor.evaluate(this.task, job.files, job.purpose, controller.signal);
      if (job.purpose === "train") this.#first ??= { hash: hashFiles(job.files), outcome };
      await this.#send({ ...from, outcome: { ...outcome }, isolation: this.isolation, witnessed: !!job.witness });
      this.station.count();
    } catch (error) {
      if (controller.signal.aborted) return;
      const trouble = error instanceof Error ? error.message : String(error);
      this.station.log(`could not evaluate a program of ${this.task.name}: ${trouble}`);
      await setTimeout(REST_MS);
      await this.#send({ ...from, trouble });
    } finally {
      if (this.#jobs.get(id) === controller) this.#jobs.delete(id);
    }
  }

  /** Finds what the task's identity cannot: other data, another imported file, a missing package. */
  async #examine({ files, score }: NonNullable<Job["witness"]>): Promise<string | null> {
    let outcome = this.#first?.hash === hashFiles(files) ? this.#first.outcome : undefined;
    const lead = `a program that scores ${score} in the run`;
    try {
      for (let tries = 0; tries < WITNESS_TRIES && typeof outcome?.score !== "number"; tries++) {
        outcome = await this.station.executor.evaluate(this.task, files, "train", this.#life.signal);
      }
    } catch (error) {
      return this.#life.signal.aborted ? null : `${lead} cannot be evaluated on the worker (${String(error)})`;
    }
    if (outcome!.score === null) return `${lead} fails on the worker (${outcome!.status}: ${outcome!.reason})`;
    if (this.task.noisy || sameScore(outcome!, { ...outcome!, score })) return null;
    return `${lead} scores ${outcome!.score} on the worker`;
  }
}
