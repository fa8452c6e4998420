import { mkdirSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import type { AgentResult } from "../agent/agent.js";
import { createAgent } from "../agent/create.js";
import { type AgentOptions, checkOptions } from "../agent/options.js";
import { withScratch } from "../agent/skills/execute.js";
import { clip } from "../base/text.js";
import { defineTool, type Tool } from "../agent/tools/tool.js";
import { Confined } from "../agent/toolkits/confined.js";
import { parseOptions } from "../base/options.js";
import { decodeText } from "../base/text-file.js";
import { checkEdit } from "../evolution/program/blocks.js";
import { essenceOf, folderPrompt } from "../evolution/proposers/prompting/folder.js";
import type { Proposal, ProposalRequest, Proposer } from "../evolution/proposers/proposer.js";
import { digest, hashFiles, toFiles } from "../evolution/program/source.js";
import { BudgetExhausted } from "../models/budget/budget.js";
import { type Model, ModelError } from "../models/model.js";
import { type ModelOption, resolveModel, wrapModel } from "../models/resolve.js";
import type { Files } from "../sandbox/program.js";

export interface AgentProposerOptions extends Pick<
  AgentOptions,
  "instruction" | "agents" | "tools" | "skills" | "toolkits" | "python"
> {
  readonly model: ModelOption;
  /** Whether it may create agents. Default false. */
  readonly subAgents?: boolean;
  /** Replies of the model to each agent, for one child. Default 20. */
  readonly maxTurns?: number;
  /** Uses of the scratch evaluator, for one child. Default 10. */
  readonly maxEvaluations?: number;
}

/** Few work at once, so that a budget which runs out has paid for some whole proposals, not for the start of all. */
const AT_ONCE = 4;
const MAX_NOTE = 300;

const passed = z.unknown().optional();
const schema = z.strictObject({
  ...{ instruction: passed, agents: passed, tools: passed, skills: passed, toolkits: passed, python: passed },
  model: z.custom<ModelOption>((value) => value !== undefined),
  subAgents: z.boolean().default(false),
  maxTurns: z.int().min(1).default(20),
  maxEvaluations: z.int().min(0).default(10),
});

type Settings = AgentOptions & { readonly model: Model; readonly maxEvaluations: number };

/** A run's `model`, or a member of its `ensemble`, for which an agent makes each child with files, a shell and an evaluator. */
export function agentProposer(options: AgentProposerOptions): Proposer {
  const { model: named, maxEvaluations, ...rest } = parseOptions(schema, options, "agentProposer");
  checkOptions(rest as AgentOptions);
  const model = resolveModel(named);
  const settings = { ...(rest as AgentOptions), model, maxEvaluations };
  const limit = pLimit(AT_ONCE);
  const propose = (request: ProposalRequest): Promise<Proposal> =>
    limit(() => withScratch((folder) => proposeIn(folder, request, settings)));
  return { name: `agent:${model.name}`, origin: "agent", model, propose };
}

async function proposeIn(folder: string, request: ProposalRequest, settings: Settings): Promise<Proposal> {
  const { parent, entry, signal } = request;
  const { model, maxEvaluations, tools = [], ...options } = settings;
  signal.throwIfAborted();
  const workspace = join(folder, "program");
  mkdirSync(workspace);
  // A link that the agent leaves in place of a file must not make us read anything outside.
  const confined = new Confined({ workspace, write: true, mounts: [], network: false });
  for (const [path, text] of Object.entries(parent.files)) confined.write(path, text);
  const readProgram = (): Files => {
    const texts = Object.keys(parent.files).map((path) => [path, decodeText(confined.read(path), path)]);
    const files = toFiles(Object.fromEntries(texts), entry, "The program");
    const fault = checkEdit(parent.files, files);
    if (fault) throw new Error(`${fault}.`);
    return files;
  };

  const task = folderPrompt(
    { ...request, addsFiles: false, project: undefined },
    `You may call evaluate ${maxEvaluations} times.`,
  );
  const line = throughRun(
    model,
    request,
    digest([essenceOf(task, request), parent.files, options.instruction, options.agents]),
  );
  const agent = await createAgent({
    backupMB: 0,
    ...options,
    ...{ model: line.model, dir: join(folder, "agent"), workspace, memory: false, ensembles: false },
    budget: request.budget.child({ timed: false }),
    tools: [scratchEvaluator(request, readProgram, maxEvaluations), ...tools],
  });
  const stop = (): void => void agent.close().catch(() => {});
  signal.addEventListener("abort", stop);
  let result: AgentResult;
  try {
    signal.throwIfAborted();
    result = await agent.run(task);
  } finally {
    signal.removeEventListener("abort", stop);
    await agent.close();
  }
  signal.throwIfAborted();
  const [trouble] = line.errors;
  if (trouble && !(trouble instanceof BudgetExhausted)) throw trouble;

  const said = { operator: "agent", note: clip(result.text, MAX_NOTE) || undefined };
  let files: Files;
  try {
    files = readProgram();
  } catch (error) {
    return { ...said, status: "rejected", reason: (error as Error).message };
  }
  // What it had done when its turns or the budget ran out has been paid for, and counts.
  if (hashFiles(files) !== hashFiles(parent.files)) return { ...said, files };
  if (trouble) throw trouble;
  return { ...said, status: "unchanged", reason: `the agent ended (${result.status}) without changing the program` };
}

/** The model as the agent gets it: the run records, retries and pays for each call. `errors` end the proposal. */
function throughRun(model: Model, request: ProposalRequest, assignment: string): { model: Model; errors: unknown[] } {
  const errors: unknown[] = [];
  const complete: Model["complete"] = async (asked, { label: turn } = {}) => {
    const label = `g${request.generation}-s${request.slot}/${turn}`;
    const labelled = wrapModel(model, (capped, call) => model.complete(capped, { ...call, label }));
    try {
      if (errors.length === 0) return await request.ask(labelled, asked, `${assignment} ${turn}`);
    } catch (error) {
      // The agent answers this one by compacting its context.
      if (error instanceof ModelError && error.kind === "too-long") throw error;
      errors.push(error);
    }
    // Not a ModelError, which the agent would retry on top of the run's own attempts.
    throw new Error((errors[0] as Error).message);
  };
  return { model: { name: model.name, unmetered: true, complete }, errors };
}

function scratchEvaluator({ evaluate }: ProposalRequest, readProgram: () => Files, allowed: number): Tool {
  let used = 0;
  return defineTool({
    name: "evaluate",
    description: "Scores the program as it stands in the workspace, on the training cases. Higher is better.",
    parameters: z.strictObject({}),
    async run() {
      if (used >= allowed) throw new Error(`You have had your ${allowed} evaluations.`);
      const files = readProgram();
      const evaluationsLeft = allowed - ++used;
      return { ...(await evaluate(files)), evaluationsLeft };
    },
  });
}
