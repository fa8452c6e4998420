import type { Address } from "./address.js";
import { explain } from "./connection.js";
import type { Identity } from "./identity.js";
import { oneLine, type WorkerNotice } from "./protocol.js";

/** A run says that it waits after this many sweeps in a row with work and no worker. */
const QUIET_SWEEPS = 4;
/** One job may be lost with this many workers before the run stops, so that it does not end them all. */
const MAX_LOSSES = 3;
/** While no program has had a score, a failure counts once this many workers have seen it, or all of them. */
const QUORUM = 3;

/** A run's knowledge of the workers. It tells the user, once each time, why work is not being done. */
export class Roster {
  #workers: ReadonlyMap<string, WorkerNotice> = new Map();
  readonly #said = new Set<string>();
  /** The services that said that they were leaving. */
  readonly #excused = new Set<string>();
  #hasVanished = false;
  #lonely = 0;
  #lost = false;

  constructor(
    private readonly run: string,
    private readonly task: Identity,
    private readonly address: Address,
  ) {}

  observe(workers: ReadonlyMap<string, WorkerNotice>, hasWork: boolean): void {
    this.#workers = workers;
    if (this.#lost) say(`Redis at ${this.address.label} is back.`);
    this.#lost = false;
    const { record, modules } = this.task;
    for (const { name, runs } of workers.values()) {
      if (runs[this.run]) this.#sayOnce(`the worker ${name} refuses ${record.name}: ${runs[this.run]}.`);
    }
    if (this.#serving().length > 0 || !hasWork) this.#lonely = 0;
    else if (++this.#lonely === QUIET_SWEEPS) {
      const own = modules.length > 0 ? " <the task's module>" : / folder$/.test(record.name) ? " <its folder>" : "";
      const command = `evosage worker --redis URL${own}`;
      if (this.#hasVanished) say("a worker died, or lost its connection, during an evaluation. Its log may say why.");
      this.#hasVanished = false;
      say(`waiting for a worker that has the task ${record.name}, at ${this.address.label}. Start one: ${command}`);
    }
  }

  lost(error: unknown): void {
    const cause = explain(error, this.address).replace(/^(Stream isn't|Reached the max).*/, "the connection is closed");
    if (!this.#lost) say(`waiting for Redis at ${this.address.label} (${cause}). No work is lost.`);
    this.#lost = true;
  }

  /** The last of `workers` could not do a job. Returns the error that ends the job, once no worker is left to try. */
  troubled(workers: readonly string[], trouble: string): Error | undefined {
    const name = this.#workers.get(workers.at(-1)!)?.name ?? "that has just joined";
    if (workers.length > 1 && this.#serving().every((id) => workers.includes(id))) {
      return new Error(oneLine(`No worker could evaluate a program. The worker ${name} said: ${trouble}`));
    }
    this.#sayOnce(`the worker ${name} could not evaluate a program, which will be tried again: ${trouble}`, name);
    return undefined;
  }

  excuse(service: string): void {
    this.#excused.add(service);
  }

  /** These services went while they had one job. Returns the error that ends the job, once chance is unlikely. */
  vanished(services: ReadonlySet<string>): Error | undefined {
    const losses = [...services].filter((service) => !this.#excused.has(service)).length;
    this.#hasVanished ||= losses > 0;
    if (losses < MAX_LOSSES) return undefined;
    return new Error(
      `${losses} workers died, or lost their connection, while evaluating one program, so it is not tried again. ` +
        "Its evaluator may be ending their processes, as by an uncaught error or by using all memory: see their logs. " +
        "No candidate is blamed, and the run can go on once that is mended.",
    );
  }

  /** Whether enough workers have seen one failure for it to be the program's. */
  agreed(workers: ReadonlySet<string>): boolean {
    const willing = [...this.#workers].filter(([, { runs }]) => !runs[this.run]);
    return workers.size >= QUORUM || willing.every(([id]) => workers.has(id));
  }

  #serving(): string[] {
    return [...this.#workers].filter(([, { runs }]) => runs[this.run] === null).map(([id]) => id);
  }

  #sayOnce(text: string, key = text): void {
    if (!this.#said.has(key)) say(text);
    this.#said.add(key);
  }
}

function say(text: string): void {
  console.warn(`evosage: ${oneLine(text)}`);
}
