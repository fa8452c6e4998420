import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { inspect } from "node:util";
import { writeWhole } from "../base/files.js";
import type { CallOptions, Message, Model, ModelReply, ModelRequest } from "./model.js";
import { hashRequest } from "./request-hash.js";
import { readTextFile } from "../base/text-file.js";

/** The `model` whose replies come from a person. */
export const MANUAL = "manual";

/** A prompt that waits for a person's reply. */
export interface Question {
  readonly id: string;
  readonly system: string;
  /** The prompt, and after it any rejected replies with their reasons. */
  readonly messages: readonly Message[];
}

export interface ManualOptions {
  /** Whether a saved reply stops short, as an editor's autosave may leave it. */
  readonly isUnfinished?: (text: string) => boolean;
  /** The time between two looks at a reply file, which must find it the same, in seconds. Default 0.5. */
  readonly pollSeconds?: number;
}

const MAX_MEGABYTES = 4;

/** Saves each prompt in a folder, and waits for `answer` or for a reply file beside it. */
export class ManualModel implements Model {
  readonly name = MANUAL;
  readonly price = { input: 0, output: 0 };
  readonly unmetered = true;
  /** Called when a question appears or goes. */
  onChange = (): void => {};
  readonly #waiting = new Set<{ readonly question: Question; readonly take: (text: string) => void }>();
  /** The folder wherever the working directory goes later. */
  readonly #path: string;

  constructor(
    readonly folder: string,
    private readonly options: ManualOptions = {},
  ) {
    this.#path = resolve(folder);
  }

  questions(): Question[] {
    return [...this.#waiting].map(({ question }) => question);
  }

  /** Saves a reply, which counts at once if its question is waiting, and otherwise when it is asked again. */
  answer(id: string, text: string): void {
    if (typeof text !== "string" || !text.trim()) throw new Error("answer: the reply must be text, and not empty.");
    const waiting = [...this.#waiting].filter(({ question }) => question.id === id);
    const path = join(this.#path, `${id}.reply.md`);
    if (waiting.length === 0 && !(/^[\w-]+$/.test(id) && existsSync(join(this.#path, `${id}.prompt.md`)))) {
      const ids = this.questions().map((question) => question.id);
      throw new Error(`answer: there is no question ${id}. Waiting: ${ids.join(", ") || "none"}.`);
    }
    const saved = waiting.length === 0 ? this.#replyFile(id) : undefined;
    const earlier = saved && readTextFile(join(this.#path, saved.name), MAX_MEGABYTES).trim();
    if (earlier && earlier !== text.replace(/\r\n?/g, "\n").trim()) {
      throw new Error(`answer: question ${id} has another reply already, in ${join(this.folder, saved.name)}.`);
    }
    writeWhole(path, text);
    for (const { take } of waiting) take(text);
  }

  /** What a person is told when a change of theirs waits for a generation that waits for them. */
  blockNotice(): string {
    const files = this.questions().map(({ id }) => join(this.folder, `${id}.reply.md`));
    return (
      `evosage: your change waits for the generation under way, which waits for your reply. Save ${files.join(", ")}; ` +
      "or interrupt the cell, or pause the run, and make the change then."
    );
  }

  async complete(request: ModelRequest, { signal, onText, label }: CallOptions = {}): Promise<ModelReply> {
    signal?.throwIfAborted();
    // The id is the same whenever the run comes back to this call, so a reply that was saved meanwhile is found.
    const id = [label, hashRequest(request).slice(0, 8)].filter(Boolean).join("-");
    const question = { id, system: request.system ?? "", messages: request.messages };
    Object.defineProperty(question, inspect.custom, { value: () => describeQuestion(question) });
    mkdirSync(this.#path, { recursive: true });
    writeFileSync(join(this.#path, `${id}.prompt.md`), pageOf(question));
    if (!this.#replyFile(id)) console.warn(noticeOf(question, this.folder));
    const text = await this.#wait(question, signal);
    onText?.(text);
    return { outcome: "complete", message: { role: "assistant", text }, usage: { input: 0, output: 0 } };
  }

  #wait(question: Question, signal?: AbortSignal): Promise<string> {
    return new Promise((done, fail) => {
      const leave = (settle: () => void): void => {
        clearInterval(timer);
        signal?.removeEventListener("abort", abort);
        this.#waiting.delete(entry);
        settle();
        this.onChange();
      };
      const abort = (): void => leave(() => fail(signal!.reason));
      const entry = { question, take: (text: string) => leave(() => done(text)) };
      const timer = setInterval(this.#watcher(question.id, entry.take), (this.options.pollSeconds ?? 0.5) * 1000);
      signal?.addEventListener("abort", abort);
      this.#waiting.add(entry);
      this.onChange();
    });
  }

  /** One look at the reply file. Each state of it is read once, and only when two looks in a row find it. */
  #watcher(id: string, take: (text: string) => void): () => void {
    let [seen, read] = ["", ""];
    return () => {
      try {
        const { name, state } = this.#replyFile(id) ?? { name: "", state: "" };
        const settled = state === seen;
        seen = state;
        if (!name || !settled || state === read) return;
        read = state;
        const text = readTextFile(join(this.#path, name), MAX_MEGABYTES);
        if (this.options.isUnfinished?.(text)) throw new Error(`${name} ends inside a block or a code fence.`);
        if (text.trim()) take(text);
      } catch (error) {
        console.warn(`evosage: question ${id} still waits. ${(error as Error).message}`);
      }
    };
  }

  /** The newest reply file with something in it. Editors change the letter case and add extensions. */
  #replyFile(id: string): { name: string; state: string } | undefined {
    const pattern = new RegExp(`^${id}\\.reply(\\.md|\\.txt)*$`, "i");
    return (existsSync(this.#path) ? readdirSync(this.#path) : [])
      .filter((name) => pattern.test(name))
      .flatMap((name) => {
        const stats = statSync(join(this.#path, name), { throwIfNoEntry: false });
        return stats?.size ? { name, state: `${name} ${stats.size} ${stats.mtimeMs}`, at: stats.mtimeMs } : [];
      })
      .sort((a, b) => b.at - a.at)[0];
  }
}

/** The whole conversation as one text, to read or to paste into a chat. */
function pageOf({ system, messages }: Question): string {
  const turns = messages.map(({ role, text }) => (role === "assistant" ? `# Your reply\n\n${text}` : text));
  return `${[system, ...turns].filter(Boolean).join("\n\n---\n\n")}\n`;
}

/** How a question prints in a cell or the REPL. */
function describeQuestion(question: Question): string {
  const length = pageOf(question).length.toLocaleString("en-US");
  return `Question ${question.id} of ${length} characters. show(question) gives the text.`;
}

function noticeOf({ id, messages }: Question, folder: string): string {
  // A first prompt ends with its task; a later one begins with what went wrong.
  const gist = (messages.at(-1)?.text ?? "").split("\n\n").at(messages.length > 1 ? 0 : -1)!;
  return [
    `evosage: question ${id} waits for your reply. ${gist.length > 300 ? `${gist.slice(0, 300)}…` : gist}`,
    `  Read ${join(folder, `${id}.prompt.md`)}`,
    `  Save ${join(folder, `${id}.reply.md`)}, or call run.answer("${id}", text).`,
  ].join("\n");
}
