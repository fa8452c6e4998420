// Agents with scripted replies. They prove the plumbing, never a model's quality.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../lib/agent/agent.js";
import { createAgent } from "../../lib/agent/create.js";
import { scriptedModel } from "../../lib/agent/scripted.js";
import type { Model, ModelRequest } from "../../lib/models/model.js";
import { scratch } from "./scratch.js";

/** A turn with one call. */
export const call = (name: string, input: object = {}, answers?: string[]) => ({ calls: [{ name, input, answers }] });

/** A turn with the calls of several. */
export const together = (...turns) => ({ calls: turns.flatMap(({ calls }) => calls) });

/** A model from each agent's turns, where a string is an answer. It keeps each request by its label. */
export function script(agents: Record<string, any[]>, name = "scripted") {
  const turns = Object.entries(agents).map(([id, list]) => [
    id,
    list.map((t) => (typeof t === "string" ? { text: t } : t)),
  ]);
  const model = scriptedModel({ version: 1, agents: Object.fromEntries(turns) });
  const asked: string[] = [];
  const requests: Record<string, ModelRequest> = {};
  const complete: Model["complete"] = (request, options) => {
    asked.push(options!.label!);
    requests[options!.label!] = request;
    return model.complete(request, options);
  };
  return { ...model, name, complete, asked, requests };
}

export function folderWith(files: Record<string, string> = {}): string {
  const folder = scratch();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** Call it in a `describe`. The agents that the returned function opens are closed after each test. */
export function opener() {
  const agents: Agent[] = [];
  afterEach(() => Promise.all(agents.splice(0).map((agent) => agent.close())));
  return async (options) => {
    const agent = await createAgent({ dir: scratch(), toolkits: false, ...options });
    agents.push(agent);
    return agent;
  };
}

export const resultOf = (agent: Agent, id: string) => agent.calls().find((one) => one.id === id)!.result!;
export const statuses = (agent: Agent) => Object.fromEntries(agent.agents().map(({ id, status }) => [id, status]));
export const said = ({ messages }: ModelRequest) => messages.map(({ text }) => text).join("\n");

export { eventually } from "./eventually.js";

/** The ids of the processes whose command line holds this text. */
export function processesWith(text: string): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && read("/proc", pid, "cmdline").replaceAll("\0", " ").includes(text);
    } catch {
      return false;
    }
  });
}
