import { inspect } from "node:util";
import { BudgetExhausted } from "../../models/budget/budget.js";
import type { Files } from "../../sandbox/program.js";
import { scoreInStages } from "../evaluation/cascade.js";
import type { Draft } from "../history/entries.js";
import { checkEdit } from "../program/blocks.js";
import { failure, type Metrics, type Outcome } from "../program/candidate.js";
import { withoutCarried } from "../program/carry.js";
import { fingerprint } from "../program/fingerprint.js";
import { hashFiles, MAX_PROGRAM_SIZE, sizeOf } from "../program/source.js";
import { Conversation, isPassing } from "../proposers/conversation.js";
import { judgeRequest, readRatings } from "../proposers/prompting/judge.js";
import type { Proposal, Proposer } from "../proposers/proposer.js";
import type { RunContext } from "./context.js";
import type { Plan } from "./plan.js";
import { type Assignment, assignmentOf, type Supplies } from "./request.js";

type Checked = { files: Files; failure?: undefined } | { files: Files | null; failure: Outcome };

/** The steps that make the child of one slot of a plan. `makeGeneration` takes them in order. */
export class Child {
  readonly #proposer: Proposer;
  readonly #assignment: Assignment;
  readonly #conversation: Conversation;

  constructor(
    private readonly context: RunContext,
    private readonly plan: Plan,
    private readonly slot: number,
    private readonly supplies: Supplies,
    private readonly signal: AbortSignal,
  ) {
    this.#proposer = context.ensemble.proposers.find(({ name }) => name === plan.slots[slot].proposer)!;
    this.#assignment = assignmentOf(context.history, plan, slot, supplies);
    this.#conversation = new Conversation(context, { generation: plan.generation, slot }, signal);
  }

  async propose(): Promise<Proposal> {
    const { context, supplies, signal } = this;
    const { parent, entry } = this.#assignment;
    try {
      const proposal = await this.#proposer.propose({
        ...this.#assignment,
        ask: (...args) => this.#conversation.ask(...args),
        reject: (reason) => this.#conversation.reject(reason),
        evaluate: (files) => context.scorer.score(supplies.withCarried(files), "train", signal),
        budget: context.budget,
        signal,
      });
      if (typeof proposal === "string") return { files: { ...parent.files, [entry]: proposal } };
      const fault = faultOf(proposal, this.#assignment);
      if (!fault) return proposal;
      const shown = inspect(proposal, { depth: 1, maxStringLength: 40, breakLength: Infinity });
      throw new Error(`The proposer ${this.#proposer.name} returned ${shown}, ${fault}.`);
    } catch (error) {
      signal.throwIfAborted();
      if (!isPassing(error)) throw error;
      return { operator: "none", status: `model-${error.kind}`, reason: error.message };
    }
  }

  /** The program to evaluate, or why it is turned away. */
  check(proposal: Proposal): Checked {
    if (!("files" in proposal)) return { files: null, failure: failure(proposal.status, proposal.reason) };
    const files = this.supplies.withCarried(proposal.files);
    const fault =
      sizeOf(files) > MAX_PROGRAM_SIZE
        ? `the program is longer than ${MAX_PROGRAM_SIZE} characters`
        : checkEdit(this.#assignment.parent.files, proposal.files);
    if (fault) return { files: null, failure: failure("rejected", fault) };
    const [{ history }, { rejectSimilar, upto }] = [this.context, this.plan];
    const twin = rejectSimilar ? history.similar(fingerprint(files), upto) : undefined;
    if (!twin || history.original(hashFiles(files), upto) !== undefined) return { files };
    return {
      files,
      failure: failure("near-duplicate", `it differs from ${twin} only in comments, layout or local names`),
    };
  }

  /** A judge's ratings never change the score, nor a metric that the evaluator measured. */
  async evaluate(files: Files): Promise<Outcome> {
    const { task, history, scorer } = this.context;
    const { parent } = this.#assignment;
    // A stage scores the parent as it was evaluated, with the file that it carried.
    const { files: evaluated } = task.carry && task.cascade ? history.candidate(parent.id) : parent;
    const outcome = await scoreInStages(task, scorer, { child: files, parent: evaluated }, this.signal);
    return outcome.score === null
      ? outcome
      : { ...outcome, metrics: { ...(await this.#ratings(files)), ...outcome.metrics } };
  }

  draft({ donors = [], operator = "change", note }: Proposal, files: Files | null, outcome: Outcome): Draft {
    const { name, origin = "custom", model } = this.#proposer;
    const { island, parent, advice } = this.plan.slots[this.slot];
    const { exchanges, cost } = this.#conversation;
    const made = { origin, proposer: name, operator, note: note ?? null, advice: model ? advice : null };
    return { island, parents: [parent, ...donors], ...made, exchanges, ...cost, files, outcome };
  }

  async #ratings(files: Files): Promise<Metrics> {
    const { task, ensemble } = this.context;
    if (!ensemble.judge) return {};
    const { model, metrics } = ensemble.judge;
    try {
      const request = judgeRequest(task.goal, metrics, withoutCarried(task, files));
      return readRatings(metrics, await this.#conversation.consult(model, request));
    } catch (error) {
      // The child has been paid for, so it is kept without ratings.
      if (error instanceof BudgetExhausted) return {};
      throw error;
    }
  }
}

/** Why a proposer's result cannot be recorded, if it cannot. */
function faultOf(proposal: Proposal, { inspirations }: Assignment): string | undefined {
  if (!isProposal(proposal)) return "not code, { files } or { status, reason }";
  if (!("files" in proposal) && proposal.status === "ok") return 'but the status "ok" needs a program';
  const { donors = [] } = proposal;
  const isInspiration = (donor: string): boolean => inspirations.some(({ id }) => id === donor);
  if (!Array.isArray(donors) || !donors.every(isInspiration)) return "but donors must list ids of its inspirations";
}

function isProposal(value: Proposal): boolean {
  if (typeof value !== "object" || value === null) return false;
  const texts = "files" in value ? Object.values(value.files ?? [null]) : [value.status, value.reason];
  return texts.every((text) => typeof text === "string");
}
