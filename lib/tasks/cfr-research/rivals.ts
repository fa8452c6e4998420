import { TaskFault } from "../../evolution/task/task.js";
import { ProgramError } from "../../sandbox/program.js";
import { measuring, type Plan } from "./measure.js";
import { textOf } from "./named-rules.js";

/** The roundings of each game on which a gain must hold. */
export const ROUNDINGS = [0, 1] as const;

/** The least exploitability that a rival reached, and who did. */
export interface Lead {
  readonly rule: string;
  readonly exploitability: number;
}

/** The leads on one game, by rounding and stop. */
export type Leads = readonly (readonly Lead[])[];

/** The rules to beat. Each game is solved with them once, when a score first needs it. */
export class Rivals {
  readonly #leads = new Map<string, Leads>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly rules: Readonly<Record<string, string>>) {}

  /** By game. Every plan must have the same stops. */
  async leads({ games, stops }: Plan, signal: AbortSignal): Promise<Leads[]> {
    const unknown = (): Plan => ({ games: games.filter(({ name }) => !this.#leads.has(name)), stops });
    // In turn, so that evaluations which start together share the work.
    if (unknown().games.length > 0)
      await (this.#queue = this.#queue.catch(() => {}).then(() => this.#solve(unknown(), signal)));
    return games.map(({ name }) => this.#leads.get(name)!);
  }

  async #solve(plan: Plan, signal: AbortSignal): Promise<void> {
    if (plan.games.length === 0) return;
    const results = await measuring(signal, (measureText) =>
      Promise.all(
        Object.entries(this.rules).map(async ([rule, source]) => {
          try {
            return { rule, curves: await Promise.all(ROUNDINGS.map((k) => measureText(textOf(source), plan, k))) };
          } catch (error) {
            if (!(error instanceof ProgramError)) throw error;
            throw new TaskFault(`tasks.cfr: the baseline ${rule} failed (${error.status}): ${error.message}`);
          }
        }),
      ),
    );
    plan.games.forEach(({ name }, game) => {
      const lead = (rounding: number, stop: number): Lead =>
        results
          .map(({ rule, curves }) => ({ rule, exploitability: curves[rounding][game][stop] }))
          .reduce((best, next) => (next.exploitability < best.exploitability ? next : best));
      this.#leads.set(
        name,
        ROUNDINGS.map((rounding) => plan.stops.map((_, stop) => lead(rounding, stop))),
      );
    });
  }
}
