import { randomUUID } from "node:crypto";
import type { Run } from "../../evolution/run.js";
import { newOutput } from "../display.js";
import { switchboard } from "../switchboard.js";
import { Access, TICKET_SECONDS } from "./access.js";
import { wholePage } from "./bundle.js";
import { panel, still } from "./output.js";
import type { Handlers, Server } from "./server.js";

/** A run's workbench. It ends with the run or the process, and does not keep the process alive. */
export interface Workbench {
  /** An address that opens the workbench as a page on this machine. It works once, within two minutes. */
  link(): Promise<string>;
  /** Keeps a script alive until the workbench or its run is closed. */
  wait(): Promise<void>;
  /** Ends every page's access. The run goes on. */
  close(): Promise<void>;
}

const benches = new WeakMap<Run, Bench>();

/**
 * Shows a live panel in which to step a run, edit its programs and steer it. Outside Jupyter it prints the address of
 * the same as a page. A run has one workbench, so a cell can be run again.
 */
export function workbench(run: Run): Workbench {
  if (typeof run?.step !== "function") throw new Error("workbench needs a run from evolve. Is an await missing?");
  const summary = still(run);
  const bench = benches.get(run) ?? new Bench(run);
  benches.set(run, bench);
  const complain = (error: Error): void => {
    if (benches.get(run) === bench) console.error(`evosage: the workbench could not start. ${error.message}`);
  };
  const board = switchboard();
  if (!("__tslab__" in globalThis)) {
    const lifetime = `works once, within ${TICKET_SECONDS / 60} minutes`;
    bench.link().then((link) => console.log(`${summary}\nOpen ${link} (${lifetime})`), complain);
  } else if (!board?.kernel) {
    // No Jupyter server started this kernel, so no page could reach it.
    newOutput()(summary);
  } else {
    board.panels.set(bench.id, (name, input) => bench.answer(name, input));
    newOutput()(panel(run, { kernel: board.kernel, panel: bench.id }));
  }
  return bench;
}

class Bench implements Workbench {
  readonly id = randomUUID();
  readonly #run: Run;
  readonly #access = new Access();
  readonly #watch: NodeJS.Timeout;
  readonly #waiting: (() => void)[] = [];
  #calls: Promise<Handlers> | undefined;
  #server: Promise<Server> | undefined;
  #isClosed = false;

  constructor(run: Run) {
    this.#run = run;
    const { database } = run.history;
    this.#watch = setInterval(() => database.open || void this.close(), 200).unref();
    // Keeps a cell that ends with `workbench(run)` from printing the handle.
    Object.defineProperty(this, Symbol.for("evosage.silent"), { value: true });
  }

  async link(): Promise<string> {
    if (this.#isClosed) throw new Error("The workbench is closed. Call workbench(run) for a new one.");
    const { origin } = await (this.#server ??= this.#serve());
    // A browser sends no fragment to any server.
    return `${origin}/#${this.#access.invite()}`;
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
    switchboard()?.panels.delete(this.id);
    clearInterval(this.#watch);
    (await this.#server?.catch(() => undefined))?.close();
    for (const resolve of this.#waiting) resolve();
  }

  /** Answers a page in Jupyter. */
  async answer(name: string, input: unknown): Promise<unknown> {
    if (name === "page") return wholePage();
    const calls = await this.#handlers();
    if (!Object.hasOwn(calls, name)) throw new Error("There is no such call.");
    return calls[name](input);
  }

  #handlers(): Promise<Handlers> {
    return (this.#calls ??= import("./calls.js").then(({ callsOf }) => callsOf(this.#run) as Handlers));
  }

  async #serve(): Promise<Server> {
    return (await import("./server.js")).serve(this.#access, await this.#handlers());
  }
}
