import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { unlessAborted } from "../../base/interrupt.js";
import { BudgetExhausted } from "../../models/budget/budget.js";
import { withoutReasoning } from "../../models/reply-text.js";
import { payer } from "../../models/budget/meter.js";
import { realOf } from "../../sandbox/personal/git.js";
import { askModel } from "./ask.js";
import { adviceFor } from "./recovery.js";
import { type AgentState, type Call, isUsable } from "../history/state.js";
import { clip, messageOf, paragraphs } from "../../base/text.js";
import { runTool, type ToolContext } from "../tools/tool.js";
import type { Runtime } from "./runtime.js";

/** The most characters that are kept of one result. */
const MAX_STORED = 1_000_000;

/** How long an interrupted tool is given to stop its processes, in milliseconds. */
const GRACE = 3000;

/** The tools that need no backup. The user's folders are backed up before any other tool runs. */
const ONLY_READ = ["view_file", "list_files", "search_files", "read_result", "search_history"];

/** What changes while one of these runs is somebody else's doing. */
const CHANGE_NO_FILE = [
  ...["create_agent", "call_agent", "list_agents", "wait_agents", "send_message", "list_jobs", "snapshot_workspace"],
  ...["search_tools", "read_tool", "search_memory", "update_memory", "compress_memory", "search_events"],
];

/** Their results must be exact, for an edit to match. Any other loses its colours and other codes for a terminal. */
const QUOTE_FILES = ["view_file", "search_files", "replace_in_file", "read_tool", "read_result"];
// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-B])/g;

const NOT_TEXT = "[Each \uFFFD may stand for bytes that are not UTF-8. Convert such text before you rely on it.]";

/** Thrown by a repeatable tool that needs other agents to move first. It is run again when `isOver` holds. */
export class Waiting extends Error {
  constructor(readonly isOver: () => boolean) {
    super("waiting");
  }
}

/** The call that an agent can run now. Calls run in order, but those that set sub-agents to work do not wait for each other. */
export function nextCall({ permissions, scheduler }: Runtime, { pending }: AgentState): Call | undefined {
  const childOf = ({ request }: Call): unknown => (Object(request.input) as { name?: unknown }).name;
  for (const [index, call] of pending.entries()) {
    const mayPass = ({ request }: Call): boolean => /^(call|create)_agent$/.test(request.name);
    const isHeld = pending
      .slice(0, index)
      .some((one) => !mayPass(one) || !mayPass(call) || childOf(one) === childOf(call));
    if (isHeld || permissions.needsApproval(call)) return undefined;
    if (scheduler.waits.get(call.id)?.() ?? true) return call;
  }
}

/** Runs a call and records its result. If it is cut short or has to wait, it stays pending. */
export async function runCall(tree: Runtime, agent: AgentState, call: Call, signal: AbortSignal): Promise<void> {
  const finish = (whole: string, isError?: true): Promise<void> => {
    const plain = QUOTE_FILES.includes(call.request.name) ? whole : whole.replace(TERMINAL_CODES, "");
    // Masked first, since half of a secret would not be known again.
    const text = clip(tree.log.masked(plain), MAX_STORED) || "(no output)";
    const short = clip(text, tree.settings.maxResult, `: read_result has them under the id ${call.id}`);
    const advice = adviceFor([...agent.recent, { ...call, result: { text, isError, at: Date.now() } }]);
    const shown = paragraphs(short, short.includes("\uFFFD") && NOT_TEXT, advice);
    return tree.log.record(agent, { kind: "result", call: call.id, text, isError, ...(shown !== text && { shown }) });
  };
  const { name, input } = call.request;
  const tool = tree.permissions.permit(agent, call);
  if (typeof tool === "string") return finish(tool, true);

  signal.throwIfAborted();
  if (call.startedAt === undefined) await tree.log.record(agent, { kind: "call", call: call.id, name });
  tree.scheduler.waits.delete(call.id);
  let text: string;
  try {
    if (!ONLY_READ.includes(name)) {
      await unlessAborted(tree.toolset.backups.saveOnce(tree.state.main.tasks.length), signal);
      if (tree.permissions.rightsOf(tree.state.main).write) tree.toolset.changes.begin();
    }
    const run = (): Promise<string> => runTool(tool, structuredClone(input), contextFor(tree, agent, call, signal));
    const stop = watch(tree, agent, call);
    text = await withGrace(payer.run({ budget: tree.budget, signal }, run), signal).finally(stop);
  } catch (error) {
    if (error instanceof Waiting) return void tree.scheduler.waits.set(call.id, error.isOver);
    if (signal.aborted || error instanceof BudgetExhausted) throw error;
    return finish(messageOf(error), true);
  } finally {
    tree.scheduler.hasCutShort ||= signal.aborted && !tool.repeatable;
  }
  await finish(paragraphs(text, signal.aborted && "[The agent was interrupted while this call ran.]"));
}

