import type { Exchange } from "../../evolution/history/exchanges.js";
import type { AsOf } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import type { Message } from "../../models/model.js";
import { heading, paragraph, section, verbatim } from "../shared/html.js";
import { checkRun, makerOf, subjectOf } from "./points.js";
import { count, joined, shorten } from "../shared/text.js";
import { type Html, stack } from "../shared/view.js";

export interface ExchangesOptions extends AsOf {
  /** Default: the best. */
  readonly id?: string;
}

const MAX_EXCHANGES = 8;
/** Of a long conversation, the first message and the last are shown, with so many in all. */
const MAX_MESSAGES = 4;

/** The prompts and replies that led to a candidate, with the reason for each reply that was turned down. */
export function exchanges(run: RunRecord, which: string | ExchangesOptions = {}, asOf: AsOf = {}): Html {
  checkRun(run, "exchanges");
  // A candidate may be given in place of its id, and its own generation is no moment.
  const { id, generation } =
    typeof which === "string"
      ? { ...asOf, id: which }
      : "parents" in which
        ? { ...asOf, id: (which as ExchangesOptions).id }
        : which;
  const candidate = subjectOf(run, id, { generation });
  const list = run.exchanges(candidate.id);
  if (list.length === 0) return paragraph(`No model was asked for ${candidate.id} (${makerOf(candidate)}).`);
  return stack(heading(`${count(list.length, "exchange")} for ${candidate.id}`), exchangeList(list));
}

/** The latest of these exchanges. */
export function exchangeList(list: readonly Exchange[]): Html {
  const earlier =
    list.length > MAX_EXCHANGES ? [paragraph(`The last ${MAX_EXCHANGES} of ${count(list.length, "exchange")}.`)] : [];
  return stack(...earlier, ...list.slice(-MAX_EXCHANGES).map(exchangeView));
}

function exchangeView({ generation, slot, model, outcome, error, request, reply, rejection }: Exchange): Html {
  const { system, messages } = request;
  const skipped = Math.max(0, messages.length - MAX_MESSAGES);
  const parts = [
    ...(system ? [textSection("System prompt", system, false)] : []),
    ...messages.slice(0, 1).map((message) => messageView(message, false)),
    ...(skipped > 0 ? [paragraph(`${count(skipped, "message")} left out.`)] : []),
    ...messages.slice(1 + skipped).map((message) => messageView(message, false)),
    ...(reply ? [textSection("Reply", textOf(reply.message), true)] : []),
    ...(error ? [paragraph(`Error: ${error}`)] : []),
    ...(rejection ? [paragraph(`Rejected: ${rejection}`)] : []),
  ];
  const tokens =
    reply?.usage && `${count(reply.usage.input, "token")} in, ${reply.usage.output.toLocaleString("en-US")} out`;
  return section(
    joined(shorten(model, 60), `generation ${generation}, slot ${slot}`, rejection ? "rejected" : outcome, tokens),
    parts,
  );
}

export function messageView(message: Message, open: boolean): Html {
  return textSection(
    { user: "Prompt", assistant: "Earlier reply", tool: "Tool result" }[message.role],
    textOf(message),
    open,
  );
}

function textOf(message: Message): string {
  const calls = message.role === "assistant" ? (message.toolCalls ?? []) : [];
  return [message.text, ...calls.map(({ name, input }) => `${name}(${JSON.stringify(input)})`)]
    .filter(Boolean)
    .join("\n");
}

export function textSection(name: string, text: string, open: boolean): Html {
  return section(joined(name, count(text.length, "character")), [verbatim(text)], { open });
}
