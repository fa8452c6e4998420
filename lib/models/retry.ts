import { setTimeout as sleep } from "node:timers/promises";
import { ModelError } from "./model.js";

export interface RetryOptions {
  /** Ends a wait at once, with the signal's reason. */
  readonly signal?: AbortSignal;
  /** The most attempts, the first included. Default 4. */
  readonly attempts?: number;
  /** Told of every `ModelError`, the last too. `attempt` counts from 1; `waitSeconds` is null if none follows. */
  readonly onFailure?: (error: ModelError, attempt: number, waitSeconds: number | null) => void;
  /** Replaces the clock. */
  readonly wait?: (seconds: number, signal?: AbortSignal) => Promise<void>;
}

const PASSING: readonly ModelError["kind"][] = [
  "rate-limited",
  "server",
  "garbled",
  "unreachable",
  "connection",
  "timeout",
];
const LONGEST_WAIT_SECONDS = 120;

/** Repeats an attempt while it fails in a way that can pass. This is the only retry layer: the SDKs' own are off. */
export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions = {}): Promise<T> {
  const { signal, attempts = 4, onFailure, wait = pause } = options;
  for (let count = 1; ; count++) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof ModelError)) throw error;
      const seconds = count < attempts && PASSING.includes(error.kind) ? delay(error, count) : null;
      onFailure?.(error, count, seconds);
      if (seconds === null) throw error;
      await wait(seconds, signal);
    }
  }
}

function delay({ retryAfterSeconds }: ModelError, count: number): number {
  if (retryAfterSeconds !== undefined) return Math.min(retryAfterSeconds, LONGEST_WAIT_SECONDS);
  // Jitter keeps a batch that failed together from coming back together. It affects timing only, so it needs no seed.
  return Math.min(0.5 * 2 ** (count - 1), 8) * (1 - Math.random() / 4);
}

async function pause(seconds: number, signal?: AbortSignal): Promise<void> {
  await sleep(seconds * 1000, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
