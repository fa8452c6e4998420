import { resolve } from "node:path";
import { z } from "zod";
import { isWithin } from "../base/files.js";
import { parseOptions } from "../base/options.js";
import { clip } from "../base/text.js";
import { Interrupted, interruptible } from "../base/interrupt.js";
import { wellFormed } from "../base/text.js";
import { BudgetExhausted } from "../models/budget/budget.js";
import { startClock } from "../models/budget/clock.js";
import type { ModelRequest } from "../models/model.js";
import { NOTHING, type Spend } from "../models/budget/spend.js";
import { changesIn, type FileChange, patchFor, type Scope } from "./changes/review.js";
import { undo, type Undone } from "./changes/undo.js";
import type { Backup } from "./workspace/backups.js";
import { restoreTools } from "./runtime/calls.js";
import { changesSince, end, Halt } from "./runtime/ending.js";
import { type AgentEvent, type AgentStatus, MAIN, type Pause, USER } from "./history/events.js";
import { drive } from "./runtime/loop.js";
import { describeCall, type PendingCall } from "./permissions/permissions.js";
import { scanSecrets } from "./prepare.js";
import { requestFor } from "./runtime/prompt.js";
import { type AgentRecord, agentRecords, type CallRecord, callRecords, statusOf } from "./records.js";
import { type AgentState, isWorking, type TaskState } from "./history/state.js";
import type { Runtime } from "./runtime/runtime.js";
import { type Trajectory, trajectoryOf } from "./trajectory.js";

export interface AgentResult {
  readonly status: AgentStatus;
  /** The answer if the status is `done`, and otherwise the reason. Empty while the work goes on. */
  readonly text: string;
  /** By the whole tree, since it was first opened. */
  readonly spent: Spend;
}

export interface ReviewOptions {
  /** Only what was changed for the last task. Default false: for all of them. */
  readonly last?: boolean;
}

const UNDONE = "I have taken back your changes to:";

/** The agent that you talk to, with all the agents under it. */
export class Agent {
  readonly #tree: Runtime;
  readonly #release: () => Promise<void>;
  #controller?: AbortController;
  /** Runs and steps take turns, and closing comes after them. */
  #queue: Promise<unknown> = Promise.resolve();
  #closing?: Promise<void>;
  #lastSpent = NOTHING;

  /** @internal */
  constructor(tree: Runtime, release: () => Promise<void>) {
    this.#tree = tree;
    this.#release = release;
  }

  /** Give it to `createAgent` to reopen the agent. */
  get dir(): string {
    return this.#tree.permissions.grants.dir;
  }

  get workspace(): string {
    return this.#tree.permissions.grants.workspace;
  }

  /** The id of the main agent's run in the memory's `traces`. */
  get trace(): string {
    return this.#tree.log.journal.runOf(MAIN);
  }

