import { join } from "node:path";
import { writeWhole } from "../base/files.js";
import { removeTemporary, temporaryFolder } from "../base/temporary.js";
import { type Memory, openMemory } from "../memory/memory.js";
import type { Budget } from "../models/budget/budget.js";
import type { ModelOption } from "../models/resolve.js";
import type { Spend } from "../models/budget/spend.js";
import { Account } from "../agent/history/account.js";
import type { Agent, AgentResult } from "../agent/agent.js";
import { createAgent } from "../agent/create.js";
import type { AgentStatus } from "../agent/history/events.js";
import type { AgentOptions } from "../agent/options.js";
import { type Job, openStage, type Stage } from "./stage.js";
import type { AnyTask } from "./tasks.js";

/** Small tasks need no more, and one agent that goes astray must not use up what is meant for all. */
const DEFAULTS = { maxTurns: 40, maxAgents: 8 };

/** These stop an agent through no fault of its own. */
const UNFINISHED: readonly AgentStatus[] = ["budget", "interrupted", "failed"];

/** The options that leave the checks hidden. */
export const SETUP_OPTIONS = [
  ...(["instruction", "agents", "models", "fallback", "toolkits", "python", "memoryAgent"] as const),
  ...(["maxDepth", "maxAgents", "maxTurns", "maxResult", "maxContext"] as const),
];

/** The agent that is measured. Defaults are as for `createAgent`, but `maxTurns` is 40 and `maxAgents` 8. */
export type AgentSetup = Pick<AgentOptions, (typeof SETUP_OPTIONS)[number]>;

/** Each defaults to true. */
export type Switches = Pick<AgentOptions, "subAgents" | "ensembles" | "synthesis"> & { readonly memory?: boolean };

export interface AttemptOptions {
  readonly model: ModelOption;
  /** Shared with whoever else draws on it. */
  readonly budget: Budget;
  readonly agent?: AgentSetup & Switches;
  /** This attempt's own folder. One that was begun there goes on. Default: a temporary one, removed afterwards. */
  readonly dir?: string;
  /** The container engine for a task of Harbor's. */
  readonly engine?: string;
  readonly signal?: AbortSignal;
}

/** What came of one try at a task. */
export interface Attempt {
  /** Null if the agent could not finish, for lack of budget or of a reply from the model. Nothing was checked then. */
  readonly passed: boolean | null;
  /** Why it did not pass. */
  readonly reason: string;
  readonly status: AgentStatus;
  /** By this attempt alone. */
  readonly spent: Spend;
  /** Sub-agents that were given work, ensembles run, tools made, and calls of the memory's tools. */
  readonly used: Readonly<Record<"subAgents" | "ensembles" | "toolsMade" | "memoryCalls", number>>;
}

/** Gives a task to a new agent, and checks what it leaves. Rejects with the signal's reason if that aborts. */
export async function attemptTask(task: AnyTask, options: AttemptOptions): Promise<Attempt> {
  const { budget, agent: setup = {}, engine, signal } = options;
  const dir = options.dir ?? temporaryFolder("attempt");
  let stage: Stage | undefined;
  let account: Account | undefined;
  let memory: Memory | false = false;
  let isSpoilt = false;
  try {
    stage = await openStage(task, dir, { ...setup, engine, signal });
    account = new Account(join(dir, "spent.db"));
    memory = setup.memory !== false && (await openMemory({ path: join(dir, "memory.db") }));
    const given = Object.fromEntries(Object.entries(setup).filter(([, value]) => value !== undefined));
    const shared: AgentOptions = {
      ...{ ...DEFAULTS, ...given, model: options.model, memory, pauseOnOutage: true, backupMB: 0 },
      budget: budget.child({ onCharge: account.add.bind(account) }),
      memoryAgent: memory !== false && setup.memoryAgent,
    };
    const agents: Agent[] = [];
    let last: AgentResult | undefined;
    for (const job of stage.jobs) {
      agents.push(await createAgent({ ...shared, ...(await job.prepare()) }));
      last = await runToEnd(agents.at(-1)!, job, signal);
      if (UNFINISHED.includes(last.status)) break;
    }
    const [{ status, text }, agent] = [last!, agents.at(-1)!];
    // To go on from half of a call would be a handicap, so the next try starts afresh.
    isSpoilt = status === "failed" && agent.hasCutShort;
    if (options.dir !== undefined) writeWhole(join(dir, "trajectory.json"), JSON.stringify(agent.trajectory()));
    const verdict = UNFINISHED.includes(status) ? { passed: null, reason: text } : await stage.judge();
    return { ...verdict, status, spent: account.read().spent, used: usedBy(agents) };
  } finally {
    account?.close();
    if (memory) await memory.close();
    await stage?.close?.();
    if (options.dir === undefined || isSpoilt) removeTemporary(dir);
  }
}

/** Closes the agent, so that none of its processes is left to touch the workspace. */
async function runToEnd(agent: Agent, { instruction, seconds }: Job, signal?: AbortSignal): Promise<AgentResult> {
  const stop = (): void => void agent.close().catch(() => {});
  signal?.addEventListener("abort", stop);
  const timer = seconds && setTimeout(() => agent.cancel().catch(() => {}), Math.min(seconds * 1000, 2 ** 31 - 1));
  try {
    signal?.throwIfAborted();
    const result = await agent.run(instruction);
    signal?.throwIfAborted();
    return result;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    await agent.close();
  }
}

function usedBy(mains: readonly Agent[]): Attempt["used"] {
  const agents = mains.flatMap((main) => main.agents());
  const calls = mains.flatMap((main) => main.calls()).filter(({ isError }) => !isError);
  return {
    subAgents: agents.filter(({ parent, ensemble, turns }) => parent && !ensemble && turns > 0).length,
    ensembles: calls.filter(({ name }) => name === "run_ensemble").length,
    toolsMade: agents.flatMap(({ toolsMade }) => toolsMade).length,
    memoryCalls: calls.filter(({ name }) => /_memory$|^search_events$/.test(name)).length,
  };
}
