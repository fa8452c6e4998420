import { type Packed, unpack } from "../copy.js";
import { ProgramError } from "../program.js";
import { Interpreter, type Message } from "./interpreter.js";
import type { Session } from "./job.js";
import type { WarmPythons } from "./warm.js";

/**
 * A Python program for one evaluation, in a process that starts at its first call. A harness gets a sandbox of its
 * own, as nothing inside one interpreter can be hidden; its calls to the program pass through here.
 */
export class PythonProgram {
  private readonly started: Interpreter[] = [];
  private program?: Promise<Interpreter>;
  private harness?: Promise<{ interpreter: Interpreter; names: readonly string[] }>;

  constructor(
    private readonly session: Session,
    private readonly warm?: WarmPythons,
  ) {}

  /** One call at a time. */
  async call(name: string, args: Packed): Promise<unknown> {
    const reply = await this.route({ name, exact: false, ...args }).catch(this.session.fail);
    if (reply.status !== "ok") throw errorIn(reply);
    try {
      return unpack(reply);
    } catch {
      throw new ProgramError("invalid", `the result of ${name} cannot be copied: it is malformed`);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.started.map((interpreter) => interpreter.close()));
  }

  private async route(request: Message): Promise<Message> {
    const harness = this.session.job.harness && (await (this.harness ??= this.startHarness()));
    if (!harness?.names.includes(request.name!)) return this.askProgram(request);
    let reply = await harness.interpreter.exchange(request);
    while (reply.status === "call") {
      const answer = await this.askProgram({ ...reply, exact: true });
      const status = answer.status === "ok" ? "ok" : errorIn(answer).status;
      reply = await harness.interpreter.exchange({ ...answer, status, name: undefined, names: undefined });
    }
    return reply;
  }

  private async askProgram(request: Message): Promise<Message> {
    const reply = await (await (this.program ??= this.startProgram())).exchange(request);
    if (reply.status === "memory") throw errorIn(reply);
    return reply;
  }

  private async startProgram(): Promise<Interpreter> {
    const interpreter = await Interpreter.start(this.session, this.warm, "program", this.session.job.source);
    this.started.push(interpreter);
    const loaded = await interpreter.load();
    if (loaded.status !== "ok") throw errorIn(loaded);
    return interpreter;
  }

  private async startHarness(): NonNullable<PythonProgram["harness"]> {
    const interpreter = await Interpreter.start(this.session, this.warm, "harness", this.session.job.harness!);
    this.started.push(interpreter);
    const { status, reason, names = [] } = await interpreter.load();
    if (status !== "ok") throw new Error(`The task's harness does not load: ${withHint(reason!)}`);
    return { interpreter, names };
  }
}

function errorIn({ status, reason }: Message): ProgramError {
  const known = (["syntax", "invalid", "memory"] as const).find((each) => each === status);
  return new ProgramError(known ?? "error", withHint(reason!));
}

function withHint(reason: string): string {
  if (!reason.startsWith("ModuleNotFoundError")) return reason;
  return `${reason}\nOnly the packages of the task's \`python\` can be imported: install it there, or name another.`;
}
