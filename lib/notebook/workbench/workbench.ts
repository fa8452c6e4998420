import { randomUUID } from "node:crypto";
import type { Run } from "../../evolution/run.js";
import { newOutput } from "../display.js";
import { Access, TICKET_SECONDS } from "./access.js";
import { invitation, NOTHING, panel, still } from "./output.js";
import type { Handlers, Server } from "./server.js";

/** A run's workbench. It ends with the run or the process, and does not keep the process alive. */
export interface Workbench {
  /** An address that opens the workbench as a page on this machine. It works once, within two minutes. */
  link(): Promise<string>;
  /** Keeps a script alive until the workbench or its run is closed. */
  wait(): Promise<void>;
  /** Ends the server and every page's access. The run goes on. */
  close(): Promise<void>;
}

const benches = new WeakMap<Run, Bench>();

/**
 * Shows a live panel in which to step a run, edit its programs and steer it. Outside Jupyter it prints the address of
 * the same as a page. A run has one server, so a cell can be run again.
 */
export function workbench(run: Run): Workbench {
  if (typeof run?.step !== "function") throw new Error("workbench needs a run from evolve. Is an await missing?");
  const summary = still(run);
  const bench = benches.get(run) ?? new Bench(run);
  benches.set(run, bench);
  const complain = (error: Error): void => {
    if (benches.get(run) === bench) console.error(`evosage: the workbench could not start. ${error.message}`);
  };
  if (!("__tslab__" in globalThis)) {
    const lifetime = `works once, within ${TICKET_SECONDS / 60} minutes`;
    bench.link().then((link) => console.log(`${summary}\nOpen ${link} (${lifetime})`), complain);
  } else if (process.env.JPY_SESSION_NAME === undefined) {
    // Jupyter's server names the session of each kernel that it starts. Without one, nobody is watching.
    newOutput()(summary);
  } else {
    const key = `evosage-${randomUUID()}`;
    newOutput()(panel(run, key));
    const output = newOutput();
    output(NOTHING);
    bench.link(() => output(NOTHING)).then((link) => output(invitation(key, link)), complain);
  }
  return bench;
}

class Bench implements Workbench {
  readonly #run: Run;
  readonly #access = new Access();
  readonly #watch: NodeJS.Timeout;
  readonly #waiting: (() => void)[] = [];
  #server: Promise<Server> | undefined;
  #isClosed = false;

  constructor(run: Run) {
    this.#run = run;
    const { database } = run.history;
    this.#watch = setInterval(() => database.open || void this.close(), 200).unref();
    // Keeps a cell that ends with `workbench(run)` from printing the handle.
    Object.defineProperty(this, Symbol.for("evosage.silent"), { value: true });
  }

  async link(onEnd?: () => void): Promise<string> {
    if (this.#isClosed) throw new Error("The workbench is closed. Call workbench(run) for a new one.");
    const { origin } = await (this.#server ??= this.#serve());
    // A browser sends no fragment to any server.
    return `${origin}/#${this.#access.invite(onEnd)}`;
  }

  async wait(): Promise<void> {
    if (this.#isClosed) return;
    this.#watch.ref();
    await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    benches.delete(this.#run);
    clearInterval(this.#watch);
    (await this.#server?.catch(() => undefined))?.close();
    this.#access.withdrawTickets();
    for (const resolve of this.#waiting) resolve();
  }

  async #serve(): Promise<Server> {
    const [{ serve }, { callsOf }] = await Promise.all([import("./server.js"), import("./calls.js")]);
    return serve(this.#access, callsOf(this.#run, this.#access) as Handlers);
  }
}
