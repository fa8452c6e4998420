// The program that the Harbor adapter starts. Each line of its input and output is JSON: the job comes first, and then
// it asks for commands to be run in Harbor's environment.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createAgent } from "../../agent/create.js";
import type { AgentOptions } from "../../agent/options.js";
import { writeWhole } from "../../base/files.js";
import { removeTemporary, temporaryFolder } from "../../base/temporary.js";
import { messageOf } from "../../base/text.js";
import { type Outcome, workingThrough } from "./machine.js";

interface Job {
  readonly instruction: string;
  /** Where `trajectory.json` goes. */
  readonly logs: string;
  readonly options: AgentOptions;
}

const input = createInterface({ input: process.stdin });
const job: Job = JSON.parse(await new Promise((resolve) => input.once("line", resolve)));
const waiting: ((outcome: Outcome) => void)[] = [];
input.on("line", (line) => {
  const { id, ...outcome } = JSON.parse(line);
  waiting[id](outcome);
});
const stopped = new Promise((resolve) => input.on("close", resolve));
const say = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);

// Harbor shows its logs folder inside the container, so the agent's own record and budget are kept elsewhere.
const dir = temporaryFolder("harbor");
try {
  const remote = workingThrough(
    ({ script, seconds, signal }) =>
      new Promise((resolve, reject) => {
        signal?.addEventListener("abort", () => reject(signal.reason));
        say({ id: waiting.push(resolve) - 1, script, seconds });
      }),
    job.options,
  );
  const agent = await createAgent({ ...job.options, ...remote, dir, pauseOnOutage: true });
  void stopped.then(() => agent.close());
  try {
    const { status, text } = await agent.run(job.instruction);
    say({ status, text });
  } finally {
    writeWhole(join(job.logs, "trajectory.json"), JSON.stringify(agent.trajectory()));
    await agent.close();
  }
} catch (error) {
  say({ status: "failed", text: messageOf(error) });
} finally {
  removeTemporary(dir);
  process.stdin.destroy();
}
