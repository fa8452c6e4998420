import { type Context, createContext, runInContext } from "node:vm";

let context: Context | undefined;

/** Stops synchronous work that runs too long, as a regular expression written by a model can. */
export function withDeadline<T>(seconds: number, what: string, work: () => T): T {
  try {
    context ??= createContext();
    return runInContext("work()", Object.assign(context, { work }), { timeout: seconds * 1000 }) as T;
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error(`${what} took more than ${seconds} s. Simplify its regular expression.`, { cause: error });
  }
}
