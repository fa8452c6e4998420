// What an action did, in a sentence for the page.
import type { Run } from "../../evolution/run.js";
import { MANUAL } from "../../models/manual.js";
import { count, formatScore, shorten } from "../../views/shared/text.js";

export interface Report {
  readonly text: string;
  readonly isError?: boolean;
}

/** What the last generation made, and what became of each reply from a person that gave no working program. */
export function generationReport(run: Run): Report {
  const { history, generation } = run;
  const made = history
    .entries(history.moment(Math.max(0, generation - 1)).upto, history.moment(generation).upto)
    .filter((entry) => entry.generation === generation);
  const failed = made.filter(({ score }) => score === null);
  const best = run.best();
  const progress = best.generation === generation ? "A new best" : "The best is still";
  const replies = failed
    .filter(({ proposer }) => proposer === MANUAL)
    .map(
      ({ id, status, reason }) => `\nYour reply gave ${id}, which failed (${status}): ${shorten(reason ?? "", 400)}`,
    );
  const facts = `${count(made.length, "candidate")}, ${failed.length} failed. ${progress} ${best.id}, ${formatScore(best)}.`;
  return { text: `Generation ${generation}: ${facts}${replies.join("")}`, isError: replies.length > 0 };
}

/** Bans or unbans, and says how many that took. */
export async function banReport(
  run: Run,
  verb: "ban" | "unban",
  id: string,
  options: { readonly note?: string; readonly descendants?: boolean },
): Promise<Report> {
  const before = run.population().banned.size;
  await run[verb](id, options);
  const after = run.population().banned.size;
  const others = Math.abs(after - before) - 1;
  const done = `${verb === "ban" ? "Banned" : "Unbanned"} ${id}${others > 0 ? ` and ${count(others, "other")}` : ""}`;
  return { text: `${done}. Banned now: ${count(after, "program")}.` };
}
