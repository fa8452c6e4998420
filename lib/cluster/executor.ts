import { randomUUID } from "node:crypto";
import type { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Outcome, Purpose } from "../evolution/program/candidate.js";
import type { Executor } from "../evolution/evaluation/executor.js";
import type { Task } from "../evolution/task/task.js";
import type { Files, Isolation } from "../sandbox/program.js";
import { type Address, parseAddress } from "./address.js";
import { connectPair, explain, IMPATIENT, PATIENCE_MS, Routine, within } from "./connection.js";
import { identityOf } from "./identity.js";
import { Roster } from "./roster.js";
import { channelOf, type Job, NEWS, parse, present, QUEUE_PREFIX, type Reply, replySchema } from "./protocol.js";
import { runBoard, type RunNotice, tidy, type Witness, workerBoard } from "./protocol.js";

/** How often the queue is compared with what the run waits for, in milliseconds. */
const SWEEP_MS = 500;

/** An evaluation that the run waits for. This, and not Redis, is the record of what has to be done. */
interface Pending {
  readonly job: Omit<Job, "witnesses">;
  state: "unsent" | "sending" | "sent";
  /** The workers that had trouble of their own with it, once for each time. */
  readonly troubled: string[];
  /** The services that vanished while they had it. */
  readonly vanished: Set<string>;
  /** The workers on which it failed before they had shown that any program works there. */
  readonly doubted: Set<string>;
  readonly resolve: (outcome: Outcome) => void;
  readonly reject: (error: unknown) => void;
}

/** Scores one task's programs on the workers of a Redis server. With `isolation`, only workers of that level serve. */
export async function clusterExecutor(url: string, task: Task, isolation?: Isolation): Promise<Executor> {
  const [address, notice] = [parseAddress(url), { task: identityOf(task), isolation }];
  const { Queue } = await import("bullmq");
  const [redis, subscriber] = await connectPair(address, IMPATIENT, { background: true });
  const id = randomUUID();
  try {
    await within(PATIENCE_MS, subscriber.subscribe(channelOf(id)));
    const queue = new Queue<Job>(id, {
      connection: redis,
      prefix: QUEUE_PREFIX,
      streams: { events: { maxLen: 100 } },
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    }).on("error", () => {});
    await within(PATIENCE_MS, Promise.all([queue.waitUntilReady(), tidy(redis)]));
    return new ClusterExecutor(address, notice, queue, redis, subscriber);
  } catch (error) {
    [redis, subscriber].forEach((client) => client.disconnect());
    throw new Error(`Cannot use Redis at ${address.label}: ${explain(error, address)}.`, { cause: error });
  }
}

class ClusterExecutor implements Executor {
  readonly #pending = new Map<string, Pending>();
  readonly #sweeps: Routine;
  readonly #roster: Roster;
  /** The workers that have sent a score. */
  readonly #proven = new Set<string>();
  #witnesses: readonly Witness[] = [];
  /** The worker that gave the first score, which is the witness until the run names its own. */
  #pioneer: string | undefined;
  #isolation: Isolation | undefined;
  #count = 0;
  #closing: Promise<void> | undefined;

