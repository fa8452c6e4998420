// What an attempt needs of a task, whether that is one of ours or one of Harbor's.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { AgentOptions } from "../agent/options.js";
import { writeWhole } from "../base/files.js";
import { paragraphs } from "../base/text.js";
import type { HarborTask } from "./harbor/folder.js";
import { workingThrough } from "./harbor/machine.js";
import { openMachine, verify } from "./harbor/trial.js";
import { Site, type SiteOptions, type Verdict } from "./site.js";
import type { AnyTask, LoadedTask } from "./tasks.js";

/** The work of one agent. */
export interface Job {
  readonly instruction: string;
  /** After this long the agent is stopped, and its work is judged. */
  readonly seconds?: number;
  /** Makes its workspace, and gives the options that lead there. */
  prepare(): Promise<AgentOptions>;
}

export interface Stage {
  /** The last is the one that is judged. */
  readonly jobs: readonly Job[];
  judge(): Promise<Verdict>;
  close?(): Promise<void>;
}

type Options = SiteOptions & Pick<AgentOptions, "instruction" | "subAgents" | "memory">;

export function openStage(task: AnyTask, dir: string, options: Options): Promise<Stage> {
  return "harbor" in task ? harborStage(task, dir, options) : ownStage(task, dir, options);
}

async function ownStage(task: LoadedTask, dir: string, options: Options): Promise<Stage> {
  const site = new Site(task, dir, options);
  await site.inspect();
  const hint = site.bin && `To run TypeScript: ${join(site.bin, "ts")} <file.ts>`;
  const jobs = (task.earlier ? [task.earlier, task] : [task]).map((job): Job => {
    const prefix = job === task ? "" : "earlier-";
    const prepare = async (): Promise<AgentOptions> => ({
      ...{ workspace: await site.workspace(`${prefix}workspace`, job), dir: join(site.dir, `${prefix}agent`) },
      ...{ mounts: site.mounts, instruction: paragraphs(options.instruction, hint) },
    });
    return { instruction: job.instruction, prepare };
  });
  async function judge(): Promise<Verdict> {
    const workspace = join(site.dir, "workspace");
    if (task.from) writeWhole(join(site.dir, "model.patch"), await site.patch(workspace));
    return site.judge(workspace);
  }
  return { jobs, judge };
}

async function harborStage(task: HarborTask, dir: string, options: Options): Promise<Stage> {
  // An earlier try's container is gone, so its agent cannot go on.
  if (options.engine) rmSync(join(dir, "agent"), { recursive: true, force: true });
  const machine = await openMachine(task, dir, options);
  const { seconds, user } = task.harbor.agent;
  const remote = workingThrough((command) => machine.run({ ...command, user }), options);
  return {
    jobs: [{ instruction: task.instruction, seconds, prepare: async () => ({ ...remote, dir: join(dir, "agent") }) }],
    judge: () => verify(task, machine, options.signal),
    close: () => machine.close(),
  };
}
