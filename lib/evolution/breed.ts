import { setImmediate } from "node:timers/promises";
import { ModelError } from "../models/model.js";
import type { Files } from "../sandbox/program.js";
import { checkEdit } from "./blocks.js";
import { type Candidate, failure } from "./candidate.js";
import { Conversation, type Switchboard } from "./conversation.js";
import type { Draft } from "./entries.js";
import type { Plan } from "./plan.js";
import type { Proposal, ProposalRequest, Proposer } from "./proposer.js";
import { Random } from "./random.js";
import type { Scorer } from "./scorer.js";
import { hashFiles, MAX_PROGRAM_SIZE, sizeOf } from "./source.js";
import type { Task } from "./task.js";

/** What it takes to make and score children. */
export interface Nursery extends Switchboard {
  readonly task: Task;
  readonly scorer: Scorer;
  readonly proposers: readonly Proposer[];
}

/** Carries out a plan: for each slot, propose, check the edit, evaluate. The drafts are in slot order. */
export async function breed(nursery: Nursery, plan: Plan, signal: AbortSignal): Promise<Draft[]> {
  const loaded = new Map<string, Candidate>();
  // Held-out results are withheld, so that no proposer can be steered by them.
  const load = (id: string): Candidate =>
    loaded.get(id) ?? loaded.set(id, { ...nursery.history.candidate(id), heldOut: null }).get(id)!;

  // Slots start one per turn of the event loop, so that the workers are fed while later children are being proposed.
  let turn: Promise<unknown> = Promise.resolve();
  return Promise.all(
    plan.slots.map(async (_, slot) => {
      await (turn = turn.then(() => setImmediate()));
      signal.throwIfAborted();
      return breedOne(nursery, plan, slot, load, signal);
    }),
  );
}

async function breedOne(
  nursery: Nursery,
  plan: Plan,
  slot: number,
  load: (id: string) => Candidate,
  signal: AbortSignal,
): Promise<Draft> {
  const { task, history, scorer } = nursery;
  const { generation } = plan;
  const { island, stall, operators, ...planned } = plan.slots[slot];
  const proposer = nursery.proposers.find(({ name }) => name === planned.proposer)!;
  const conversation = new Conversation(nursery, { generation, slot }, signal);
  const parent = load(planned.parent);

  const proposal = await propose(proposer, {
    goal: task.goal,
    entry: task.entry,
    parent,
    inspirations: planned.inspirations.map(load),
    generation,
    slot,
    random: new Random(plan.seed, generation, slot),
    stall,
    operators,
    isKnown: (files) => history.original(hashFiles(files), plan.upto) !== undefined,
    ask: (model, request) => conversation.ask(model, request),
    reject: (reason) => conversation.reject(reason),
    signal,
  });

  const fields = {
    island,
    parents: [parent.id, ...(proposal.donors ?? [])],
    origin: proposer.origin,
    proposer: proposer.name,
    operator: proposal.operator,
    note: proposal.note ?? null,
    exchanges: conversation.exchanges,
  };
  if (!("files" in proposal)) return { ...fields, files: null, outcome: failure(proposal.status, proposal.reason) };
  const fault = faultOf(parent.files, proposal.files);
  if (fault) return { ...fields, files: null, outcome: failure("rejected", fault) };
  return { ...fields, files: proposal.files, outcome: await scorer.score(proposal.files, "train", signal) };
}

/** A model that stays out of reach costs one candidate. A wrong key or request would cost them all, so it stops the run. */
async function propose(proposer: Proposer, request: ProposalRequest): Promise<Proposal> {
  try {
    return await proposer.propose(request);
  } catch (error) {
    request.signal.throwIfAborted();
    if (!(error instanceof ModelError) || error.kind === "auth" || error.kind === "rejected") throw error;
    return { operator: "none", status: `model-${error.kind}`, reason: error.message };
  }
}

function faultOf(parent: Files, child: Files): string | null {
  if (sizeOf(child) > MAX_PROGRAM_SIZE) return `the program is longer than ${MAX_PROGRAM_SIZE} characters`;
  return checkEdit(parent, child);
}
