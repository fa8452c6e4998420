import { type Model, ModelError, type ModelRequest } from "./model.js";
import { readRecording, type Take } from "./recording.js";
import { hashRequest } from "./request-hash.js";

export interface ReplayOptions {
  /**
   * `prompt`: a request gets the reply that it got when recorded. `order`: replies are served in the order recorded,
   * whatever is asked, for a demonstration that must outlast a change of wording. Default `prompt`.
   */
  readonly match?: "prompt" | "order";
}

/** Finds the take for a request, or says why there is none. */
type Finder = (request: ModelRequest, label?: string) => Take | string;

/** A model that answers from a file of `recordModel`, and connects to nothing. Its name is `replay:<model>`. */
export function replayModel(path: string, { match = "prompt" }: ReplayOptions = {}): Model {
  if (match !== "prompt" && match !== "order") throw new Error(`match must be "prompt" or "order", not ${match}.`);
  const { header, takes } = readRecording(path);
  const find = match === "prompt" ? byPrompt(takes) : inOrder(takes);
  return {
    name: `replay:${header.model}`,
    // The recorded price makes a budget and a bandit act as they did.
    price: header.price,
    replayed: true,
    maxTokens: header.maxTokens,
    async complete(request, { signal, onText, label } = {}) {
      signal?.throwIfAborted();
      const take = find(request, label);
      if (typeof take === "string") throw new Error(`The recording ${path} has no reply for ${take}`);
      if (!take.reply) throw new ModelError(take.error!.kind, `Replayed: ${take.error!.message}`, 0);
      onText?.(take.reply.message.text);
      return structuredClone(take.reply);
    },
  };
}

function byPrompt(takes: readonly Take[]): Finder {
  const keyOf = (request: ModelRequest, label = ""): string => `${label} ${hashRequest(request)}`;
  const groups = new Map<string, Take[]>();
  for (const take of takes) {
    const key = keyOf(take.request, take.label);
    groups.set(key, [...(groups.get(key) ?? []), take]);
  }
  const served = new Map<string, number>();
  return (request, label) => {
    const key = keyOf(request, label);
    const group = groups.get(key);
    if (!group) return describeMiss(takes, request, label);
    const replies = group.filter(({ reply }) => reply);
    // A label names one call, so neither timing nor a restart can change which reply it gets.
    if (label || replies.length === 0) return replies.at(-1) ?? group.at(-1)!;
    const count = served.get(key) ?? 0;
    served.set(key, count + 1);
    return replies[count] ?? `another repeat of a prompt that it answers ${replies.length} time(s).`;
  };
}

/** A reply that followed up an earlier one is kept for that, so that a retry does not shift the rest. */
function inOrder(takes: readonly Take[]): Finder {
  const previous = ({ messages }: ModelRequest): string | undefined =>
    messages.findLast(({ role }) => role === "assistant")?.text;
  const left = takes.filter(({ reply }) => reply);
  const total = left.length;
  return (request) => {
    const index = [previous(request), undefined]
      .map((text) => left.findIndex((take) => previous(take.request) === text))
      .find((found) => found >= 0);
    return index === undefined
      ? `this request: ${total - left.length} of its ${total} are used, and no other fits.`
      : left.splice(index, 1)[0];
  };
}

/** Shows where a request first departs from the one that was recorded in its place. */
function describeMiss(takes: readonly Take[], request: ModelRequest, label?: string): string {
  const linesOf = ({ system, messages }: ModelRequest): string[] =>
    [system ?? "", ...messages.map(({ text }) => text)].join("\n").split("\n");
  const asked = linesOf(request);
  const [nearest] = takes
    .filter((take) => take.label === label)
    .map((take) => linesOf(take.request))
    .map((lines) => ({ lines, at: asked.findIndex((line, index) => line !== lines[index]) }))
    .sort((a, b) => b.at - a.at);
  const quote = (line = ""): string => JSON.stringify(line.slice(0, 120));
  const difference =
    nearest?.at >= 0 ? ` It has ${quote(asked[nearest.at])} where ${quote(nearest.lines[nearest.at])} stood.` : "";
  return (
    `this prompt${label ? ` (${label})` : ""}.${difference} ` +
    "A replay needs the task, seed, settings and hints of the recorded run, and ends where that ended."
  );
}
