import { StringDecoder } from "node:string_decoder";
import { unlessAborted } from "../../base/interrupt.js";
import { type Ending, type RunningCommand, startCommand } from "../../sandbox/os/command.js";
import type { Profile } from "../../sandbox/os/profile.js";

/** Unread output keeps this many characters at each end. */
const KEPT = 500_000;

/** A shell command in the sandbox, with the output that nobody has read yet. */
export class Job {
  ending: Ending | undefined;
  private readonly process: RunningCommand;
  private readonly done: Promise<unknown>;
  private unread = "";
  private dropped = 0;
  private killed = false;

  constructor(
    readonly command: string,
    profile: Profile,
  ) {
    // One stream keeps output and errors in the order written.
    this.process = startCommand(["/bin/sh", "-c", 'exec bash -c "$1" 2>&1', "shell", command], profile);
    this.process.stdin.end();
    const read = [this.process.stdout, this.process.stderr].map(async (stream) => {
      const decoder = new StringDecoder();
      for await (const chunk of stream) this.append(decoder.write(chunk));
    });
    this.done = Promise.all([this.process.done, ...read]).then(([ending]) => (this.ending = ending));
    this.done.catch(() => {});
  }

  /** Returns when the command ends, or after `seconds`. */
  async wait(seconds: number, signal: AbortSignal): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000)));
    await unlessAborted(Promise.race([this.done, late]), signal).finally(() => clearTimeout(timer));
  }

  async kill(): Promise<void> {
    this.killed ||= !this.ending;
    this.process.kill();
    await this.done.catch(() => {});
  }

  get status(): string {
    if (!this.ending) return "running";
    return this.killed ? "killed" : this.ending.reason || "exited with status 0";
  }

  /** The output since the last read. */
  read(): string {
    const { unread, dropped } = this;
    [this.unread, this.dropped] = ["", 0];
    return dropped ? `${unread.slice(0, KEPT)}\n(${dropped} characters are left out.)\n${unread.slice(KEPT)}` : unread;
  }

  private append(text: string): void {
    this.unread += text;
    const excess = this.unread.length - 2 * KEPT;
    if (excess < KEPT / 10) return;
    this.unread = this.unread.slice(0, KEPT) + this.unread.slice(-KEPT);
    this.dropped += excess;
  }
}
