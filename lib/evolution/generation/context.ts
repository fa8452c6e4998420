import type { LimitFunction } from "p-limit";
import type { Budget } from "../../models/budget/budget.js";
import type { Consultant } from "../evaluation/ask.js";
import type { Executor, MachineOptions } from "../evaluation/executor.js";
import type { Scorer } from "../evaluation/scorer.js";
import type { History } from "../history/history.js";
import type { SearchOptions } from "../population/options.js";
import type { Ensemble, ProposerOptions } from "../proposers/ensemble.js";
import type { Task } from "../task/task.js";
import type { Engine } from "./engine.js";

/** All that an open run works with. Reopening a run makes a new one. */
export interface RunContext {
  readonly task: Task;
  readonly options: SearchOptions &
    ProposerOptions &
    MachineOptions & { readonly workers: number; readonly patience: number };
  readonly ensemble: Ensemble;
  readonly executor: Executor;
  readonly consultant: Consultant;
  readonly history: History;
  readonly scorer: Scorer;
  readonly engine: Engine;
  readonly budget: Budget;
  /** Bounds the model calls in flight. */
  readonly limit: LimitFunction;
  /** The candidates whose scores have been checked in this opening. */
  readonly confirmed: Set<string>;
  close(): Promise<void>;
}
