import { Interrupted } from "../base/interrupt.js";
import { type Budget, BudgetExhausted } from "../models/budget/budget.js";
import type { Question } from "../models/manual.js";
import type { Spend } from "../models/budget/spend.js";
import { Activity } from "./generation/activity.js";
import type { Candidate, Outcome } from "./program/candidate.js";
import { checkOut, readCheckout } from "./steering/checkout.js";
import { Driver, type Ending } from "./generation/driver.js";
import { describeEstimate, type Estimate, estimate } from "./generation/estimate.js";
import { checkGoal, type Goal } from "./generation/goal.js";
import { applyChange, changeHints, type Change, type Contribution, contribute, mark } from "./steering/actions.js";
import type { History } from "./history/history.js";
import { Listeners } from "./listeners.js";
import type { RunOptions } from "./options.js";
import type { Population } from "./population/population.js";
import { preview } from "./generation/preview.js";
import type { Prompt } from "./proposers/prompting/prompt.js";
import { generationOf, RunRecord } from "./reader.js";
import { measureBest } from "./generation/recheck.js";
import type { AsOf } from "./history/records.js";
import { type Simplification, simplify, type SimplifyOptions } from "./steering/simplify/simplify.js";
import type { Code } from "./program/source.js";
import type { Task } from "./task/task.js";
import { completeProgram } from "./define-task.js";
import type { RunContext } from "./generation/context.js";

/** Options of a fork. Those left out are as in the run that it branches from. */
export interface ForkOptions extends RunOptions {
  /** Branch from the moment when this generation completed. Default: now. */
  readonly generation?: number;
  /** Score every program again with this task, keeping ids, lineage and notes. */
  readonly task?: Task;
}

/** @internal */
export type Forker = (history: History, dir: string, options: ForkOptions) => Promise<Run>;

export interface Note {
  /** Why you did it. It is kept in the history. */
  readonly note?: string;
}

export interface BanOptions extends Note {
  /** Also every candidate descended from it. Default false. */
  readonly descendants?: boolean;
}

/** A run that calls a model says what it will take before it makes this many candidates. */
const LONG_RUN = 100;

/** Reads a run, live or finished, without its task. Get one from `openRun`. */
export class RunReader extends RunRecord {
  readonly #forker: Forker;

  /** @internal */
  constructor(history: History, forker: Forker) {
    super(history);
    this.#forker = forker;
  }

  /** Branches into a new run in `dir`, or reopens the branch if it is there. Needs `task`, as a reader has none. */
  async fork(dir: string, options: ForkOptions = {}): Promise<Run> {
    generationOf(options);
    return this.#forker(this.history, dir, options);
  }
}