  get status(): AgentStatus {
    return statusOf(this.#tree, this.#tree.state.main);
  }

  /** @internal */
  get hasCutShort(): boolean {
    return this.#tree.scheduler.hasCutShort;
  }

  get spent(): Spend {
    try {
      this.#lastSpent = this.#tree.budget.spent;
    } catch {
      // The account closes with the agent, or with the run whose budget it shares.
    }
    return this.#lastSpent;
  }

  /** The calls that wait for `approve` or `refuse`. */
  get pending(): PendingCall[] {
    const calls = [...this.#tree.state.agents.values()].flatMap(({ pending }) => pending);
    return calls.filter((call) => this.#tree.permissions.needsApproval(call)).map(describeCall);
  }

  /** Works until the task ends or needs a person. The last task's text goes on, or returns its ending. */
  async run(text?: string): Promise<AgentResult> {
    const task = text === undefined ? this.#lastTask() : this.#begin(text);
    if (!task.ending) await this.#work(false);
    return this.#resultOf(task);
  }

  /** Gives a task, without asking the model yet. The last task's text is not given again. */
  start(text: string): Promise<void> {
    this.#begin(text);
    return this.#tree.log.journal.settled();
  }

  /** One turn for each agent whose turn it is: a reply of its model, and the calls in it. */
  async step(): Promise<AgentResult> {
    const task = this.#lastTask();
    if (!task.ending) await this.#work(true);
    return this.#resultOf(task);
  }

  /** Adds a message, which an agent reads at its next turn. To a main agent at rest it is a new task, always. */
  send(text: string, { to = MAIN }: { readonly to?: string } = {}): Promise<void> {
    this.#checkText(text);
    const agent = this.#agent(to);
    return this.#tree.log.record(agent, {
      kind: to === MAIN && !isWorking(agent) ? "task" : "message",
      text,
      from: USER,
    });
  }

  /** Lets a pending call run at the next `step` or `run`. Default: all of them. */
  approve(id?: string): Promise<void> {
    return this.#decide(id, { approved: true });
  }

  /** Refuses a pending call, with a reason for the model. Default: all of them. */
  refuse(id?: string, reason?: string): Promise<void> {
    return this.#decide(id, { approved: false, ...(reason && { text: String(reason) }) });
  }

  /** Ends the task of an agent, and of all under it, with their processes. Default: the main agent. */
  async cancel(id: string = MAIN): Promise<void> {
    this.#checkOpen();
    const ending = end(this.#tree, this.#agent(id), "cancelled", "The user cancelled it.");
    this.#queue = Promise.allSettled([this.#queue, ending]);
    await ending;
  }

  /** The files that the agents have changed, and that were not undone. */
  changes(options: ReviewOptions = {}): FileChange[] {
    return changesIn(this.#scope(options)).map(({ before, after, ...change }) => change);
  }

  /** Those changes as a patch for `git apply`, without a person's or files that git ignores. Nothing in it is masked. */
  diff(options: ReviewOptions = {}): string {
    this.#checkSaved();
    return patchFor(this.#scope(options));
  }

  /** @internal The patch for a view, which may be saved and shared. Undefined without backups. */
  maskedDiff(): string | undefined {
    return this.#tree.toolset.changes.folders.saves ? this.#tree.log.masked(this.diff()) : undefined;
  }

  /** Takes those changes back, commits included, and keeps what a person has changed. It makes a backup first. */
  async undo(options: ReviewOptions = {}): Promise<Undone> {
    this.#checkOpen();
    this.#checkSaved();
    const { scheduler, toolset, log } = this.#tree;
    const work = this.#queue.then(async () => {
      await scheduler.cleanUp();
      const result = await undo(this.#scope(options), toolset.backups);
      const text = `${UNDONE} ${clip(result.undone.join(", "), 2000)}.`;
      if (result.undone.length > 0) await log.record(MAIN, { kind: "message", from: USER, text, quiet: true });
      return result;
    });
    this.#queue = work.catch(() => {});
    return work;
  }

  /** The copies of the workspace and the writable mounts, made before each task's first change. Oldest first. */
  backups(): Backup[] {
    return this.#tree.toolset.backups.list();
  }

  /** Puts a folder back, with `.git`, after saving it as it is. Default: the workspace's last backup. */
  async restore(backup = this.backups().findLast(({ of }) => of === this.workspace)): Promise<void> {
    this.#checkOpen();
    const known = this.backups().find(({ path }) => path === backup?.path);
    if (!known) throw new Error("There is no such backup: see agent.backups().");
    const restored = this.#queue.then(async () => {
      await this.#tree.scheduler.cleanUp();
      await this.#tree.toolset.backups.restore(known);
      const { record, steps } = changesSince(this.#tree, known.at);
      record.forget(steps.filter(({ path }) => isWithin(known.of, resolve(this.workspace, path))));
    });
    this.#queue = restored.catch(() => {});
    return restored;
  }

  /** What an agent's model would be sent now, waiting messages included. */
  context(id: string = MAIN): ModelRequest {
    const agent = this.#agent(id);
    const waiting = agent.inbox.map(({ text }) => ({ role: "user", text }) as const);
    return structuredClone(requestFor(this.#tree, agent, waiting));
  }

  /** The names of all the tools that an agent may call. `context` has only those that a request spells out. */
  tools(id: string = MAIN): string[] {
    return this.#tree.permissions.toolsOf(this.#agent(id)).map(({ name }) => name);
  }

  agents(): AgentRecord[] {
    return agentRecords(this.#tree);
  }

  /** Every tool call of every agent, in the order asked for. */
  calls(): CallRecord[] {
    return callRecords(this.#tree);
  }

  /** All that has happened, in order. */
  events(): AgentEvent[] {
    return structuredClone(this.#tree.state.events);
  }

  /** The whole tree as an ATIF document, which Harbor reads. */
  trajectory(): Trajectory {
    return trajectoryOf(this.#tree);
  }

  /** Calls `listener` at each new event, until the returned function is called. */
  on(name: "change", listener: (event: AgentEvent) => void): () => void {
    if (name !== "change") throw new Error(`An agent has only the event "change", not ${JSON.stringify(name)}.`);
    const guarded = (event: AgentEvent): void => {
      try {
        listener(structuredClone(event));
      } catch (error) {
        console.warn("evosage: a listener of an agent failed:", error);
      }
    };
    this.#tree.log.listeners.add(guarded);
    return () => void this.#tree.log.listeners.delete(guarded);
  }

  /** Stops the work and every process, and frees the folder. The records can still be read. */
  close(): Promise<void> {
    this.#controller?.abort(new Halt("interrupted", "The agent was closed."));
    return (this.#closing ??= this.#queue
      .then(async () => {
        await this.#tree.scheduler.cleanUp();
        this.#lastSpent = this.spent;
      })
      .finally(this.#release));
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Agent (${this.status}; ${this.#tree.state.agents.size} in its tree) in ${this.dir}`;
  }

  #begin(text: string): TaskState {
    this.#checkText(text);
    const { main } = this.#tree.state;
    const wasUndone = !isWorking(main) && main.inbox.some((message) => message.text.startsWith(UNDONE));
    const isRepeat = !wasUndone && main.tasks.at(-1)?.text === this.#tree.log.masked(wellFormed(text));
    if (!isRepeat) void this.#tree.log.record(main, { kind: "task", text, from: USER });
    return main.tasks.at(-1)!;
  }

  #work(once: boolean): Promise<void> {
    // A second call shares the first one's controller, so an interrupt ends both.
    const controller = this.#controller?.signal.aborted === false ? this.#controller : new AbortController();
    this.#controller = controller;
    const work = this.#queue.then(() => interruptible(() => this.#drive(controller, once), controller));
    this.#queue = work.catch(() => {});
    return work;
  }

  async #drive(controller: AbortController, once: boolean): Promise<void> {
    const tree = this.#tree;
    const { main } = tree.state;
    let stopClock = (): void => {};
    try {
      controller.signal.throwIfAborted();
      // After a kill there is no pause on record, yet the time since was not spent at work.
      const isReopened = tree.permissions.added.size === 0 && tree.log.journal.past.length > 0;
      if (tree.state.pause || isReopened) await tree.log.record(main, { kind: "resumed" });
      stopClock = startClock(tree.budget, (error) => controller.abort(error));
      scanSecrets(tree);
      await restoreTools(tree, controller.signal);
      await drive(tree, controller.signal, once);
      await tree.log.journal.settled();
    } catch (error) {
      await tree.scheduler.cleanUp();
      const status = pauseFor(error);
      if (status && isWorking(main))
        await tree.log.record(main, { kind: "paused", status, text: (error as Error).message });
      // The rest of an interrupted cell must not run.
      if (!status || error instanceof Interrupted) throw error;
    } finally {
      stopClock();
    }
  }

  async #decide(id: string | undefined, decision: { approved: boolean; text?: string }): Promise<void> {
    this.#checkOpen();
    const calls = this.pending.filter((call) => id === undefined || call.id === id);
    const isRepeat = id === undefined || this.#tree.state.calls.get(id)?.decision?.approved === decision.approved;
    if (calls.length === 0 && !isRepeat) throw new Error(`No call with the id ${id} is waiting: see agent.pending.`);
    await Promise.all(
      calls.map(({ agent, id }) => this.#tree.log.record(agent, { kind: "decision", call: id, ...decision })),
    );
  }

  #resultOf({ ending }: TaskState): AgentResult {
    const { status, spent } = this;
    const held = this.pending.map(({ id, name }) => `${id} (${name})`).join(", ");
    const text = this.#tree.state.pause?.text ?? (held && `Waiting for approve or refuse: ${held}.`);
    return { status, text, ...ending, spent };
  }

  #lastTask(): TaskState {
    this.#checkOpen();
    const task = this.#tree.state.main.tasks.at(-1);
    if (!task) throw new Error("The agent has no task. Give it one with agent.run(text) or agent.start(text).");
    return task;
  }

  #agent(id: string): AgentState {
    const { agents } = this.#tree.state;
    if (!agents.has(id)) throw new Error(`There is no agent ${id}, only: ${[...agents.keys()].join(", ")}.`);
    return agents.get(id)!;
  }

  #scope(options: ReviewOptions): Scope {
    const { last } = parseOptions(z.strictObject({ last: z.boolean().optional() }), options, "A review");
    return changesSince(this.#tree, last ? (this.#tree.state.main.tasks.at(-1)?.at ?? 0) : 0);
  }

  #checkSaved(): void {
    if (!this.#tree.toolset.changes.folders.saves) throw new Error("diff and undo need a backup, but backupMB is 0.");
  }

  #checkText(text: string): void {
    this.#checkOpen();
    if (typeof text !== "string" || !text.trim()) throw new Error("A task or a message is text that is not blank.");
    if (text.length > 1e6) throw new Error("A task or a message is at most a million characters. Use a file.");
  }

  #checkOpen(): void {
    if (this.#closing) throw new Error(`The agent in ${this.dir} was closed, or opened again since.`);
  }
}

function pauseFor(error: unknown): Pause | undefined {
  if (error instanceof Halt) return error.status;
  if (error instanceof BudgetExhausted) return "budget";
  if (error instanceof Interrupted) return "interrupted";
}
