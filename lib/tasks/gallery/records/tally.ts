import type { Checkpoint } from "./checkpoint.js";
import type { LongSearch, Outcome, Progress } from "./search-types.js";

/** The outcomes so far, taken in the order of their attempts. */
export class Tally<Found> {
  readonly waiting = new Map<number, Outcome<Found>>();
  /** The best after each of the latest attempts, as far back as the lag reaches. */
  private bests: readonly (Found | null)[];
  attempts: number;
  private work: number;
  private readonly began = { clock: performance.now(), cpu: process.cpuUsage() };
  private savedAt = this.began.clock;

  constructor(
    private readonly search: LongSearch<unknown, Found>,
    private readonly checkpoint: Checkpoint<Found>,
  ) {
    ({ bests: this.bests, attempts: this.attempts, work: this.work } = checkpoint.state);
    // A file that cannot be written is better found now than in an hour.
    this.save();
  }

  get best(): Found | null {
    return this.bests.at(-1) ?? null;
  }

  startOf(index: number): Found | null {
    const { lag } = this.search;
    if (!lag || index < lag) return null;
    // A checkpoint that was written with a shorter lag does not reach as far back.
    return this.bests.at(index - lag - this.attempts) ?? this.bests[0];
  }

  /** Takes the next outcome, if it is there. */
  advance(): boolean {
    const outcome = this.waiting.get(this.attempts);
    if (!outcome) return false;
    this.waiting.delete(this.attempts++);
    const [{ best, search }, { found, work }] = [this, outcome];
    const isAsGood = found !== null && (best === null || search.cost(found) <= search.cost(best));
    this.bests = [...this.bests, isAsGood ? found : best].slice(-(search.lag ?? 1));
    this.work += work;
    if (performance.now() - this.savedAt > 5000) this.save();
    return true;
  }

  progress(): Progress<Found> {
    const { user, system } = process.cpuUsage(this.began.cpu);
    const { seconds, cpuSeconds } = this.checkpoint.state;
    return {
      best: this.best,
      attempts: this.attempts,
      work: this.work,
      seconds: seconds + (performance.now() - this.began.clock) / 1000,
      cpuSeconds: cpuSeconds + (user + system) / 1e6,
    };
  }

  save(): void {
    const { attempts, work, seconds, cpuSeconds } = this.progress();
    this.checkpoint.save({ bests: this.bests, attempts, work, seconds, cpuSeconds });
    this.savedAt = performance.now();
  }
}
