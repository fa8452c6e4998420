import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { parseOptions } from "../../base/options.js";
import { packageFile } from "../../base/package.js";
import type { Evaluator, Task } from "../../evolution/task/task.js";
import { defineTask } from "../../evolution/define-task.js";
import { type InitialOption, initialOption, judge, programText } from "./sources.js";
import { type BinInstance, binpack as problem, excess } from "./verify/binpack.js";

export interface BinpackOptions extends InitialOption {
  /**
   * The seeded instances in datasets/: `uniform` (default) has 20 of 500 items from 20 to 100 in bins of 150, as OR3
   * does; `weibull` has 5 of 5,000 items in bins of 100. Each family has as many again held out.
   */
  readonly family?: "uniform" | "weibull";
  /** Your own training instances. */
  readonly instances?: readonly BinInstance[];
  /** Your own held-out instances. Default: the family's, or none beside your own training instances. */
  readonly heldOut?: readonly BinInstance[];
}

const schema = z.strictObject({
  family: z.enum(["uniform", "weibull"]).default("uniform"),
  instances: z.array(z.unknown()).optional(),
  heldOut: z.array(z.unknown()).optional(),
  ...initialOption,
});

/** The task of improving a heuristic for online bin packing. The score is minus the excess of bins, in per cent. */
export function binpack(options: BinpackOptions = {}): Task {
  const { family, initial, ...own } = parseOptions(schema, options, "tasks.binpack");
  const seeded = (part: string): unknown =>
    JSON.parse(packageFile(`datasets/binpack-${family}-${part}.json`)).instances;
  const training = readInstances(own.instances ?? seeded("train"));
  const kept = own.heldOut ?? (own.instances ? undefined : seeded("held-out"));
  const heldOut = kept === undefined ? undefined : readInstances(kept);
  const bestFit = programText("binpack");
  return defineTask({
    name: "binpack",
    goal:
      "Improve this heuristic for online bin packing. Items arrive one at a time, and each goes at once into the bin " +
      "of highest priority among those that it fits, an empty one included; of equals, the first. The score is minus " +
      "the percentage of bins used beyond the lower bound, so 0 would be perfect. The heuristic should also do well " +
      "on other instances of the same kind.",
    initial: initial ?? bestFit,
    evaluate: packAll(training),
    heldOut: heldOut && packAll(heldOut),
    baselines: { "first fit": "export const priority = (): number => 0;\n", "best fit": bestFit },
    harness: programText("binpack-harness"),
    options: {
      family,
      initial,
      instances: own.instances && digest(training),
      heldOut: own.heldOut && digest(heldOut),
    },
    recheck: "reopen",
  });
}

function readInstances(instances: unknown): readonly BinInstance[] {
  try {
    return problem.read({ instances }).instances.map(({ capacity, items }) => ({ capacity, items }));
  } catch (error) {
    throw new Error(`tasks.binpack: ${(error as Error).message}.`, { cause: error });
  }
}

const digest = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 16);

function packAll(instances: readonly BinInstance[]): Evaluator {
  const sent = instances.map(({ capacity, items }) => ({ capacity, items: Int32Array.from(items) }));
  return async (program) => {
    const packings = await program.call<Int32Array[]>("pack", sent);
    const value = judge(() => excess(instances, packings));
    return {
      score: -value,
      metrics: { excess: value, ...habits(instances, packings) },
      feedback: `It used ${value.toFixed(2)}% more bins than the lower bound.`,
    };
  };
}

/** Of the bins used, the shares that end exactly full, and that were opened for an item that fitted an open bin. */
function habits(instances: readonly BinInstance[], packings: readonly Int32Array[]): { full: number; early: number } {
  let [used, full, early] = [0, 0, 0];
  for (const [k, { capacity, items }] of instances.entries()) {
    const loads = new Int32Array(items.length);
    const binsWithLoad = new Int32Array(capacity + 1);
    for (let i = 0; i < items.length; i++) {
      const before = loads[packings[k][i]];
      if (before > 0) binsWithLoad[before]--;
      else {
        let load = capacity - items[i];
        while (load > 0 && binsWithLoad[load] === 0) load--;
        if (load > 0) early++;
        used++;
      }
      binsWithLoad[(loads[packings[k][i]] += items[i])]++;
    }
    full += binsWithLoad[capacity];
  }
  return { full: full / used, early: early / used };
}