/** Has what a call changes in the user's folders noted as its agent's doing, until the returned function is called. */
function watch(tree: Runtime, agent: AgentState, { request: { name, input } }: Call, isBackground = false): () => void {
  const { permissions, toolset } = tree;
  const { workspace } = permissions.grants;
  const mayWrite = permissions.rightsOf(agent).write && permissions.workspaceOf(agent) === workspace;
  if (!mayWrite || ONLY_READ.includes(name) || CHANGE_NO_FILE.includes(name)) return () => {};
  const { path } = Object(input) as { path?: unknown };
  const isEdit = /^(write_file|replace_in_file)$/.test(name) && typeof path === "string";
  const only = isEdit ? realOf(resolve(workspace, path)) : undefined;
  return toolset.changes.watch({ agent: agent.id, words: JSON.stringify(input) ?? "", only, isBackground });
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
export async function keep<T>(
  tree: Pick<Runtime, "state" | "log">,
  context: ToolContext,
  key: string,
  compute: () => Promise<T>,
): Promise<T> {
  const { id, agent, kept } = tree.state.calls.get(context.callId)!;
  if (!kept.has(key)) await tree.log.record(agent, { kind: "kept", call: id, key, value: await compute() });
  return kept.get(key) as T;
}

function contextFor(tree: Runtime, agent: AgentState, call: Call, signal: AbortSignal): ToolContext {
  const { memory, settings } = tree;
  const stateDir = join(tree.permissions.grants.dir, "agents", agent.id);
  mkdirSync(stateDir, { recursive: true });
  let asked = 0;
  return {
    ...{
      agentId: agent.id,
      callId: call.id,
      workspace: tree.permissions.workspaceOf(agent),
      rights: tree.permissions.rightsOf(agent),
    },
    ...{ isolation: settings.isolation, signal, memory, stateDir, budget: tree.budget },
    since: agent.tasks[0].at,
    tools: tree.permissions.toolsOf(agent),
    async ask(text, { system } = {}) {
      const key = `ask${++asked}`;
      if (!call.kept.has(key)) {
        const request = { system, messages: [{ role: "user", text: tree.log.masked(text) } as const] };
        const { reply, cost } = await askModel(tree, agent, request, `${call.id}.${key}`, signal);
        const value = isUsable(reply)
          ? withoutReasoning(reply.message.text)
          : { fault: reply.detail ?? "empty", outcome: reply.outcome };
        await tree.log.record(agent, { kind: "kept", call: call.id, key, value, cost });
      }
      const answer = call.kept.get(key) as string | { outcome: string; fault: string };
      if (typeof answer === "string") return answer;
      throw new Error(`The model gave no usable answer (${answer.outcome}: ${answer.fault}).`);
    },
    addTools(tools, recipe) {
      tree.permissions.add(agent, tools);
      void tree.log.record(agent, { kind: "tools", call: call.id, names: tools.map(({ name }) => name), recipe });
    },
    goesOn: () => watch(tree, agent, call, true),
    onEnd: (cleanUp) => tree.scheduler.onEnd(agent, cleanUp),
  };
}

/** Makes again the tools that were added in an earlier process. An agent is told of any that cannot be. */
export async function restoreTools(tree: Runtime, signal: AbortSignal): Promise<void> {
  const { toolset } = tree;
  for (const agent of [...tree.state.agents.values()].filter((agent) => !tree.permissions.added.has(agent))) {
    for (const { call, names, recipe } of [...agent.added]) {
      try {
        if (!toolset.restore) throw new Error("nothing here can make it");
        tree.permissions.add(
          agent,
          await toolset.restore(recipe, contextFor(tree, agent, tree.state.calls.get(call)!, signal)),
        );
      } catch (error) {
        if (signal.aborted) throw (tree.permissions.added.delete(agent), error);
        const text = `After a restart you no longer have ${names.join(", ")}: ${messageOf(error)}`;
        await tree.log.record(agent, { kind: "message", from: "the runtime", text, quiet: true });
      }
    }
    tree.permissions.add(agent, []);
  }
}
