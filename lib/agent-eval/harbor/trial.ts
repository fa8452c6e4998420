import { mkdirSync, realpathSync } from "node:fs";
import { attempt } from "../../base/values.js";
import type { SiteOptions, Verdict } from "../site.js";
import type { HarborTask } from "./folder.js";
import { inContainer } from "./in-container.js";
import { inSandbox } from "./in-sandbox.js";
import type { Machine } from "./machine.js";

/** Harbor reads the first of these that is there. */
const READ_REWARD = "cd /logs/verifier && if [ -e reward.json ]; then cat reward.json; else cat reward.txt; fi";

/** Throws if the task needs an image and there is no engine. */
export function checkEngine({ name, harbor: { layout } }: HarborTask, engine?: string): void {
  if (engine || typeof layout !== "string") return;
  throw new Error(`The task ${name} needs an image, since ${layout}. Give engine, such as docker or podman.`);
}

/** The task's environment: on the engine if there is one, and otherwise in the sandbox. */
export async function openMachine(task: HarborTask, dir: string, options: SiteOptions): Promise<Machine> {
  const { engine, python, signal } = options;
  const { layout, folder } = task.harbor;
  checkEngine(task, engine);
  mkdirSync(dir, { recursive: true });
  if (engine || typeof layout === "string") return inContainer(task, engine!, signal);
  const machine = inSandbox(task, layout, realpathSync(dir), python);
  const env = { TASK: realpathSync(folder), DIR: realpathSync(dir) };
  const script = 'for p in "$TASK/tests" "$DIR/root"; do [ ! -e "$p" ] || echo "An agent could read $p."; done';
  const { output } = await machine.run({ script, env, seconds: 30, signal });
  if (output) throw new Error(`${output.trim()} Keep the tasks and dir out of /usr and of Python's folders.`);
  return machine;
}

/** Runs the task's tests. It has passed if every reward is at least 1. */
export async function verify({ harbor }: HarborTask, machine: Machine, signal?: AbortSignal): Promise<Verdict> {
  await machine.reveal("tests");
  const { ending } = await machine.run({ ...harbor.verifier, script: scriptAt("/tests/test.sh"), signal });
  const { output } = await machine.run({ script: READ_REWARD, seconds: 30, signal });
  const read: unknown = output.trim().startsWith("{")
    ? attempt(() => JSON.parse(output))
    : Number(output.trim() || NaN);
  const rewards = typeof read === "object" ? Object.values(read!) : [read];
  if (rewards.length === 0 || !rewards.every(Number.isFinite)) {
    return { passed: false, reason: `The tests wrote no reward that can be read, and ${ending}.` };
  }
  const passed = rewards.every((reward) => reward >= 1);
  return { passed, reason: passed ? "" : `The reward is ${JSON.stringify(read).slice(0, 200)}.` };
}

/** Why the task is not sound, if it is not. Tests leave traces, so each verdict has a machine of its own. */
export async function faultOfHarborTask(task: HarborTask, dir: string, options: SiteOptions): Promise<string> {
  const { solution, agent } = task.harbor;
  const { signal } = options;
  const verdictAfter = async (name: "nothing" | "solution"): Promise<Verdict> => {
    const machine = await openMachine(task, `${dir}/${name}`, options);
    try {
      if (name === "solution") {
        await machine.reveal(name);
        const script = scriptAt("/solution/solve.sh");
        await machine.run({ script, ...solution, user: agent.user, seconds: agent.seconds ?? 3600, signal });
      }
      return await verify(task, machine, signal);
    } finally {
      await machine.close();
    }
  };
  if ((await verdictAfter("nothing")).passed) return "The untouched workspace passes.";
  if (!solution) return "It has no solution, so nothing shows that it can be passed.";
  const { passed, reason } = await verdictAfter("solution");
  return passed ? "" : `The solution fails. ${reason}`;
}

/** A copy of a script need not be executable. Its first line may name another interpreter than bash. */
const scriptAt = (path: string): string =>
  `read -r first <${path}; case $first in '#!'*) exec \${first#??} ${path};; *) exec bash ${path};; esac`;
