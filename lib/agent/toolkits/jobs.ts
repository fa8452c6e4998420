import { StringDecoder } from "node:string_decoder";
import { unlessAborted } from "../../base/interrupt.js";
import { type Ending, type RunningCommand, startCommand } from "../../sandbox/process/command.js";
import { describeSetAside } from "../../sandbox/process/ending.js";
import { type Profile, SYSTEM_PATH } from "../../sandbox/profile.js";
import { which } from "../../sandbox/which.js";

/** Unread output keeps this many characters at each end. */
const KEPT = 500_000;

/**
 * Runs the command with one stream, which keeps output and errors in the order written. If it leaves processes behind,
 * this says so on standard error, and keeps the sandbox until they have ended. `kill -0 -1` finds any other process of
 * a sandbox that has process ids of its own; elsewhere they are counted in the process group.
 */
const RUNNER = `exec 3>&2 2>/dev/null
count() { now=$(pgrep -g 0 | wc -l); }
others() { if [ "$PPID" = 1 ]; then kill -0 -1; else count; [ "$now" -gt "$before" ]; fi; }
[ "$PPID" = 1 ] || { count; before=$now; }
("$@" 2>&1 3>&-); status=$?
if others && sleep 0.2 && others; then
  printf '\\0%s\\0' $status >&3
  while others; do sleep 0.2; done
fi
exit $status`;

/** C programs hold their output back unless it goes to a terminal. What `stdbuf` preloads needs the sanitizer's leave. */
function unbuffered(command: string): string[] {
  const stdbuf = process.platform === "linux" && !command.includes("ASAN_OPTIONS") && which("stdbuf", SYSTEM_PATH);
  return ["env", "PYTHONUNBUFFERED=1", ...(stdbuf ? ["ASAN_OPTIONS=verify_asan_link_order=0", stdbuf, "-oL"] : [])];
}

/** A shell command in the sandbox, with the output that nobody has read yet. */
export class Job {
  ending: Ending | undefined;
  /** The exit status of the command itself, once only what it left in the background runs. */
  detached: number | undefined;
  private onDetached = (): void => {};
  private readonly process: RunningCommand;
  readonly done: Promise<unknown>;
  private unread = "";
  private dropped = 0;
  private killed = false;

  constructor(
    readonly command: string,
    profile: Profile,
  ) {
    const argv = ["/bin/sh", "-c", RUNNER, "shell", ...unbuffered(command), "bash", "-c", command];
    this.process = startCommand(argv, profile);
    this.process.stdin.end();
    const read = [this.process.stdout, this.process.stderr].map(async (stream) => {
      const decoder = new StringDecoder();
      for await (const chunk of stream) {
        const text = decoder.write(chunk);
        const status = stream === this.process.stderr && /^\0(\d+)\0$/.exec(text)?.[1];
        if (status) {
          this.detached = Number(status);
          this.onDetached();
        } else this.append(text);
      }
    });
    this.done = Promise.all([this.process.done, ...read]).then(([ending]) => {
      if (ending.setAside) this.append(`\n${describeSetAside(ending.setAside)}`);
      this.ending = ending;
    });
    this.done.catch(() => {});
  }

  /** Returns when the command ends or leaves the rest to the background, or after `seconds`. */
  async wait(seconds: number, signal: AbortSignal): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise((resolve) => {
      timer = setTimeout(resolve, seconds * 1000);
      this.onDetached = () => resolve(undefined);
    });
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
