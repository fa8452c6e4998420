import { z } from "zod";
import { clip } from "../skills/json.js";
import { defineTool, type Tool, type ToolContext, type Toolset } from "../tools/tool.js";
import { Job } from "./jobs.js";
import { type AccessOf, profileOf } from "../permissions/profile.js";

const MAX_RUNNING = 8;
/** Linux takes no longer argument than 128 KB. */
const MAX_COMMAND_BYTES = 120_000;

const seconds = z.number().min(0).max(3600);

/** The shell, and the background jobs of each agent. */
export function shellTools(accessOf: AccessOf): Toolset {
  const byAgent = new Map<string, Map<number, Job>>();
  const running = new Set<Job>();
  let lastId = 0;

  function jobsOf(context: ToolContext): Map<number, Job> {
    const { agentId } = context;
    if (!byAgent.has(agentId)) {
      const jobs = new Map<number, Job>();
      byAgent.set(agentId, jobs);
      context.onEnd(async () => {
        byAgent.delete(agentId);
        for (const { command } of [...jobs.values()].filter((job) => !job.ending)) {
          console.warn(`evosage: ${agentId} has stopped, which ends its job ${JSON.stringify(clip(command, 200))}.`);
        }
        await Promise.all([...jobs.values()].map(end));
      });
    }
    return byAgent.get(agentId)!;
  }

  const end = (job: Job): Promise<unknown> => job.kill().then(() => running.delete(job));

  function jobOf(id: number, context: ToolContext): Job {
    const job = jobsOf(context).get(id);
    if (!job) throw new Error(`You have no job ${id}. Jobs end with your task, and with the process that runs you.`);
    return job;
  }

  const report = (job: Job, status: string): string => `${job.read().trimEnd()}\n[${status}]`.replace(/^\n/, "");

  const tools: Tool[] = [
    defineTool({
      name: "shell",
      description:
        "Runs a bash command in the sandbox, starting in the workspace. Only the workspace and mounts last: each " +
        "command has its own /tmp, variables and processes. One that outlasts `seconds` or leaves processes " +
        "behind becomes a background job, which ends with your task. Secret files such as .env read as blank, and " +
        "git's config and hooks are read-only.",
      parameters: z.strictObject({
        command: z.string().min(1),
        seconds: seconds.default(60).describe("How long to wait. 0 starts it in the background"),
      }),
      async run({ command, seconds }, context) {
        const jobs = jobsOf(context);
        if (Buffer.byteLength(command) > MAX_COMMAND_BYTES)
          throw new Error("The command is too long. Write it to a file.");
        if ([...jobs.values()].filter((job) => !job.ending).length >= MAX_RUNNING) {
          throw new Error(`You have ${MAX_RUNNING} jobs running. Wait for one, or kill one.`);
        }
        const job = new Job(command, profileOf(accessOf(context)));
        running.add(job);
        await job.wait(seconds, context.signal).catch(async (error: unknown) => {
          await end(job);
          throw error;
        });
        if (job.ending) {
          running.delete(job);
          return report(job, job.status);
        }
        jobs.set(++lastId, job);
        job.done.finally(context.goesOn?.()).catch(() => {});
        if (job.detached === undefined) return report(job, `still running after ${seconds} s, as job ${lastId}`);
        const rest = `what it left in the background goes on as job ${lastId}, until your task ends`;
        return report(job, `exited with status ${job.detached}; ${rest}`);
      },
    }),
    defineTool({
      name: "list_jobs",
      description: "Lists your background jobs.",
      parameters: z.strictObject({}),
      repeatable: true,
      run: (_, context) =>
        [...jobsOf(context)].map(([id, job]) => `${id}\t${job.status}\t${clip(job.command, 200)}`).join("\n") ||
        "You have none.",
    }),
    defineTool({
      name: "read_job",
      description:
        "Returns what a background job has printed since you last read it, after waiting up to `seconds` for its end.",
      parameters: z.strictObject({ job: z.int(), seconds: seconds.default(0) }),
      repeatable: true,
      async run({ job: id, seconds }, context) {
        const job = jobOf(id, context);
        await job.wait(seconds, context.signal);
        return report(job, job.status);
      },
    }),
    defineTool({
      name: "kill_job",
      description: "Ends a background job and all that it started.",
      parameters: z.strictObject({ job: z.int() }),
      repeatable: true,
      async run({ job: id }, context) {
        const job = jobOf(id, context);
        await end(job);
        return report(job, job.status);
      },
    }),
  ];
  return { tools, close: async () => void (await Promise.all([...running].map(end))) };
}
