import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { unlessAborted } from "../../base/interrupt.js";
import { BudgetExhausted } from "../../models/budget/budget.js";
import { withoutReasoning } from "../../models/reply-text.js";
import { payer } from "../../models/budget/meter.js";
import { askModel } from "./ask.js";
import type { PendingCall } from "../options.js";
import { adviceFor } from "./recovery.js";
import { masksIn } from "../permissions/secrets.js";
import { type AgentState, type Call, isUsable } from "../history/state.js";
import { clip, messageOf, paragraphs } from "../../base/text.js";
import { defineTool, runTool, type Tool, type ToolContext } from "../tools/tool.js";
import type { Tree } from "./runtime.js";

/** The most characters that are kept of one result. */
const MAX_STORED = 1_000_000;

/** How long an interrupted tool is given to stop its processes, in milliseconds. */
const GRACE = 3000;

/** Before any other tool, the user's folders are saved. */
const ONLY_READ = ["view_file", "list_files", "search_files", "read_result", "search_history"];

const INTERRUPTED =
  "This call was interrupted. It may have done all, part or none of its work: check before you repeat it.";

const NOT_TEXT = "[Each \uFFFD may stand for bytes that are not UTF-8. Convert such text before you rely on it.]";

/** Thrown by a repeatable tool that needs other agents to move first. It is run again when `isOver` holds. */
export class Waiting extends Error {
  constructor(readonly isOver: () => boolean) {
    super("waiting");
  }
}

export function describeCall({ id, agent, request: { name, input } }: Call): PendingCall {
  return { id, agent, name, input: structuredClone(input) };
}

export function needsApproval(tree: Tree, call: Call): boolean {
  const { confirm } = tree.equipment.settings;
  if (call.decision || call.startedAt !== undefined) return false;
  if (typeof confirm === "boolean") return confirm;
  const asks = typeof confirm === "function" ? confirm : ({ name }: PendingCall) => confirm.includes(name);
  const described = describeCall(call);
  // An ensemble's test is a command like any other.
  const command = described.name === "run_ensemble" && (described.input as { command?: unknown })?.command;
  return Boolean(asks(described) || (command && asks({ ...described, name: SHELL, input: { command } })));
}

/** The tool whose holder may run commands. */
export const SHELL = "shell";

export function canRun(tree: Tree, call: Call): boolean {
  return !needsApproval(tree, call) && (tree.waits.get(call.id)?.() ?? true);
}

/** Runs a call and records its result. If it is cut short or has to wait, it stays pending. */
export async function runCall(tree: Tree, agent: AgentState, call: Call, signal: AbortSignal): Promise<void> {
  const finish = (whole: string, isError?: true): Promise<void> => {
    // Masked first, since half of a secret would not be known again.
    const text = clip(tree.masked(whole), MAX_STORED) || "(no output)";
    const short = clip(text, tree.equipment.settings.maxResult, `: read_result has them under the id ${call.id}`);
    const advice = adviceFor([...agent.recent, { ...call, result: { text, isError, at: Date.now() } }]);
    const shown = paragraphs(short, short.includes("\uFFFD") && NOT_TEXT, advice);
    return tree.record(agent, { kind: "result", call: call.id, text, isError, ...(shown !== text && { shown }) });
  };
  const { name, input } = call.request;
  const tools = tree.toolsOf(agent);
  const tool = tools.find((tool) => tool.name === name);
  if (call.decision?.approved === false)
    return finish(paragraphs("The user refused this call.", call.decision.text), true);
  if (call.startedAt !== undefined && !tool?.repeatable) return finish(INTERRUPTED, true);
  if (!tool && name !== "post_to_board" && tree.rightsOf(agent).tools.includes(name))
    return finish(`You are read-only, and ${name} makes changes.`, true);
  if (!tool) return finish(`You have no tool ${name}. Yours are: ${tools.map(({ name }) => name).join(", ")}.`, true);

  // Only the file tools can put a secret back for its mask. A command would write the mask over it.
  const [mask] = tool.repeatable || name === "replace_in_file" ? [] : masksIn(JSON.stringify(input) ?? "");
  if (mask)
    return finish(`${mask} stands for a secret, which only write_file and replace_in_file keep in place.`, true);

  signal.throwIfAborted();
  if (call.startedAt === undefined) await tree.record(agent, { kind: "call", call: call.id, name });
  tree.waits.delete(call.id);
  let text: string;
  try {
    if (!ONLY_READ.includes(name))
      await unlessAborted(tree.equipment.toolset.backups.saveOnce(tree.state.main.tasks.length), signal);
    const run = (): Promise<string> => runTool(tool, structuredClone(input), contextFor(tree, agent, call, signal));
    text = await withGrace(payer.run({ budget: tree.equipment.budget, signal }, run), signal);
  } catch (error) {
    if (error instanceof Waiting) return void tree.waits.set(call.id, error.isOver);
    if (signal.aborted || error instanceof BudgetExhausted) throw error;
    return finish(messageOf(error), true);
  } finally {
    tree.hasCutShort ||= signal.aborted && !tool.repeatable;
  }
  await finish(paragraphs(text, signal.aborted && "[The agent was interrupted while this call ran.]"));
}

