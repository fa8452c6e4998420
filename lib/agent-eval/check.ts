import { removeTemporary, temporaryFolder } from "../base/temporary.js";
import { interruptible } from "../base/interrupt.js";
import { faultOfHarborTask } from "./harbor/trial.js";
import { Site, type SiteOptions } from "./site.js";
import { essenceOf, type LoadedTask, loadTasks, type TaskChoice } from "./tasks.js";

export interface TaskCheck {
  readonly task: string;
  /** Whether its checks fail on the untouched workspace and pass after its solution. */
  readonly sound: boolean;
  readonly reason: string;
}

/** Tries tasks without a model. Default: the built-in ones. */
export function checkAgentTasks(
  tasks?: TaskChoice,
  { python, engine }: Omit<SiteOptions, "signal"> = {},
): Promise<TaskCheck[]> {
  return interruptible(async (signal) => {
    const rows: TaskCheck[] = [];
    for (const task of loadTasks(tasks)) {
      const dir = temporaryFolder("check");
      try {
        const options = { python, engine, signal };
        const fault =
          "harbor" in task ? faultOfHarborTask(task, dir, options) : faultOf(task, new Site(task, dir, options));
        const reason = await fault.catch((error: Error) => {
          signal.throwIfAborted();
          return error.message;
        });
        rows.push({ task: task.name, sound: !reason, reason });
      } finally {
        removeTemporary(dir);
      }
    }
    return rows;
  });
}

async function faultOf(task: LoadedTask, site: Site): Promise<string> {
  essenceOf(task);
  await site.inspect();
  if (task.earlier) await site.workspace("earlier-workspace", task.earlier);
  const workspace = await site.workspace("workspace", task);
  if ((await site.judge(workspace)).passed) return "The untouched workspace passes.";
  if (!task.solution) return "It has no solution, so nothing shows that it can be passed.";
  await site.run("solution", task.solution, workspace);
  const { passed, reason } = await site.judge(workspace);
  return passed ? "" : `The solution fails. ${reason}`;
}
