import type { RunOptions } from "../../evolution/options.js";
import type { Evaluation, TaskDefinition } from "../../evolution/task/task.js";
import type { Driver } from "./driver.js";
import type { Values } from "./json.js";

/** The options of a run that go with a config's models. */
export type ConfiguredModels = Pick<RunOptions, "ensemble" | "prompt" | "budget">;

/** What one tool's settings come to. */
export interface Reading {
  readonly goal?: string;
  /** The limit on each call of the evaluator. */
  readonly seconds: number;
  /** The settings that a score depends on. */
  readonly scoring: Values;
  readonly search: TaskDefinition["search"];
  /** Undefined if the config names no model. */
  readonly models?: (apiKey: string | undefined) => ConfiguredModels;
  /** The name of the file in which the evaluator finds the program, without its suffix. */
  readonly stem: string;
  evaluate(driver: Driver): Promise<Evaluation>;
}
