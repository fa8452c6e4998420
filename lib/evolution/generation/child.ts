import { BudgetExhausted } from "../../models/budget/budget.js";
import type { Files } from "../../sandbox/program.js";
import { checkEdit } from "../program/blocks.js";
import type { Nursery } from "./generation.js";
import { failure, type Outcome } from "../program/candidate.js";
import { scoreInStages } from "../evaluation/cascade.js";
import { Conversation, isPassing } from "../proposers/conversation.js";
import type { Draft } from "../history/entries.js";
import { fingerprint } from "../program/fingerprint.js";
import type { Plan } from "./plan.js";
import { judgeRequest, readRatings } from "../proposers/prompting/judge.js";
import type { Proposal } from "../proposers/proposer.js";
import { assignmentOf, type Supplies } from "./request.js";
import { hashFiles, MAX_PROGRAM_SIZE, sizeOf } from "../program/source.js";

/** One slot of a plan: propose, check the edit, evaluate. */
export async function makeChild(
  nursery: Nursery,
  plan: Plan,
  slot: number,
  supplies: Supplies,
  signal: AbortSignal,
): Promise<Draft> {
  const { island, advice, proposer: name } = plan.slots[slot];
  const proposer = nursery.proposers.find((each) => each.name === name)!;
  const conversation = new Conversation(nursery, { generation: plan.generation, slot }, signal);
  const assignment = assignmentOf(nursery.history, plan, slot, supplies);

  const proposal = await proposer
    .propose({
      ...assignment,
      ask: conversation.ask.bind(conversation),
      reject: conversation.reject.bind(conversation),
      evaluate: (files) => nursery.scorer.score(supplies.withCarried(files), "train", signal),
      budget: nursery.budget,
      signal,
    })
    .catch((error): Proposal => {
      signal.throwIfAborted();
      if (!isPassing(error)) throw error;
      return { operator: "none", status: `model-${error.kind}`, reason: error.message };
    });

  const draft = (files: Files | null, outcome: Outcome): Draft => ({
    island,
    parents: [assignment.parent.id, ...(proposal.donors ?? [])],
    origin: proposer.origin,
    proposer: name,
    operator: proposal.operator,
    note: proposal.note ?? null,
    advice: proposer.model ? advice : null,
    exchanges: conversation.exchanges,
    ...conversation.cost,
    files,
    outcome,
  });
  if (!("files" in proposal)) return draft(null, failure(proposal.status, proposal.reason));
  const child = supplies.withCarried(proposal.files);
  const fault =
    sizeOf(child) > MAX_PROGRAM_SIZE
      ? `the program is longer than ${MAX_PROGRAM_SIZE} characters`
      : checkEdit(assignment.parent.files, proposal.files);
  if (fault) return draft(null, failure("rejected", fault));
  const twin = nearDuplicateOf(nursery, plan, child);
  if (twin)
    return draft(child, failure("near-duplicate", `it differs from ${twin} only in comments, layout or local names`));
  // A stage scores the parent as it was evaluated, with the file that it carried.
  const { carry, cascade } = nursery.task;
  const { files: parent } = carry && cascade ? nursery.history.candidate(assignment.parent.id) : assignment.parent;
  const outcome = await scoreInStages(nursery.task, nursery.scorer, { child, parent }, signal);
  return draft(child, await judged(nursery, conversation, proposal.files, outcome));
}

function nearDuplicateOf({ history }: Nursery, { rejectSimilar, upto }: Plan, files: Files): string | undefined {
  const twin = rejectSimilar ? history.similar(fingerprint(files), upto) : undefined;
  return twin && history.original(hashFiles(files), upto) === undefined ? twin : undefined;
}

/** Adds the judge's ratings to the metrics. They never change the score, nor a metric that the evaluator measured. */
async function judged(
  { judge, task }: Nursery,
  conversation: Conversation,
  files: Files,
  outcome: Outcome,
): Promise<Outcome> {
  if (!judge || outcome.score === null) return outcome;
  const reply = await conversation
    .consult(judge.model, judgeRequest(task.goal, judge.metrics, files))
    .catch((error) => {
      // The child has been paid for, so it is kept without ratings.
      if (error instanceof BudgetExhausted) return "";
      throw error;
    });
  return { ...outcome, metrics: { ...readRatings(judge.metrics, reply), ...outcome.metrics } };
}
