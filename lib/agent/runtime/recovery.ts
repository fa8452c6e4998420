// Telling when an agent is getting nowhere.
import type { Ending } from "../history/events.js";
import type { AgentState, Call } from "../history/state.js";

const WARN_AT = 3;
const STUCK_AT = 6;
const LONGEST_CYCLE = 3;
const MAX_UNUSABLE = 3;

/** A call that takes this many milliseconds and says nothing new is taken to be a wait, not a loop. */
const SLOW = 10_000;

const WAYS_OUT =
  "Try something else: other arguments or another tool, a new split of the task, a stronger model, or going back to " +
  "a snapshot of the workspace, as far as your tools allow. If there is no way, say so and stop.";

/** Why an agent cannot go on as it is. */
export function troubleOf({ reply, unusable, recent }: AgentState): { status: Ending; text: string } | undefined {
  if (reply?.outcome === "refused")
    return { status: "refused", text: `The model declined (${reply.detail ?? "refusal"}).` };
  if (unusable >= MAX_UNUSABLE) {
    return { status: "unusable", text: `${unusable} replies in a row were empty, cut off or malformed.` };
  }
  // Calls of one reply count once, or a model could be stuck without having read the warning.
  const turns = new Set(recent.slice(-STUCK_AT).map(({ id }) => id.replace(/\.\d+$/, "")));
  if (turns.size > 1 && repeats(recent) >= STUCK_AT) {
    return { status: "stuck", text: `${recent.at(-1)!.request.name} was called ${STUCK_AT} times to the same effect.` };
  }
}

/** What to add to the result of the last of these calls. */
export function adviceFor(calls: readonly Call[]): string | undefined {
  const count = repeats(calls);
  if (count >= WARN_AT) return `[You have made this call ${count} times, with the same result. ${WAYS_OUT}]`;
  const failures = calls.length - 1 - calls.findLastIndex(({ result }) => !result?.isError);
  if (failures === WARN_AT) return `[${failures} calls in a row have failed. ${WAYS_OUT}]`;
}

/** How many times over the last calls go round one short cycle, with the same arguments and results. */
function repeats(calls: readonly Call[]): number {
  const last = calls.slice(-STUCK_AT * LONGEST_CYCLE).reverse();
  let most = 1;
  for (let period = 1; period <= LONGEST_CYCLE; period++) {
    let length = period;
    while (length < last.length && isSame(last[length], last[length - period])) length++;
    most = Math.max(most, Math.floor(length / period));
  }
  return most;
}

function isSame(a: Call, b: Call): boolean {
  const isSlow = ({ startedAt = Infinity, result }: Call): boolean => result!.at - startedAt >= SLOW;
  const untimed = ({ result }: Call): string => result!.text.replace(/\b\d{1,9}(\.\d{1,9})? ?m?s\b/g, "");
  const asked = ({ request }: Call): string => JSON.stringify([request.name, request.input]);
  return !isSlow(a) && asked(a) === asked(b) && untimed(a) === untimed(b);
}