  constructor(
    address: Address,
    private readonly notice: RunNotice,
    private readonly queue: Queue<Job>,
    private readonly redis: Redis,
    private readonly subscriber: Redis,
  ) {
    this.#roster = new Roster(queue.name, notice.task, address);
    this.#sweeps = new Routine(
      SWEEP_MS,
      () => within(PATIENCE_MS, this.#sweep()),
      (error) => this.#pending.size > 0 && this.#roster.lost(error),
    );
    this.#sweeps.timer.unref();
    this.#sweeps.soon();
    subscriber.on("message", (_, text: string) => this.#receive(parse(replySchema, text)));
  }

  /** The level of the worker that answered first. */
  get isolation(): Isolation {
    return this.#isolation ?? (this.notice.isolation as Isolation) ?? "process";
  }

  evaluate(_task: Task, files: Files, purpose: Purpose, signal: AbortSignal): Promise<Outcome> {
    const id = `e${++this.#count}`;
    const abort = (): void => {
      this.#pending.get(id)?.reject(signal.reason);
      this.#sweeps.soon();
    };
    return new Promise<Outcome>((resolve, reject) => {
      signal.throwIfAborted();
      if (this.#closing) throw new Error("The run was closed.");
      const mishaps = { troubled: [], vanished: new Set<string>(), doubted: new Set<string>() };
      const pending: Pending = { job: { files, purpose }, state: "unsent", ...mishaps, resolve, reject };
      signal.addEventListener("abort", abort);
      this.#pending.set(id, pending);
      this.#sweeps.timer.ref();
      // A job that cannot be sent now is sent by a later sweep.
      this.#send(id, pending).catch(() => {});
    }).finally(() => {
      signal.removeEventListener("abort", abort);
      this.#pending.delete(id);
      if (this.#pending.size === 0) this.#sweeps.timer.unref();
    });
  }

  expect(witnesses: readonly Witness[]): void {
    if (witnesses.length > 0) this.#witnesses = witnesses;
  }

  close(): Promise<void> {
    return (this.#closing ??= (async () => {
      this.#sweeps.stop();
      for (const { reject } of this.#pending.values()) reject(new Error("The run was closed."));
      const leave = async (): Promise<void> => {
        await runBoard.remove(this.redis, this.queue.name);
        await this.subscriber.unsubscribe();
        await this.redis.publish(NEWS, "");
        await tidy(this.redis);
      };
      // If Redis is away, the next run or worker clears up.
      await within(2000, leave()).catch(() => {});
      [this.redis, this.subscriber].forEach((client) => client.disconnect());
      await this.queue.close();
    })());
  }

  async #send(id: string, pending: Pending): Promise<void> {
    pending.state = "sending";
    try {
      // Adding an id that the queue has does nothing.
      await this.queue.add("evaluate", { ...pending.job, witnesses: [...this.#witnesses] }, { jobId: id });
      pending.state = "sent";
    } catch (error) {
      pending.state = "unsent";
      throw error;
    }
  }

  #receive(reply: Reply | undefined): void {
    if (reply && "leaving" in reply) return this.#roster.excuse(reply.leaving);
    const pending = reply && this.#pending.get(reply.job);
    if (!pending) return;
    if ("outcome" in reply) {
      const [{ files, purpose }, { score }] = [pending.job, reply.outcome];
      const hasWitness = this.#witnesses.length > 0;
      // It was sent before there was a witness, so this worker is unchecked. A sweep sends the job again.
      if (hasWitness && !reply.witnessed && reply.worker !== this.#pioneer) return;
      if (score !== null) this.#proven.add(reply.worker);
      else if (!reply.witnessed && !this.#proven.has(reply.worker)) {
        // The fault may be the worker's, such as a missing package. A sweep sends the job again, with any witness.
        pending.doubted.add(reply.worker);
        if (hasWitness || !this.#roster.agreed(pending.doubted)) return;
      }
      if (purpose === "train" && score !== null && !hasWitness) {
        this.#witnesses = [{ files, known: [{ status: "ok", score, seconds: 0 }] }];
        this.#pioneer = reply.worker;
      }
      this.#isolation ??= reply.isolation as Isolation;
      return pending.resolve(reply.outcome);
    }
    pending.troubled.push(reply.worker);
    const error = this.#roster.troubled(pending.troubled, reply.trouble);
    if (error) pending.reject(error);
  }

  /** Makes Redis hold what the run waits for and nothing else, whatever has died or been lost meanwhile. */
  async #sweep(): Promise<void> {
    const { redis, queue } = this;
    if (this.subscriber.status !== "ready") throw new Error("the connection is closed");
    if (await runBoard.post(redis, queue.name, this.notice)) await redis.publish(NEWS, "");
    const settled = [...this.#pending].filter(([, { state }]) => state !== "sending");
    const held = new Set(await queue.getRanges(["wait", "active"]));
    const active = await queue.getRanges(["active"]);
    const services = await Promise.all(active.map((id) => redis.hget(queue.toKey(id), "pb")));
    const serving = await present(redis, [...new Set(services.filter((service) => service !== null))]);
    // A job leaves the queue after its reply was published, so this brings in the replies to those that have left.
    await this.subscriber.ping();
    const workers = await workerBoard.read(redis);

    const remove = async (id: string): Promise<void> => {
      held.delete(id);
      await queue.remove(id);
    };
    const running = new Set(active);
    const unwanted = new Set([...held].filter((id) => !this.#pending.has(id)));
    // Unwanted jobs that wait go first, or a worker whose job is cancelled would take the next of them.
    await Promise.all([...unwanted].filter((id) => !running.has(id)).map(remove));
    await Promise.all(
      active.map(async (id, i) => {
        const service = services[i];
        if (service === null) return;
        if (!serving.has(service)) {
          const pending = this.#pending.get(id);
          const error = pending && this.#roster.vanished(pending.vanished.add(service));
          if (error) pending.reject(error);
          await redis.del(`${queue.toKey(id)}:lock`).then(() => remove(id));
        } else if (unwanted.has(id)) await redis.publish(channelOf(service), id);
      }),
    );
    const lost = settled.filter(([id]) => !held.has(id) && this.#pending.has(id));
    await Promise.all(lost.map(([id, pending]) => this.#send(id, pending)));
    this.#roster.observe(workers, this.#pending.size > 0);
  }
}
