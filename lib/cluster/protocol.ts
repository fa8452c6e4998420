// What runs and workers keep in Redis, and say through it. All of it can be lost: each side says it again.
import type { Redis } from "ioredis";
import { z } from "zod";
import { identitySchema } from "./identity.js";
import { attempt } from "../base/values.js";

/** The number is the protocol's version. Runs and workers of different versions do not see each other. */
const PREFIX = "evosage:1";

/** Each run has a BullMQ queue, named by its id. */
export const QUEUE_PREFIX = `${PREFIX}:queue`;

/** The channel on which workers hear that a run has come or gone. */
export const NEWS = `${PREFIX}:news`;

/**
 * The channel of a run, a worker or a service. Its owner is present as long as it is subscribed, which Redis knows at
 * once when a process dies, and which holds while a process is too busy to send a heartbeat.
 */
export const channelOf = (id: string): string => `${PREFIX}:to:${id}`;

const path = z.string().refine((name) => name.split("/").every((part) => !/^\.{0,2}$|[\\\0]/.test(part)));
const files = z.record(path, z.string());
const reading = z.object({ status: z.string(), score: z.number().nullable(), seconds: z.number() });

export const jobSchema = z.object({
  files,
  purpose: z.templateLiteral([
    z.union([z.enum(["train", "heldOut", "finalTest"]), z.templateLiteral(["stage", z.int()])]),
  ]),
  /** Programs and their scores in this run, which a worker must reproduce before it scores any other. */
  witnesses: z.array(z.object({ files, known: z.array(reading).min(1) })).default([]),
});

const outcome = z.looseObject({
  status: z.string(),
  reason: z.string().nullable(),
  score: z.number().nullable(),
  metrics: z.record(z.string(), z.number()),
  feedback: z.string().nullable(),
});

const sender = z.object({ job: z.string(), worker: z.string() });

/** A verdict on the program, trouble of the worker's own, or the id of a service that leaves of its own accord. */
export const replySchema = z.union([
  sender.extend({ outcome, isolation: z.string(), witnessed: z.boolean() }),
  sender.extend({ trouble: z.string() }),
  z.object({ leaving: z.string() }),
]);

const runSchema = z.object({ task: identitySchema, isolation: z.string().optional() });

const workerSchema = z.object({
  name: z.string(),
  isolation: z.string(),
  slots: z.number(),
  busy: z.number(),
  done: z.number(),
  /** By run: null if it serves the run, or else why it refuses. */
  runs: z.record(z.string(), z.string().nullable()),
});

export type Job = z.infer<typeof jobSchema>;
export type Witness = Job["witnesses"][number];
export type Reply = z.infer<typeof replySchema>;
export type RunNotice = z.infer<typeof runSchema>;
export type WorkerNotice = z.infer<typeof workerSchema>;

/** JSON of the right shape, or else undefined. */
export function parse<T>(schema: z.ZodType<T>, text: string): T | undefined {
  return attempt(() => schema.safeParse(JSON.parse(text)).data);
}

/** Those among the ids whose owners are connected. */
export async function present(redis: Redis, ids: readonly string[]): Promise<Set<string>> {
  const counts = ids.length === 0 ? [] : await redis.pubsub("NUMSUB", ...ids.map(channelOf));
  return new Set(ids.filter((_, i) => Number(counts[2 * i + 1]) > 0));
}

/** Notices by id. Whoever reads the board takes down the notices of those who have gone. */
class Board<Notice> {
  constructor(
    private readonly key: string,
    private readonly schema: z.ZodType<Notice>,
  ) {}

  /** Returns whether the notice was missing. */
  async post(redis: Redis, id: string, notice: Notice): Promise<boolean> {
    return (await redis.hset(this.key, id, JSON.stringify(notice))) > 0;
  }

  async remove(redis: Redis, ...ids: string[]): Promise<void> {
    if (ids.length > 0) await redis.hdel(this.key, ...ids);
  }

  async read(redis: Redis): Promise<Map<string, Notice>> {
    const texts = await redis.hgetall(this.key);
    const here = await present(redis, Object.keys(texts));
    await this.remove(redis, ...Object.keys(texts).filter((id) => !here.has(id)));
    const notices = [...here].map((id) => [id, parse(this.schema, texts[id])] as const);
    return new Map(notices.filter((pair): pair is [string, Notice] => /^[\w-]+$/.test(pair[0]) && !!pair[1]));
  }
}

export const runBoard = new Board(`${PREFIX}:runs`, runSchema);
export const workerBoard = new Board(`${PREFIX}:workers`, workerSchema);

/** Deletes the queues of runs that have ended or were killed. */
export async function tidy(redis: Redis): Promise<void> {
  const runOf = (key: string): string => key.slice(QUEUE_PREFIX.length).split(":")[1];
  for await (const keys of redis.scanStream({ match: `${QUEUE_PREFIX}:*`, count: 1000 }) as AsyncIterable<string[]>) {
    const here = await present(redis, [...new Set(keys.map(runOf))]);
    const stale = keys.filter((key) => !here.has(runOf(key)));
    if (stale.length > 0) await redis.unlink(stale);
  }
}

/** Text from the other side, made fit for one line of a terminal. */
export function oneLine(text: string): string {
  return text.slice(0, 600).replace(/\p{Cc}+/gu, " ");
}