/** A run that can go on: by generations, and by hand. Get one from `evolve` or `fork`. */
export class Run extends RunReader {
  #context: RunContext;
  readonly #release: () => void;
  readonly #listeners = new Listeners();
  readonly #notify = this.#listeners.notify;
  /** Evolution, which `pause` stops, and the actions of people, which it lets finish. */
  readonly #driver = new Driver(this.#notify);
  readonly #actions = new Activity();
  #error: Error | null = null;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(history: History, forker: Forker, context: RunContext, release: () => void) {
    super(history, forker);
    this.#context = context;
    this.#release = release;
    context.ensemble.manual.onChange = this.#notify;
  }

  get task(): Task {
    return this.#context.task;
  }

  /** Whether generations are being made, in a cell or in the background. */
  get running(): boolean {
    return this.#driver.running;
  }

  /** The run's limits and spending. Give it as another run's `budget` to share it. */
  get budget(): Budget {
    return this.context.budget;
  }

  override get spent(): Spend {
    return this.budget.spent;
  }

  /** What ended the last `start`, if it failed or the budget ran out. */
  get error(): Error | null {
    return this.#error;
  }

  /** @internal */
  get context(): RunContext {
    if (this.#closing) throw new Error(`The run in ${this.dir} is closed. Open it again to use it.`);
    return this.#context;
  }

  /** @internal */
  override population(asOf?: AsOf): Population {
    return generationOf(asOf) === undefined ? this.#context.engine.population : super.population(asOf);
  }

  /** Completes one more generation. */
  async step(): Promise<this> {
    const before = this.generation;
    const ending = await this.#driver.drive(this.context, "step");
    if (ending instanceof BudgetExhausted && this.generation === before) throw ending;
    this.#report(ending);
    return this;
  }

  /** Evolves until the goal holds, which may be at once, or until `pause` or the end of the budget. */
  async until(goal: Goal): Promise<this> {
    await this.#drive(checkGoal(goal, "until"));
    return this;
  }

  /** Evolves in the background until the goal holds, `pause` is called or a cell is interrupted. */
  start(goal?: Goal): this {
    const checked = goal === undefined ? {} : checkGoal(goal, "start");
    this.#error = null;
    this.#drive(checked, true).catch((error: Error) => {
      if (error instanceof Interrupted) return;
      this.#error = error;
      console.error(`evosage: the run in ${this.dir} has stopped. ${error.message}`);
      this.#notify();
    });
    return this;
  }

  /** Stops evolving at once. The replies and scores that an unfinished generation has are kept for when it goes on. */
  async pause(): Promise<this> {
    await this.#driver.pause();
    return this;
  }

  /** What reaching a goal in generations, candidates or evaluations is likely to take. */
  estimate(goal: Goal): Estimate {
    const result = estimate(this.context, checkGoal(goal, "estimate"));
    if (!result) throw new Error("estimate: give a goal in generation, candidates or evaluations.");
    return result;
  }

  /** The prompt that a slot of the next generation would send. Nothing is sent, and no model need be named. */
  preview({ slot = 0 }: { readonly slot?: number } = {}): Prompt {
    return preview(this.context, slot);
  }

  /** The prompts of the model `manual` that wait for a reply. */
  questions(): Question[] {
    return this.#context.ensemble.manual.questions();
  }

  /** Replies to a question. If the run has stopped, the reply is kept for when it goes on. */
  answer(id: string, text: string): void {
    this.context.ensemble.manual.answer(id, text);
  }

  /** Adds a line to every prompt from the next generation on. The built-in mutator does not read it. */
  hint(text: string): Promise<void> {
    return this.act((context) => changeHints(context, text, true));
  }

  /** Withdraws a hint, or all of them. */
  unhint(text?: string): Promise<void> {
    return this.act((context) => changeHints(context, text, false));
  }

  /** Changes a program by hand. The child is evaluated at once, and breeds in the next generation if it works at all. */
  async edit(id: string, change: Change, { note }: Note = {}): Promise<Candidate> {
    const parent = this.candidate(id);
    const files = applyChange(parent, change, this.task.entry);
    return this.contribute({ by: "human", files, parent: id, island: parent.island, note: noteText(note) });
  }

  /** Writes a candidate's files for you to edit, and returns the entry file's path. Edits already there are kept. */
  checkout(id: string): string {
    return checkOut(this.history, this.candidate(id));
  }

  /** Takes a checkout back as an `edit` of its candidate. Any other file needs a `parent`. */
  async submit(path: string, { note, parent }: Note & { readonly parent?: string } = {}): Promise<Candidate> {
    const checkout = readCheckout(this.history, path, parent);
    return this.edit(checkout.parent, checkout.files, { note });
  }

  /** Adds a program of your own, as `edit` does but with no parent. It lands on island 0 by default. */
  async inject(code: Code, { note, island = 0 }: Note & { readonly island?: number } = {}): Promise<Candidate> {
    const { islands } = this.settings;
    if (!Number.isInteger(island) || island < 0 || island >= islands) {
      throw new Error(`inject: island must be 0 to ${islands - 1}, not ${island}.`);
    }
    const files = completeProgram(this.task, code, "The injected program");
    return this.contribute({ by: "human", files, island, note: noteText(note) });
  }

  /** Removes each part of a program that does not pay in training, and says what each remaining part is worth. */
  async simplify(id: string, options: SimplifyOptions = {}): Promise<Simplification> {
    const { context } = this;
    const result = await this.#actions.run(async (signal) => {
      const simpler = await simplify(context, id, options, (change) => this.#inTurn(change), signal);
      await measureBest(context, signal);
      return simpler;
    });
    this.#notify();
    return result;
  }

  /** Keeps a program among the elites whatever its score. Pinned programs share a quarter of each generation. */
  pin(id: string, options?: Note): Promise<void> {
    return this.#mark("pin", id, options);
  }

  unpin(id: string, options?: Note): Promise<void> {
    return this.#mark("unpin", id, options);
  }

  /** Takes a program out of the archive: it no longer breeds, inspires or counts as the best. Its record stays. */
  ban(id: string, options?: BanOptions): Promise<void> {
    return this.#mark("ban", id, options);
  }

  unban(id: string, options?: BanOptions): Promise<void> {
    return this.#mark("unban", id, options);
  }

  /** A candidate's result on the held-out cases, measured now if it has not been. */
  async heldOut(id: string): Promise<Outcome> {
    const { files, heldOut, score, status } = this.candidate(id);
    if (score === null) throw new Error(`Candidate ${id} failed (${status}), so it has no held-out result.`);
    return heldOut ?? this.#actions.run((signal) => this.context.scorer.score(files, "heldOut", signal));
  }

  /** Scores a candidate on the task's final test. The look is recorded before you see it, and reports list every one. */
  finalTest(id: string, { note }: Note = {}): Promise<Outcome> {
    const { engine, executor, task } = this.context;
    return this.#actions.run(async (signal) => {
      const { files, score, status } = this.candidate(id);
      if (score === null) throw new Error(`Candidate ${id} failed (${status}), so it has no final result.`);
      const outcome = await executor.evaluate(task, files, "finalTest", signal);
      engine.record({ kind: "look", id, outcome, note: noteText(note) });
      this.#notify();
      return outcome;
    });
  }

  /** Branches into a new run in `dir`, or reopens the branch if it is there. */
  override async fork(dir: string, options: ForkOptions = {}): Promise<Run> {
    await this.#actions.settled();
    return super.fork(dir, options);
  }

  /** Calls `listener` on each generation, action, question and answer, and when evolution starts or stops. Returns its undo. */
  on(_event: "change", listener: () => void): () => void {
    return this.#listeners.add(listener);
  }

  /** Stops all work, ends the sandbox's processes, and lets another process open the run. */
  override close(): Promise<void> {
    const closed = new Error(`The run in ${this.dir} was closed.`);
    return (this.#closing ??= (async () => {
      await Promise.all([this.pause(), this.#actions.stop(closed)]);
      await this.#context.close();
      await super.close();
      this.#release();
    })());
  }

  /** @internal Goes on with another task object or other options. If `open` fails, the run keeps the old ones. */
  async refit(open: () => Promise<RunContext>): Promise<void> {
    if (this.running) console.warn(`evosage: the run in ${this.dir} was paused, because it is being opened again.`);
    await this.pause();
    await this.#actions.settled();
    const old = this.#context;
    this.#context = await this.#driver.inTurn(open);
    this.#error = null;
    this.#context.ensemble.manual.onChange = this.#notify;
    await old.close();
    this.#notify();
  }

  async #drive(goal: Goal, background = false): Promise<void> {
    const { context } = this;
    const ahead = context.ensemble.models.length > 0 ? estimate(context, goal) : null;
    if (ahead && ahead.candidates >= LONG_RUN) console.warn(`evosage: ${describeEstimate(ahead)}`);
    const ending = await this.#driver.drive(context, goal, { background });
    if (background && ending instanceof BudgetExhausted) throw ending;
    this.#report(ending);
  }

  #report(ending: Ending): void {
    if (!(ending instanceof BudgetExhausted)) return;
    console.warn(
      `evosage: stopped after generation ${this.generation}. ${ending.message} Reopen the run with a larger budget to go on.`,
    );
  }

  /** @internal Evaluates a program from a person or an agent, and records it between two generations. */
  async contribute(contribution: Contribution, stop?: AbortSignal): Promise<Candidate> {
    const { context } = this;
    const id = await this.#actions.run((own) =>
      contribute(context, contribution, (change) => this.#inTurn(change), stop ? AbortSignal.any([own, stop]) : own),
    );
    this.#notify();
    return this.candidate(id);
  }

  #mark(kind: "pin" | "unpin" | "ban" | "unban", id: string, { note, descendants }: BanOptions = {}): Promise<void> {
    return this.act((context, signal) => mark(context, kind, id, { note: noteText(note), descendants }, signal));
  }

  /** @internal Makes a change between two generations. */
  async act(change: (context: RunContext, signal: AbortSignal) => unknown): Promise<void> {
    const { context } = this;
    await this.#actions.run((signal) => this.#inTurn(() => change(context, signal)));
    this.#notify();
  }

  /** Waits for the generation under way. If that waits for the person in turn, they are told. */
  #inTurn<T>(change: () => T | Promise<T>): Promise<T> {
    const tell = (): void => {
      if (this.questions().length === 0) return;
      stop();
      console.warn(this.#context.ensemble.manual.blockNotice());
    };
    const stop = this.on("change", tell);
    tell();
    return this.#driver.inTurn(() => (stop(), change())).finally(stop);
  }
}

function noteText(note: unknown): string | null {
  return note === undefined || note === null ? null : String(note);
}
