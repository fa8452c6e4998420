import { z } from "zod";
import { parseOptions } from "../../../base/options.js";
import type { Proposer } from "../proposer.js";
import type { Breeder } from "./breeder.js";
import type { Level } from "./outline.js";

const LEVELS: readonly Level[] = ["constants", "operators", "structure", "crossover"];

export interface MutatorOptions {
  /** The kinds of change that it may make. Default: all four. */
  readonly levels?: readonly Level[];
}

/** The proposer that needs no model: it makes random changes to the syntax tree of a program's editable blocks. */
export function mutator(options: MutatorOptions = {}): Proposer {
  const schema = z.strictObject({ levels: z.array(z.enum(LEVELS)).min(1).optional() });
  const { levels = LEVELS } = parseOptions(schema, options, "mutator");
  let breeder: Promise<Breeder> | undefined;
  return {
    name: "mutator",
    origin: "mutator",
    async propose(request) {
      // The parser is loaded on first use, to keep importing the package quick.
      breeder ??= import("./breeder.js").then(({ Breeder }) => new Breeder(LEVELS.filter((at) => levels.includes(at))));
      return (await breeder).propose(request);
    },
  };
}
