import type { Candidate } from "./candidate.js";
import { withCarried, withoutCarried } from "./carry.js";
import { fingerprint } from "./fingerprint.js";
import type { History } from "./history/history.js";
import type { Plan } from "./plan.js";
import type { ProposalRequest } from "./proposer.js";
import { Random } from "./random.js";
import { hashFiles } from "./source.js";

/** The part of a proposer's request that follows from the plan alone. */
export type Assignment = Omit<ProposalRequest, "ask" | "reject" | "evaluate" | "signal">;

/** Loads candidates for proposers, once each. Held-out results are withheld, so that none can be steered by them. */
export function loader(history: History): (id: string) => Candidate {
  const loaded = new Map<string, Candidate>();
  return (id) => {
    if (!loaded.has(id)) {
      const candidate = history.candidate(id);
      loaded.set(id, { ...candidate, files: withoutCarried(history, candidate.files), heldOut: null });
    }
    return loaded.get(id)!;
  };
}

export function assignmentOf(history: History, plan: Plan, slot: number, load = loader(history)): Assignment {
  const { goal, generation, hints, lessons, recalled, upto } = plan;
  const { parent, inspirations, stall, operators, boldness, advice } = plan.slots[slot];
  return {
    goal,
    entry: history.entryPath,
    parent: load(parent),
    inspirations: inspirations.map(load),
    generation,
    slot,
    random: new Random(plan.seed, generation, slot),
    stall,
    operators,
    guidance: { boldness, hints, lessons, recalled, advice },
    isKnown(proposed) {
      const files = withCarried(history, proposed, plan.best);
      return plan.rejectSimilar
        ? history.similar(fingerprint(files), upto) !== undefined
        : history.knows(hashFiles(files), upto);
    },
  };
}
