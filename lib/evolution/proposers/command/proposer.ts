// Any coding agent as the proposer. It runs as the user, outside the sandbox. One run of it counts as one call of a
// model, and is recorded as one, so that it is limited by the budget and never repeated.
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { evidentSecretsIn, redact, secretsIn } from "../../../base/secrets.js";
import { type Model, ModelError, type ModelReply } from "../../../models/model.js";
import { killTree, spawnGuarded } from "../../../sandbox/process/guard.js";
import { measureTree } from "../../../sandbox/process/tree.js";
import type { Files } from "../../../sandbox/program.js";
import { digest } from "../../program/source.js";
import { essenceOf, folderPrompt } from "../prompting/folder.js";
import type { Proposal, ProposalRequest, Proposer } from "../proposer.js";
import { commandLineOf, EVALUATE } from "./presets.js";
import { Workspace } from "./workspace.js";

const PREFIX = /^command:/i;
const [MAX_EVALUATIONS, MAX_MINUTES] = [10, 30];
/** Characters kept from the end of each of its outputs, and of the note that is made of one. */
const [MAX_OUTPUT, MAX_NOTE] = [20_000, 400];

/** What a run of the command leaves: the files that it changed, or why they are no program. */
type Work = { readonly changed: Files } | { readonly fault: string };

export function isCommand(option: unknown): option is string {
  return typeof option === "string" && PREFIX.test(option);
}

export function commandProposer(option: string): Proposer {
  const given = option.replace(PREFIX, "").trim();
  if (!given) throw new Error('Give a command line after "command:", as in "command:codex".');
  const secrets = [...secretsIn({ ...process.env }), ...secretsIn(given)];
  const name = `command:${redact(given, secrets)}`;
  const billed = { name, price: { input: 0, output: 0 }, billsItself: true };
  const modelFor = (request?: ProposalRequest): Model => ({
    ...billed,
    complete: async ({ messages }) => {
      if (!request) throw new Error(`${name} can only propose.`);
      return runIn(request, commandLineOf(given), messages[0].text, { name, secrets });
    },
  });
  return {
    name,
    origin: "agent",
    model: modelFor(),
    async propose(request): Promise<Proposal> {
      const { parent } = request;
      const text = folderPrompt(
        request,
        `Run \`${EVALUATE}\` to score it as it stands, up to ${MAX_EVALUATIONS} times.`,
      );
      const turn = digest([essenceOf(text, request), parent.files]);
      const { message } = await request.ask(modelFor(request), { messages: [{ role: "user", text }] }, turn);
      const work = message.native!.content as Work;
      const said = { operator: "agent", note: message.text.slice(-MAX_NOTE).trim() || undefined };
      if ("fault" in work) return { ...said, status: "rejected", reason: work.fault };
      if (Object.keys(work.changed).length > 0) return { ...said, files: { ...parent.files, ...work.changed } };
      return { ...said, status: "unchanged", reason: "the command ended without changing the program" };
    },
  };
}

async function runIn(
  request: ProposalRequest,
  line: string,
  prompt: string,
  { name, secrets }: { readonly name: string; readonly secrets: readonly string[] },
): Promise<ModelReply> {
  const workspace = new Workspace(request);
  try {
    const { status, stdout, stderr } = await execute(line, prompt, workspace, request.signal);
    const masked = (text: string): string =>
      redact(stripVTControlCharacters(text), [...secrets, ...evidentSecretsIn(text)]).trim();
    const files = workspace.read();
    const changed = Object.entries(files).filter(([path, text]) => text !== request.parent.files[path]);
    // A command that is missing or not logged in would fail every other child too.
    if (status && typeof files !== "string" && changed.length === 0) {
      const said = masked(`${stdout}\n${stderr}`).slice(-2000);
      throw new ModelError("rejected", `${name} exited with status ${status} and changed nothing. ${said}`.trim());
    }
    const content: Work = typeof files === "string" ? { fault: files } : { changed: Object.fromEntries(changed) };
    const message = { role: "assistant", text: masked(stdout), native: { model: name, content } } as const;
    return { outcome: "complete", message, usage: { input: 0, output: 0 } };
  } finally {
    workspace.remove();
  }
}

/** The status is null if the command's time ran out. What it had done by then has been paid for, and counts. */
async function execute(line: string, prompt: string, workspace: Workspace, signal: AbortSignal) {
  signal.throwIfAborted();
  const cwd = workspace.folder;
  const child = spawnGuarded(["/bin/sh", "-c", line], { cwd, env: { ...process.env, PWD: cwd } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]!.setEncoding("utf8").on(
      "data",
      (text) => (output[stream] = (output[stream] + text).slice(-MAX_OUTPUT)),
    );
  }
  child.stdin!.end(prompt);
  const kill = (): void => killTree(child.pid!, measureTree(child.pid!, 4096).pids);
  const timer = setTimeout(kill, MAX_MINUTES * 60_000);
  signal.addEventListener("abort", kill);
  const ended = new AbortController();
  const serving = workspace.serve(MAX_EVALUATIONS, ended.signal);
  serving.catch(kill);
  const closed = once(child, "close").catch(() => {});
  try {
    const [status] = (await once(child, "exit")) as [number | null];
    killTree(child.pid!);
    // A server that it left behind may hold its outputs open.
    await Promise.race([closed, once(AbortSignal.timeout(1000), "abort")]);
    ended.abort();
    await serving;
    signal.throwIfAborted();
    return { status, ...output };
  } finally {
    ended.abort();
    clearTimeout(timer);
    signal.removeEventListener("abort", kill);
    for (const stream of child.stdio) stream?.destroy();
  }
}
