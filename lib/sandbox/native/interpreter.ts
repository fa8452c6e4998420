import { readFileSync } from "node:fs";
import { removeTemporary } from "../../base/temporary.js";
import { sourcePath } from "../bundle.js";
import { MAX_MB, type Packed } from "../copy.js";
import { type Ending, startCommand } from "../process/command.js";
import type { PythonProcess } from "./forker.js";
import type { WarmPythons } from "./warm.js";
import { type Runtime, runtimeAt } from "./runtimes.js";
import { ProgramError, type Source } from "../program.js";
import { frame, receiveFrames } from "../protocol.js";
import { errorOf, limitsOf, makeFolder, MAX_QUOTED, profileOf, type Session } from "./job.js";

/** A line of JSON with the other fields, a line with `text`, and then `bytes`. */
export interface Message extends Packed {
  readonly status?: string;
  readonly reason?: string;
  /** The function to call. */
  readonly name?: string;
  /** Whether the caller is Python too. */
  readonly exact?: boolean;
  /** The functions that a module defines. */
  readonly names?: readonly string[];
}

/** Moves the channel to descriptors 3 and 4 before Python starts, so that nothing that is printed can reach it. */
const REDIRECT = 'exec "$@" 3<&0 4>&1 </dev/null >&2';
/** A number counts as 8 bytes, and takes up to 25 as JSON. */
const MAX_MESSAGE_BYTES = 4 * MAX_MB * 2 ** 20;

type Role = "program" | "harness";

let runner: string | undefined;

/** One Python process in a sandbox of its own, with one module loaded. Trusts nothing that it sends. */
export class Interpreter {
  private readonly ended: Promise<Ending>;
  private readonly inbox: Message[] = [];
  private wake?: () => void;
  private printed = "";
  private failure?: ProgramError;
  private hasEnded = false;

  /** Forked from a warm Python where that can be done. */
  static async start(
    session: Session,
    warm: WarmPythons | undefined,
    role: Role,
    source: Source,
  ): Promise<Interpreter> {
    const runtime = runtimeAt(session.isolation, session.job.python);
    runner ??= readFileSync(sourcePath("native/runner.py"), "utf8");
    const forked = await warm?.fork(session, runtime, runner, role, source);
    return new Interpreter(session, forked ?? startCold(session, runtime, role, source));
  }

  private constructor(
    session: Session,
    private readonly command: PythonProcess,
  ) {
    const { folder } = command;
    this.ended = command.done.finally(() => {
      this.hasEnded = true;
      this.wake?.();
    });
    this.ended.catch(() => {});

    const { outputKB } = limitsOf(session.job);
    let room = outputKB * 1024;
    this.command.stderr.on("data", (chunk: Buffer) => {
      this.printed = (this.printed + chunk.toString()).replaceAll(`${folder}/`, "").slice(-MAX_QUOTED);
      if ((room -= chunk.length) < 0) this.stop(new ProgramError("output", `printed more than ${outputKB} KB`));
    });
    this.command.stdout.on("error", () => this.stop(new ProgramError("crash", "it broke the channel to its caller")));
    const take = (body: Buffer) => {
      // The two messages of its start come unasked; every other answers one of ours.
      if (this.inbox.push(decode(body)) > 2) throw new Error("Too many messages.");
      this.wake?.();
    };
    receiveFrames(this.command.stdout, take, MAX_MESSAGE_BYTES);
  }

  /** How loading the module went. Python's own failure to start is not the program's. */
  async load(): Promise<Message> {
    await this.next().catch((error) => {
      if (!(error instanceof ProgramError) || error.status !== "error") throw error;
      throw new Error(`Python does not start in the sandbox: ${error.message}`, { cause: error });
    });
    return this.next();
  }

  exchange({ text, bytes, ...header }: Message): Promise<Message> {
    this.command.stdin.write(frame(Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n${text}\n`), bytes])));
    return this.next();
  }

  /** Lets it end by itself, so that all that it printed is counted. Throws if it has passed a limit. */
  async close(): Promise<void> {
    this.command.waiting(false);
    this.command.stdin.end();
    const ending = await this.ended;
    if (this.failure) throw this.failure;
    if (["timeout", "memory", "output"].includes(ending.status)) throw errorOf(ending, "");
  }

  private async next(): Promise<Message> {
    this.command.waiting(false);
    while (!this.inbox.length && !this.hasEnded) await new Promise<void>((resolve) => (this.wake = resolve));
    this.command.waiting(true);
    if (this.inbox.length && !this.failure) return this.inbox.shift()!;
    const ending = await this.ended;
    const early = { ...ending, status: "error", reason: "exited before it answered" } as const;
    throw this.failure ?? errorOf(ending.status === "ok" ? early : ending, this.printed);
  }

  private stop(failure: ProgramError): void {
    this.failure ??= failure;
    this.command.kill();
  }
}

function startCold(session: Session, runtime: Runtime, role: Role, { entry, files }: Source): PythonProcess {
  session.signal.throwIfAborted();
  const folder = makeFolder(files);
  const script = `${runner}\nserve(*sys.argv[1:])`;
  const argv = ["/bin/sh", "-c", REDIRECT, "python", runtime.executable, "-c", script, role, entry];
  const command = startCommand(argv, profileOf(session, folder, runtime), session.signal);
  return { ...command, folder, done: command.done.finally(() => removeTemporary(folder)) };
}

function decode(body: Buffer): Message {
  const first = body.indexOf("\n");
  const second = body.indexOf("\n", first + 1);
  if (second < 0) throw new Error("A message has two line ends.");
  const { status, reason = "", name, names } = JSON.parse(body.toString("utf8", 0, first));
  const text = body.toString("utf8", first + 1, second);
  return { status, reason: String(reason), name, names, text, bytes: body.subarray(second + 1) };
}
