// A debugger that stays open between calls. It reads commands from standard input, and prints a mark after each batch.
import { randomUUID } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import { setTimeout } from "node:timers/promises";
import type { RunningCommand } from "../../sandbox/process/command.js";

/** Passes each line of descriptor 3 on as an interrupt, since no signal of ours can be aimed into the sandbox. */
export const INTERRUPTIBLE = [
  ...["/bin/sh", "-c"],
  ...['(while read -r _ <&3; do kill -INT $$; done) >/dev/null 2>&1 & exec "$@" 2>&1 3<&-', "debug"],
];

/** The characters that are kept from each end of one call's output. */
const KEPT = 200_000;
/** For the debugger to stop the program and finish the batch. */
const GRACE_SECONDS = 10;

export class Session {
  isOpen = true;
  #output = "";
  #ending = "";
  readonly #done: Promise<unknown>;

  constructor(
    private readonly process: RunningCommand,
    /** Its folder, which holds the program. */
    readonly scratch: string,
    onEnd: () => void,
  ) {
    const read = [process.stdout, process.stderr].map(async (stream) => {
      const decoder = new StringDecoder();
      for await (const chunk of stream) {
        const text = this.#output + decoder.write(chunk);
        this.#output = text.length > 3 * KEPT ? `${text.slice(0, KEPT)}\n[…]\n${text.slice(-KEPT)}` : text;
      }
    });
    this.#done = Promise.all([process.done, ...read])
      .then(([{ status, reason }]) => (this.#ending = ["ok", "error"].includes(status) ? "" : ` It ${reason}.`))
      .catch(() => {})
      .finally(() => {
        this.isOpen = false;
        onEnd();
      });
  }

  /** `script` gives the lines to send, which must end by printing the mark. A program that runs too long is stopped. */
  async send(script: (mark: string) => readonly string[], seconds: number, signal: AbortSignal): Promise<string> {
    const { process } = this;
    const [mark, started] = [randomUUID(), process.activeSeconds()];
    const notes: string[] = [];
    process.waiting(false);
    process.stdin.write(`${script(mark).join("\n")}\n`);
    while (this.isOpen && !this.#output.includes(mark)) {
      const late = process.activeSeconds() - started - seconds;
      if (signal.aborted || late > GRACE_SECONDS) await this.close();
      else if (late > 0 && notes.length === 0) {
        notes.push(`[It was interrupted after ${seconds} s.]`);
        process.pipes[0].write("\n");
      }
      await Promise.race([this.#done, setTimeout(20)]);
    }
    signal.throwIfAborted();
    process.waiting(true);
    const output = this.#output.replace(mark, "").trim();
    this.#output = "";
    return [output, ...notes, ...(this.isOpen ? [] : [`[The session has ended.${this.#ending}]`])].join("\n");
  }

  async close(): Promise<void> {
    this.process.kill();
    await this.#done;
  }
}
