import { availableParallelism } from "node:os";
import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { longSearch } from "../gallery/records/long-search.js";
import type { LongSearchOptions, Progress } from "../gallery/records/search-types.js";
import type { CircuitInput } from "./attempt.js";
import { depthOf } from "./check.js";
import type { Circuit } from "./programs/aig.js";
import { readTable, type TableOption, tableOption } from "./table.js";

export interface CircuitSearchOptions extends Omit<LongSearchOptions<unknown>, "seconds" | "onProgress"> {
  readonly table: TableOption;
  /** The limit of this call's time, by the clock. Default 60, or none if `attempts` is given. */
  readonly seconds?: number;
  /** With the number of workers and of attempts, it fixes the result. Default 1. */
  readonly seed?: number;
  /** Called after each attempt, with the best so far. */
  readonly onProgress?: (progress: CircuitSearch) => void;
}

/** The smallest circuit so far, which has been checked on every row, and what it cost. */
export interface CircuitSearch extends Omit<Progress<unknown>, "best"> {
  readonly circuit: Circuit;
  readonly gates: number;
  readonly depth: number;
}

const schema = z.strictObject({
  table: tableOption,
  seed: z.int().default(1),
  seconds: z.number().positive().optional(),
  attempts: z.int().positive().optional(),
  workers: z.int().min(1).max(1024).default(availableParallelism),
  checkpoint: z.string().min(1).optional(),
  onProgress: z.custom<(progress: CircuitSearch) => void>((f) => typeof f === "function").optional(),
});

/** Searches for the smallest circuit of a truth table on every core. It always completes one attempt. */
export async function findCircuit(options: CircuitSearchOptions): Promise<CircuitSearch> {
  const { table, seed, onProgress, ...given } = parseOptions(schema, options, "findCircuit");
  const describe = ({ best, ...cost }: Progress<Circuit>): CircuitSearch => ({
    ...{ circuit: best!, gates: best!.gates.length, depth: depthOf(best!) },
    ...cost,
  });
  const input = { table: readTable(table), seed };
  const run = (limits: LongSearchOptions<Circuit>): Promise<Progress<Circuit>> =>
    longSearch<CircuitInput, Circuit>(
      {
        ...{ module: "dist/tasks/circuit/attempt.js", input, lag: given.workers },
        cost: ({ gates }) => gates.length,
        isEnough: ({ gates }) => gates.length === 0,
      },
      { ...given, ...limits, onProgress: (progress) => onProgress?.(describe(progress)) },
    );
  const found = await run({ seconds: given.seconds ?? (given.attempts ? undefined : 60) });
  return describe(found.best ? found : await run({ seconds: undefined, attempts: 1 }));
}
