import type { Budget } from "../../models/budget/budget.js";
import type { Model, ModelReply, ModelRequest } from "../../models/model.js";
import type { Commands, Files } from "../../sandbox/program.js";
import type { Tally } from "../population/experience.js";
import type { Candidate, Outcome } from "../program/candidate.js";
import type { Project } from "../task/task.js";
import type { Random } from "../../base/random.js";

/** What steers a model, beside the programs. */
export interface Guidance {
  /** From 0 to 1: high early in a run and in a stall, low while it is refining. */
  readonly boldness: number;
  /** What the researcher has said. */
  readonly hints: readonly string[];
  /** What a model last concluded from the run. */
  readonly lessons: string | null;
  /** Lessons of earlier runs. */
  readonly recalled?: readonly string[];
  /** This slot's meta-prompt, which may be empty. */
  readonly advice: string;
}

/** Where a task's programs run, and what they are up against. */
export interface Setting {
  readonly language: string;
  /** Whether candidates are texts, such as prompts, which nothing runs. */
  readonly isText: boolean;
  /** Such a task runs commands of its own, and its goal states their limits. */
  readonly isRepository?: boolean;
  /** The interpreter or compiler, such as `Python 3.12.1`, and Python's packages, where they are known. */
  readonly version?: string;
  readonly packages?: readonly string[];
  readonly commands?: Commands;
  /** The limits on one evaluation. */
  readonly seconds: number;
  readonly memoryMB: number;
  readonly initialScore: number;
  /** Their training scores, by name. */
  readonly baselines: Readonly<Record<string, number>>;
}

/** An earlier child, which may have failed. */
export interface Attempt {
  readonly child: Candidate;
  readonly parentScore: number;
}

/** What a programmer would ask before starting. The built-in mutator's children are left out of it. */
export interface Briefing {
  readonly setting: Setting;
  /** What the parent's evaluation took, by the clock. */
  readonly seconds: number | null;
  /** The latest children of this parent, oldest first. */
  readonly tried: readonly Attempt[];
  /** The latest children of other parents, oldest first. */
  readonly elsewhere: readonly Attempt[];
  /** The run's best score. */
  readonly bestScore: number;
  /** Candidates since the best score last rose by more than a trifle. */
  readonly plateau: number;
}

/** All that a proposer may base a proposal on. The same request must give the same proposal. */
export interface ProposalRequest {
  readonly goal: string;
  /** The path of the entry file within each candidate's `files`. */
  readonly entry: string;
  /** Whether a child may have files that its parent lacks. */
  readonly addsFiles?: boolean;
  /** @internal */
  readonly project?: Project;
  /** The program from which the run began. */
  readonly initial?: Candidate;
  readonly parent: Candidate;
  /** Other good programs, best first, without their held-out results. */
  readonly inspirations: readonly Candidate[];
  readonly generation: number;
  /** The position within the generation. */
  readonly slot: number;
  /** This slot's own stream of random numbers. */
  readonly random: Random;
  /** How many candidates the slot's island has had since its best score last rose. */
  readonly stall: number;
  /** Whether a fifth or more of the run's recent children scored exactly as their parents did. */
  readonly isFlat: boolean;
  /** This proposer's record by operator. */
  readonly operators: Readonly<Record<string, Tally>>;
  readonly guidance: Guidance;
  briefing(): Briefing;
  /** Whether the run already holds this program, or a near-duplicate that it would reject. */
  isKnown(files: Files): boolean;
  /**
   * Asks a model, with retries. The exchange is recorded, and a recorded reply is never requested again. `turn` tells
   * the request from the slot's others in place of its content, where that can vary, as a command's output does.
   */
  ask(model: Model, request: ModelRequest, turn?: string): Promise<ModelReply>;
  /** Scores a program on the training cases, without making it a candidate. */
  evaluate(files: Files): Promise<Outcome>;
  /** Records why the last reply to `ask` could not be used. It does not fail the candidate. */
  reject(reason: string): void;
  /** @internal The run's budget, whose clock runs meanwhile. */
  readonly budget: Budget;
  readonly signal: AbortSignal;
}

export type Proposal = {
  /** The kind of change, which `operators` is keyed by. Default `change`. */
  readonly operator?: string;
  /** The ids of inspirations that gave material to the child. */
  readonly donors?: readonly string[];
  readonly note?: string;
  /** Called once if the program crashes or breaks the task's rules. A program that it proposes takes that one's place. */
  repair?(outcome: Outcome): Promise<Proposal | undefined>;
} & ({ readonly files: Files } | { readonly status: string; readonly reason: string });

/** Makes a child from a parent. Give one as a run's `model`, or as a member of its `ensemble`. */
export interface Proposer {
  /** The `proposer` of its candidates. */
  readonly name: string;
  /** The `origin` of its candidates. Default `custom`. */
  readonly origin?: string;
  /** The model that it asks through `request.ask`, so that the budget knows of it before any call. */
  readonly model?: Model;
  /** A string is the new text of the entry file. A proposal that fails has a status and a reason; an exception stops the run. */
  propose(request: ProposalRequest): Proposal | string | Promise<Proposal | string>;
}