function withGrace<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const abandon = (): void => void (timer = setTimeout(() => reject(signal.reason), GRACE));
    if (signal.aborted) abandon();
    signal.addEventListener("abort", abandon);
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abandon);
    });
  });
}

/** Computes a value once for a call, however often the call is run. */
export async function keep<T>(tree: Tree, context: ToolContext, key: string, compute: () => Promise<T>): Promise<T> {
  const { id, agent, kept } = tree.state.calls.get(context.callId)!;
  if (!kept.has(key)) await tree.record(agent, { kind: "kept", call: id, key, value: await compute() });
  return kept.get(key) as T;
}

function contextFor(tree: Tree, agent: AgentState, call: Call, signal: AbortSignal): ToolContext {
  const { dir, memory, settings } = tree.equipment;
  const stateDir = join(dir, "agents", agent.id);
  mkdirSync(stateDir, { recursive: true });
  let asked = 0;
  return {
    ...{ agentId: agent.id, callId: call.id, workspace: tree.workspaceOf(agent), rights: tree.rightsOf(agent) },
    ...{ isolation: settings.isolation, signal, memory, stateDir, budget: tree.equipment.budget },
    since: agent.tasks[0].at,
    async ask(text, { system } = {}) {
      const key = `ask${++asked}`;
      if (!call.kept.has(key)) {
        const request = { system, messages: [{ role: "user", text: tree.masked(text) } as const] };
        const { reply, cost } = await askModel(tree, agent, request, `${call.id}.${key}`, signal);
        const value = isUsable(reply)
          ? withoutReasoning(reply.message.text)
          : { fault: reply.detail ?? "empty", outcome: reply.outcome };
        await tree.record(agent, { kind: "kept", call: call.id, key, value, cost });
      }
      const answer = call.kept.get(key) as string | { outcome: string; fault: string };
      if (typeof answer === "string") return answer;
      throw new Error(`The model gave no usable answer (${answer.outcome}: ${answer.fault}).`);
    },
    addTools(tools, recipe) {
      add(tree, agent, tools);
      void tree.record(agent, { kind: "tools", call: call.id, names: tools.map(({ name }) => name), recipe });
    },
    onEnd: (cleanUp) => tree.onEnd(agent, cleanUp),
  };
}

function add(tree: Tree, agent: AgentState, tools: readonly Tool[]): void {
  const taken = tools.find((tool) => tree.tools.has(defineTool(tool).name));
  if (taken) throw new Error(`There is a built-in tool called ${taken.name}. Choose another name.`);
  tree.added.set(
    agent,
    new Map([...(tree.added.get(agent) ?? []), ...tools.map((tool) => [tool.name, tool] as const)]),
  );
}

/** Makes again the tools that were added in an earlier process. An agent is told of any that cannot be. */
export async function restoreTools(tree: Tree, signal: AbortSignal): Promise<void> {
  const { toolset } = tree.equipment;
  for (const agent of [...tree.state.agents.values()].filter((agent) => !tree.added.has(agent))) {
    for (const { call, names, recipe } of [...agent.added]) {
      try {
        if (!toolset.restore) throw new Error("nothing here can make it");
        add(tree, agent, await toolset.restore(recipe, contextFor(tree, agent, tree.state.calls.get(call)!, signal)));
      } catch (error) {
        if (signal.aborted) throw (tree.added.delete(agent), error);
        const text = `After a restart you no longer have ${names.join(", ")}: ${messageOf(error)}`;
        await tree.record(agent, { kind: "message", from: "the runtime", text, quiet: true });
      }
    }
    add(tree, agent, []);
  }
}
