import { setTimeout as sleep } from "node:timers/promises";
import { ModelError } from "./model.js";
import type { Priced } from "./budget/spend.js";

export interface RetryOptions {
  /** Ends a wait at once, with the signal's reason. */
  readonly signal?: AbortSignal;
  /** The most attempts, the first included, besides those that meet a rate limit. Default 4. */
  readonly attempts?: number;
  /** Told of every `ModelError`, the last too. `attempt` counts from 1; `waitSeconds` is null if none follows. */
  readonly onFailure?: (error: ModelError, attempt: number, waitSeconds: number | null) => void;
  /** Replaces the clock between attempts. */
  readonly wait?: (seconds: number, signal?: AbortSignal) => Promise<void>;
}

const PASSING: readonly ModelError["kind"][] = ["server", "garbled", "unreachable", "connection", "timeout"];
const LONGEST_WAIT_SECONDS = 120;

/** A rate limit that turns a call away so often, and lets no other through meanwhile, is not going to lift. */
const MAX_REFUSALS = 20;

/** A pause of more seconds than this is said, or it would look like a hang. */
const LONG_PAUSE = 20;

/** For each model, in this process: when its rate limit ends, and how many of its calls have come through. */
const gates = new Map<string, { until: number; passed: number }>();

function gateOf({ name, server }: Priced): { until: number; passed: number } {
  const key = `${server} ${name}`;
  return gates.get(key) ?? gates.set(key, { until: 0, passed: 0 }).get(key)!;
}

/** When a model's rate limit ends, in milliseconds since 1970. */
export const pausedUntil = (model: Priced): number => gateOf(model).until;

export const isPaused = (model: Priced): boolean => gateOf(model).until > Date.now();

/**
 * Repeats an attempt while it fails in a way that can pass. This is the only retry layer: the SDKs' own are off. A rate
 * limit pauses the model, and `ready` resolves when the pause is over.
 */
export async function withRetries<T>(
  model: Priced,
  attempt: (ready: () => Promise<void>) => Promise<T>,
  { signal, attempts = 4, onFailure, wait = pause }: RetryOptions = {},
): Promise<T> {
  const gate = gateOf(model);
  const ready = async (): Promise<void> => {
    while (isPaused(model)) await pause(Math.min((gate.until - Date.now()) / 1000, 60), signal);
  };
  let [failures, refusals, passed] = [0, 0, gate.passed];
  for (let count = 1; ; count++) {
    signal?.throwIfAborted();
    try {
      const result = await attempt(ready);
      gate.passed++;
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof ModelError)) throw error;
      const { kind, retryAfterSeconds: told } = error;
      let seconds: number | null = null;
      if (kind === "rate-limited") {
        [refusals, passed] = [gate.passed === passed ? refusals + 1 : 1, gate.passed];
        if (refusals < MAX_REFUSALS) seconds = told ?? backOff(refusals, 60);
      } else if (++failures < attempts && PASSING.includes(kind)) {
        seconds = Math.min(told ?? backOff(failures, 8), LONGEST_WAIT_SECONDS);
      }
      onFailure?.(error, count, seconds);
      if (seconds === null) throw error;
      if (kind !== "rate-limited") await wait(seconds, signal);
      else {
        if (seconds > LONG_PAUSE && !isPaused(model))
          console.warn(`evosage: ${model.name} is at its rate limit, so its calls wait ${Math.ceil(seconds)} s.`);
        gate.until = Math.max(gate.until, Date.now() + Math.ceil(seconds * 1000));
        await ready();
      }
    }
  }
}

/** Jitter keeps a batch that failed together from coming back together. It affects timing only, so it needs no seed. */
const backOff = (count: number, most: number): number =>
  Math.min(0.5 * 2 ** (count - 1), most) * (1 - Math.random() / 4);

async function pause(seconds: number, signal?: AbortSignal): Promise<void> {
  await sleep(seconds * 1000, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
