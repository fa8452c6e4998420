import type { Redis, RedisOptions } from "ioredis";
import { redactMessage } from "../base/secrets.js";
import type { Address } from "./address.js";

/** Milliseconds for which a server may be silent before a first connection, or a question to it, is given up. */
export const PATIENCE_MS = 10_000;
const RECONNECT_MS = 250;

/** Commands fail at once while the server is away, in place of waiting for it. */
export const IMPATIENT: RedisOptions = {
  enableOfflineQueue: false,
  maxRetriesPerRequest: 0,
  autoResendUnfulfilledCommands: false,
};

/** Connects, or throws what stands in the way. Once it has connected, the client reconnects for ever. */
export async function connect(address: Address, options: RedisOptions, { background = false } = {}): Promise<Redis> {
  const { Redis } = await import("ioredis");
  const client = new Redis({
    ...address.options,
    ...options,
    protocol: 2,
    keepAlive: 5000,
    disconnectTimeout: 200,
    retryStrategy: () => RECONNECT_MS,
  });
  const ready = new Promise((resolve, reject) => {
    client.once("ready", resolve).on("error", reject);
    client.once("close", () => reject(new Error("it closed the connection")));
  });
  const failure = await within(PATIENCE_MS, ready).then(
    () => undefined,
    (error) => explain(error, address),
  );
  if (failure !== undefined) {
    client.disconnect();
    // The client's own error is not passed on as a cause: it holds the arguments of AUTH.
    throw new Error(`Cannot use Redis at ${address.label}: ${failure}.`);
  }
  // A script that forgets to close its run still ends.
  if (background) client.on("connect", () => client.stream.unref()).stream.unref();
  return client;
}

/** A connection for commands and one for subscriptions. */
export async function connectPair(...args: Parameters<typeof connect>): Promise<[Redis, Redis]> {
  const commands = await connect(...args);
  try {
    return [commands, await connect(args[0], { maxRetriesPerRequest: null }, args[2])];
  } catch (error) {
    commands.disconnect();
    throw error;
  }
}

/** What went wrong and what to try, without the password. */
export function explain(error: unknown, { options }: Address): string {
  const { message, code = "" } = error as NodeJS.ErrnoException;
  const text = redactMessage(message || code, options.password).replace(/\.$/, "");
  if (/NOAUTH/.test(text)) return "it wants a password. Put it in the URL, or in EVOSAGE_REDIS_PASSWORD";
  if (/WRONGPASS/.test(text)) return "it refused the password";
  if (code === "ECONNREFUSED") return "nothing listens there. docs/cluster.md says how to start Redis";
  if (/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)) return `${text}. Name your authority's file: ?ca=ca.pem`;
  if (!options.tls && /ECONNRESET|EPIPE|closed the conn/.test(text)) return `${text}. If it speaks TLS, use rediss://`;
  return text;
}

/** Settles as `work` does, or rejects after a time. The process stays alive meanwhile. */
export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    // The thread may have been busy, so what has arrived is read before the verdict.
    timer = setTimeout(() => setImmediate(reject, new Error(`no answer in ${milliseconds / 1000} s`)), milliseconds);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Does `work` every so often and whenever asked, never twice at once. */
export class Routine {
  readonly timer: NodeJS.Timeout;
  #busy = false;
  #asked = false;
  #stopped = false;

  constructor(
    milliseconds: number,
    private readonly work: () => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {
    this.timer = setInterval(this.soon, milliseconds);
  }

  readonly soon = (): void => {
    this.#asked = true;
    if (this.#busy) return;
    this.#busy = true;
    setImmediate(async () => {
      while (this.#asked && !this.#stopped) {
        this.#asked = false;
        await this.work().catch((error) => this.#stopped || this.onError(error));
      }
      this.#busy = false;
    });
  };

  stop(): void {
    this.#stopped = true;
    clearInterval(this.timer);
  }
}
