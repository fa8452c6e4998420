import type { Files } from "../../sandbox/program.js";
import type { Candidate } from "../program/candidate.js";
import { NOTHING_CARRIED, withoutCarried } from "../program/carry.js";
import { fingerprint } from "../program/fingerprint.js";
import type { History } from "../history/history.js";
import { settingOf } from "./briefing.js";
import type { RunContext } from "./context.js";
import type { Plan } from "./plan.js";
import type { Attempt, ProposalRequest } from "../proposers/proposer.js";
import { Random } from "../../base/random.js";
import { hashFiles } from "../program/source.js";

/** The part of a proposer's request that follows from the plan alone. */
export type Assignment = Omit<ProposalRequest, "ask" | "reject" | "evaluate" | "budget" | "signal">;

/** What all the slots of a plan need from the history. Each part is read once. */
export interface Supplies {
  /** A candidate for a proposer. Held-out results are withheld, so that none can be steered by them. */
  load(id: string): Candidate;
  /** A proposed program as it is evaluated. */
  withCarried(files: Files): Files;
}

export function suppliesFor(history: History, plan: Plan): Supplies {
  return { load: loader(history), withCarried: carrier(history, plan.best) };
}

function loader(history: History): Supplies["load"] {
  const loaded = new Map<string, Candidate>();
  return (id) => {
    if (!loaded.has(id)) {
      const candidate = history.candidate(id);
      loaded.set(id, { ...candidate, files: withoutCarried(history.task, candidate.files), heldOut: null });
    }
    return loaded.get(id)!;
  };
}

export function assignmentOf(
  context: RunContext,
  plan: Plan,
  slot: number,
  { load, withCarried } = suppliesFor(context.history, plan),
): Assignment {
  const { history } = context;
  const { goal, generation, hints, lessons, recalled, upto } = plan;
  const { parent, inspirations, stall, isFlat, operators, boldness, advice, tried } = plan.slots[slot];
  const attempt = (id: string): Attempt => ({ child: load(id), parentScore: load(load(id).parents[0]).score! });
  return {
    goal,
    entry: history.entryPath,
    addsFiles: history.task.addsFiles,
    project: context.task.project,
    initial: load(history.firstWorking()),
    parent: load(parent),
    inspirations: inspirations.map(load),
    generation,
    slot,
    random: new Random(plan.seed, generation, slot),
    stall,
    isFlat,
    operators,
    guidance: { boldness, hints, lessons, recalled, advice },
    briefing: () => ({
      setting: settingOf(context),
      seconds: history.results.reading(history.entry(parent).hash!, "train")?.seconds ?? null,
      tried: tried.map(attempt),
      elsewhere: plan.latest.filter((id) => load(id).parents[0] !== parent).map(attempt),
      bestScore: load(plan.best).score!,
      plateau: plan.plateau,
    }),
    isKnown(proposed) {
      const files = withCarried(proposed);
      return plan.rejectSimilar
        ? history.similar(fingerprint(files), upto) !== undefined
        : history.knows(hashFiles(files), upto);
    },
  };
}

/** Makes a proposed program into one to evaluate, by adding the artifact of the candidate `from`. */
function carrier(history: History, from: string): (files: Files) => Files {
  const { carry } = history.task;
  if (carry === undefined) return (files) => files;
  const artifact = history.results.artifact(history.entry(from).hash!) ?? NOTHING_CARRIED;
  return (files) => ({ ...files, [carry]: artifact });
}
