// An agent at the terminal. Answers, patches and transcripts go to standard output, and all else to standard error.
import { createInterface } from "node:readline";
import type { Agent, AgentResult } from "../agent/agent.js";
import type { Undone } from "../agent/changes/undo.js";
import type { AgentEvent } from "../agent/history/events.js";
import { unwrap } from "../agent/tools/deferred.js";
import { Interrupted } from "../base/interrupt.js";
import { messageOf } from "../base/text.js";
import { count, joined, printable, shorten } from "../views/shared/text.js";

const HELP = `Type a task, or an answer to the agent. Ctrl-C interrupts its work.
  /go            go on with an unfinished task
  /diff [last]   print what it has changed, or only for the last task
  /undo [last]   take that back
  /transcript    print all that was said and done
  /exit          leave, as Ctrl-D does`;

const SHOWN = { lines: 6, files: 40, width: 160 };

/** Reads lines from a person or a pipe. Undefined means that there are no more. */
export class Terminal {
  #lines?: AsyncIterator<string>;
  #close = (): void => {};

  async ask(prompt: string): Promise<string | undefined> {
    if (!this.#lines) {
      // Without `terminal`, the system edits the line, and Ctrl-C stays a signal while the agent works.
      const reader = createInterface({ input: process.stdin, terminal: false });
      this.#lines = reader[Symbol.asyncIterator]();
      this.#close = () => reader.close();
    }
    if (process.stdin.isTTY) process.stderr.write(prompt);
    return ((await this.#lines.next()).value as string | undefined)?.replace(/^\uFEFF/, "");
  }

  close(): void {
    this.#close();
  }
}

/** Runs the task, and at a terminal asks about each call that needs approval. */
export async function work(agent: Agent, terminal: Terminal, task?: string): Promise<AgentResult> {
  let result = await agent.run(task);
  while (result.status === "needs-approval" && process.stdin.isTTY) {
    const [{ id, name, input }] = agent.pending;
    const question = `${id} ${name} ${JSON.stringify(input, null, 2)}\nRun it? y, or a reason why not: `;
    const answer = await terminal.ask(printable(question));
    if (answer === undefined) throw new Interrupted();
    await (/^\s*y(es)?\s*$/i.test(answer) ? agent.approve(id) : agent.refuse(id, answer));
    result = await agent.run();
  }
  return result;
}

/** Takes tasks and commands until the input ends. Returns whether all of them went well. */
export async function converse(agent: Agent, terminal: Terminal): Promise<boolean> {
  if (process.stdin.isTTY) console.error(HELP);
  let isWell = true;
  const goOn = async (): Promise<void> => {
    const { status, text } = await work(agent, terminal);
    if (status !== "done") throw new Error(`${status}: ${text}`);
    console.log(printable(text));
    console.error(summaryOf(agent));
  };
  const commands: Record<string, (last: boolean) => unknown> = {
    go: goOn,
    diff: (last) => printPatch(agent.diff({ last })),
    undo: async (last) => console.error(describeUndone(await agent.undo({ last }))),
    transcript: () => console.log(transcriptOf(agent)),
    help: () => console.error(HELP),
  };
  const isUnfinished = ["working", "needs-approval", "budget", "interrupted", "failed", "turn-limit"];
  let line = isUnfinished.includes(agent.status) ? "/go" : "";
  for (; line !== undefined; line = (await terminal.ask("> "))!) {
    const [, name, word] = /^\/([a-z]+)(?:\s+(\S+))?$/.exec(line.trim().toLowerCase()) ?? [];
    if (name === "exit" || name === "quit") break;
    try {
      if (name && (!Object.hasOwn(commands, name) || (word && word !== "last"))) throw new Error(HELP);
      if (name) await commands[name](word === "last");
      else if (line.trim()) await agent.send(line).then(goOn);
    } catch (error) {
      if (error instanceof Interrupted && !process.stdin.isTTY) throw error;
      console.error(printable(messageOf(error)));
      isWell = false;
    }
  }
  return isWell;
}

/** A file or a pipe gets every byte, so that the patch applies. */
export function printPatch(patch: string): void {
  process.stdout.write(process.stdout.isTTY ? printable(patch.replace(/\r\n/g, "\n")) : patch);
}

/** The changed files and the spend. */
export function summaryOf(agent: Agent): string {
  const changes = agent.changes().sort((a, b) => Number(a.ignored) - Number(b.ignored));
  const lines = changes.map(({ path, change, ignored }) => `  ${change} ${path}${ignored ? " (in no patch)" : ""}`);
  const head = changes.length > 0 ? `Changed ${count(changes.length, "file")}:` : "Changed no file.";
  const { usd, tokens, calls } = agent.spent;
  const spend = joined(
    count(calls, "model call"),
    count(Math.round(tokens), "token"),
    usd > 0 && `$${usd.toPrecision(3)}`,
  );
  return printable([head, ...firstOf(lines, SHOWN.files), `Spent: ${spend}`].join("\n"));
}

export function describeUndone({ undone, kept }: Undone): string {
  const lines = kept.map(({ path, reason }) => `Kept ${path}. ${reason}`);
  return printable([`Took back the changes to ${count(undone.length, "file")}.`, ...lines].join("\n"));
}

function firstOf(lines: readonly string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `  (${lines.length - most} more)`] : [...lines];
}

/** Each call, and the start and the end of its result. */
export function reportProgress(event: AgentEvent): void {
  const say = (text: string): void => console.error(shorten(`${event.agent}: ${text}`, SHOWN.width));
  if (event.kind === "ended") say(event.status);
  if (event.kind === "retry") say(`trying again after: ${event.text}`);
  if (event.kind === "result") {
    const lines = event.text.split(/\r?\n/).filter((line) => line.trim());
    const left = lines.length - SHOWN.lines;
    if (left > 1) lines.splice(SHOWN.lines / 2, left, `(${left} more lines)`);
    const mark = `  ${event.call} ${event.isError ? "!" : "|"}`;
    console.error(lines.map((line) => `${mark} ${shorten(line, SHOWN.width)}`).join("\n"));
  }
  if (event.kind !== "reply") return;
  const { text, toolCalls = [] } = event.reply.message;
  if (text.trim() && toolCalls.length > 0) say(text);
  for (const { name, input } of toolCalls.map(unwrap)) say(`${name} ${JSON.stringify(input)}`);
}

/** All that every agent was told, said and called, in order and in full. */
export function transcriptOf(agent: Agent): string {
  const calls = new Map(agent.calls().map((call) => [call.id, call]));
  const partOf = (event: AgentEvent): [heading: string, text?: string] | undefined => {
    if (event.kind === "task" || event.kind === "message") return [`${event.from} to ${event.agent}`, event.text];
    if (event.kind === "reply") return event.reply.message.text ? [event.agent, event.reply.message.text] : undefined;
    if (event.kind === "summary") return [`${event.agent} starts afresh from`, event.text];
    if (event.kind === "switch") return [`${event.model} takes over ${event.agent}`];
    if (event.kind === "ended" || event.kind === "paused")
      return [`${event.agent}: ${event.status}`, event.status === "done" ? undefined : event.text];
    if (event.kind !== "result") return undefined;
    const { name, input } = calls.get(event.call)!;
    return [`${event.call} ${name} ${JSON.stringify(input)}${event.isError ? " (failed)" : ""}`, event.text];
  };
  const parts = agent
    .events()
    .map(partOf)
    .filter((part) => part !== undefined);
  const indented = (text: string): string =>
    `\n${text
      .trimEnd()
      .replace(/\r\n/g, "\n")
      .replace(/^(?=.)/gm, "    ")}`;
  return printable(parts.map(([heading, text]) => `## ${heading}${text ? indented(text) : ""}`).join("\n\n"));
}
