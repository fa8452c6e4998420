import type { Entry } from "../history/history.js";

/** Says so when proposals fail, and ends a run that is getting nothing for its effort. */
export class Watchdog {
  /** The proposals since the last one that gave a new working program. */
  #fruitless: Entry[] = [];

  constructor(private readonly patience: number) {}

  /** Takes a completed generation. */
  observe(entries: readonly Entry[]): void {
    for (const entry of entries) {
      if (entry.status === "screened" || (entry.score !== null && entry.duplicateOf === null)) this.#fruitless = [];
      else this.#fruitless.push(entry);
    }
    if (this.#fruitless.length >= Math.max(this.patience, entries.length)) {
      throw new Error(
        `The last ${this.#fruitless.length} proposals all failed to give a new working program, so the run has stopped. ` +
          `It can go on, and the option patience sets this limit.\n${commonest(this.#fruitless)}`,
      );
    }
    if (entries.every(({ score, status }) => score === null && status !== "screened")) {
      const { generation } = entries[0];
      console.warn(
        `evosage: all ${entries.length} proposals of generation ${generation} failed.\n${commonest(entries)}`,
      );
    }
  }
}

/** The three commonest statuses, each with one reason. */
function commonest(entries: readonly Entry[]): string {
  const groups = new Map<string, { count: number; reason: string }>();
  for (const entry of entries) {
    const [status, reason] =
      entry.reason === null ? ["duplicate", "the run has this program"] : [entry.status, entry.reason];
    groups.set(status, { count: (groups.get(status)?.count ?? 0) + 1, reason });
  }
  return [...groups]
    .sort(([, a], [, b]) => b.count - a.count)
    .slice(0, 3)
    .map(([status, { count, reason }]) => `  ${count} × ${status}: ${reason.split("\n")[0].slice(0, 300)}`)
    .join("\n");
}
