import type { z } from "zod";
import { parseOptions } from "../base/options.js";
import { type Compression, compressInput } from "./upkeep/compress.js";
import type { ModelOption } from "../models/resolve.js";
import { type Hit, searchInput, type SearchOptions } from "./graph/queries.js";
import { type Update, updateInput } from "./upkeep/update.js";
import { validateInput, type Validation } from "./upkeep/validate.js";

export interface ModelUse {
  /** Default: the model given to `openMemory`, if any. `null` uses none. */
  readonly model?: ModelOption | null;
  readonly signal?: AbortSignal;
}

interface Operable {
  search(query: string, options: SearchOptions): Promise<Hit[]>;
  update(input: Update, use: ModelUse): Promise<unknown>;
  compress(input: Compression, use: ModelUse): Promise<unknown>;
  validate(input: Validation): Promise<unknown>;
}

/** Something that a memory does, in the shape of a tool. `z.toJSONSchema(schema)` gives its parameters. */
export interface Operation {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodType;
  /** Checks its input, and returns data that JSON can hold. */
  run(input: unknown, use?: ModelUse): Promise<unknown>;
}

export function memoryOperations(memory: Operable, defaults: ModelUse = {}): Operation[] {
  return [
    {
      name: "search_memory",
      description:
        "Find facts in long-term memory, best first. Ask in plain words, with any names and dates. " +
        "Superseded facts are left out unless you give asOf, at or history.",
      schema: searchInput,
      async run(input) {
        const { query, ...options } = parseOptions(searchInput, input, "search_memory");
        // Only what a model can use, since it pays for every token.
        return (await memory.search(query, options)).map(({ id, text, speaker, source, inferred, cut, at, until }) => ({
          ...{ id, text, speaker, source, at, until },
          ...(inferred && { inferred }),
          ...(cut && { cut }),
        }));
      },
    },
    {
      name: "update_memory",
      description:
        "Keep a fact for later runs, with its source. A repeated fact is merged. " +
        "To correct or replace facts, search first and give their ids as supersedes.",
      schema: updateInput,
      run: (input, use) => memory.update(input as Update, { ...defaults, ...use }),
    },
    {
      name: "compress_memory",
      description: "Summarise some facts, a thread or a run's events; give one of the three. The originals are kept.",
      schema: compressInput,
      run: (input, use) => memory.compress(input as Compression, { ...defaults, ...use }),
    },
    {
      name: "validate_memory",
      description: "List contradictions, dangling links and stale facts in long-term memory. It changes nothing.",
      schema: validateInput,
      run: (input) => memory.validate(input as Validation),
    },
  ];
}
