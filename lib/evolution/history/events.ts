import type { BudgetLimits } from "../../models/budget/budget.js";
import type { Commands, Isolation } from "../../sandbox/program.js";
import type { Outcome } from "../program/candidate.js";
import type { Tree } from "../program/patch.js";
import type { Settings } from "./settings.js";

/** What a history keeps of its task. */
export interface TaskRecord {
  readonly name: string;
  readonly version: string;
  readonly options: Readonly<Record<string, unknown>>;
  readonly goal: string;
  readonly entry: string;
  readonly carry?: string;
  readonly commands?: Commands;
  readonly addsFiles?: boolean;
  readonly tree?: Tree;
  readonly noisy: boolean;
  readonly repeats: number;
}

/** Where and how the scores were computed. None of it changes what a run does. */
export interface Environment {
  readonly evosage: string;
  readonly node: string;
  readonly platform: string;
  readonly isolation: Isolation;
  /** Sandbox processes on the run's own machine: 0 if a cluster evaluates. */
  readonly workers: number;
}

/** The run whose history holds a shared budget's account. */
export interface AccountHome {
  /** Its folder, relative to this run's. */
  readonly path: string;
  readonly run: string;
}

/** What a model made of the search so far. */
export interface Reflection {
  /** Replaces the lessons in later prompts. */
  readonly lessons?: string;
  /** A new meta-prompt, which stays in use for as long as its children gain. */
  readonly advice?: string;
}

export type PaidReflection = Reflection & { readonly usd: number; readonly tokens: number };

/** Something that happened to a run. */
export type Happening =
  | { readonly kind: "created"; readonly run: string }
  | { readonly kind: "forked"; readonly run: string; readonly from: string; readonly rescored: boolean }
  | { readonly kind: "task"; readonly task: TaskRecord }
  | { readonly kind: "settings"; readonly settings: Settings }
  | { readonly kind: "environment"; readonly environment: Environment }
  | { readonly kind: "baselines"; readonly hashes: Readonly<Record<string, string>> }
  | { readonly kind: "budget"; readonly limits: BudgetLimits; readonly home: AccountHome | null }
  | { readonly kind: "generation"; readonly seconds: number; readonly reflection?: PaidReflection }
  | { readonly kind: "hints"; readonly hints: readonly string[] }
  /** Lessons of earlier runs, in full, so that the run never needs the memory again. They replace those before. */
  | { readonly kind: "recalled"; readonly lessons: readonly string[]; readonly sources: readonly string[] }
  | { readonly kind: "look"; readonly id: string; readonly outcome: Outcome; readonly note: string | null }
  | { readonly kind: "edit" | "inject" | "simplify" | "tune"; readonly note: string | null }
  | { readonly kind: "pin" | "unpin" | "ban" | "unban"; readonly ids: readonly string[]; readonly note: string | null };

export type RunEvent = Happening & {
  /** Its place in the history, from 1. */
  readonly seq: number;
  /** The generation that it completed, or else the last one completed before it. */
  readonly generation: number;
  /** How many candidates the run had after it. */
  readonly upto: number;
  /** The time, in ISO 8601. */
  readonly at: string;
};

export type EventOf<Kind extends Happening["kind"]> = RunEvent & { readonly kind: Kind };

/** The ids that are pinned, or banned, after these events. */
export function marked(events: readonly RunEvent[], mark: "pin" | "ban"): Set<string> {
  const ids = new Set<string>();
  for (const event of events) {
    if (event.kind === mark) event.ids.forEach((id) => ids.add(id));
    if (event.kind === `un${mark}` && "ids" in event) event.ids.forEach((id) => ids.delete(id));
  }
  return ids;
}
