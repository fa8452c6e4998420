import { z } from "zod";
import { packageFile } from "../../base/package.js";
import { ProgramError } from "../../sandbox/program.js";
import { Invalid } from "./verify/problem.js";

/** The text of a program in programs/. */
export const programText = (name: string): string => packageFile(`lib/tasks/gallery/programs/${name}.ts`);

export interface InitialOption {
  /** The text of `main.ts` to start from. Default: the task's plain program. */
  readonly initial?: string;
}

export const initialOption = { initial: z.string().min(1).optional() };

/** Runs a check of what a program returned, so that a broken rule is the program's failure. */
export function judge<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof Invalid ? new ProgramError("invalid", error.message) : error;
  }
}
