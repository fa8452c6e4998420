import type { Budget } from "../../models/budget/budget.js";
import type { Model, ModelReply, ModelRequest } from "../../models/model.js";
import type { Files } from "../../sandbox/program.js";
import type { Tally } from "../population/experience.js";
import type { Candidate, Outcome } from "../program/candidate.js";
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

/** All that a proposer may base a proposal on. The same request must give the same proposal. */
export interface ProposalRequest {
  readonly goal: string;
  /** The path of the entry file within each candidate's `files`. */
  readonly entry: string;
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
  /** This proposer's record by operator. */
  readonly operators: Readonly<Record<string, Tally>>;
  readonly guidance: Guidance;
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
