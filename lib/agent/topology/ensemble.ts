// Several agents try one task side by side, each in its own copy of the workspace, and the best one's files are kept.
import { relative } from "node:path";
import { z } from "zod";
import { ancestorsOf, liesIn } from "../../sandbox/personal/git.js";
import { canMove } from "../permissions/site.js";
import { Copies } from "../workspace/copies.js";
import { keep, Waiting } from "../runtime/calls.js";
import { SHELL } from "../permissions/permissions.js";
import { choose, type Entry } from "./merge.js";
import { agentName } from "./definition.js";
import { changesBetween, type Snapshot, type Snapshots } from "../workspace/snapshots.js";
import { type AgentState, changesNote, isWorking } from "../history/state.js";
import { clip, paragraphs } from "../../base/text.js";
import { defineTool, type Tool, type ToolContext } from "../tools/tool.js";
import { callerOf, checkChildren, deliver, modelNames } from "./topology.js";
import type { Runtime } from "../runtime/runtime.js";

const MAX_MEMBERS = 8;

const parameters = z.object({
  name: agentName.max(36).describe("Members are called <name>-1, <name>-2 and so on."),
  task: z.string().trim().min(1).describe("Complete in itself: members see none of your context."),
  members: z
    .array(z.object({ plan: z.string().optional(), model: z.string().optional() }))
    .min(2)
    .max(MAX_MEMBERS),
  merge: z
    .enum(["test", "judge", "vote"])
    .describe(
      "test: the smallest change that passes command. judge: your model compares them. vote: the commonest answer.",
    ),
  command: z.string().min(1).optional().describe("For test: a shell command that succeeds if the task is done."),
  protect: z.array(z.string()).default([]).describe("Files or folders, such as tests, whose changes are discarded."),
  tools: z.array(z.string()).optional().describe("The members' tools. Default: all of yours."),
});

type EnsembleCall = z.output<typeof parameters>;

export function ensembleTools(tree: Runtime, snapshots: Snapshots): Tool[] {
  return [
    defineTool({
      name: "run_ensemble",
      description:
        "Has several agents try one task at once, each with its own plan or model and its own copy of the workspace. " +
        `The winner's changes are applied to your workspace. Models: ${modelNames(tree).join(", ")}.`,
      parameters,
      repeatable: true,
      async run(call, context) {
        const copies = copiesFor(tree, snapshots, context);
        const { base, members } = await launch(tree, copies, call, context);
        if (members.some(isWorking)) throw new Waiting(() => !members.some(isWorking));
        const entries: Entry[] = [];
        for (const member of members) entries.push(await entryOf(tree, copies, member, base, call, context));
        const { winner, notes } = await keep(tree, context, "verdict", () =>
          choose(entries, { tree, copies, base, call, context }),
        );
        const best = entries.find(({ name }) => name === winner);
        return paragraphs(
          best
            ? `${winner} wins. ${await apply(copies, base, best, context)}`
            : "There is no winner, and nothing was changed.",
          ...notes,
          ...entries.map(
            ({ name, status, answer, changes }) =>
              `${name} (${status}): ${clip(answer, name === winner ? 4000 : 600)}` + changesNote(changes),
          ),
        );
      },
    }),
    defineTool({
      name: "post_to_board",
      description: "Tells the other members of your ensemble of a finding or a dead end. Their posts come as messages.",
      parameters: z.object({ text: z.string().min(1) }),
      repeatable: true,
      run({ text }, context) {
        const caller = callerOf(tree, context);
        const others = tree.state
          .childrenOf(caller.parent!)
          .filter((one) => one.call === caller.call && one !== caller);
        return deliver(tree, context, others, { from: `${caller.id}, on the board`, text, quiet: true });
      },
    }),
  ];
}

function copiesFor({ toolset, permissions }: Runtime, snapshots: Snapshots, context: ToolContext): Copies {
  const { mounts, isolation } = toolset.accessOf(context);
  const original = permissions.grants.workspace;
  const inside = mounts.filter(({ path, write }) => !write && liesIn([original], path));
  const fences = inside.map(({ path }) => relative(original, path));
  const origin = { source: context.workspace, original, fences, moves: canMove(isolation) };
  return new Copies(snapshots, origin, context.signal);
}

/** Makes and starts whichever members do not exist yet. */
async function launch(
  tree: Runtime,
  copies: Copies,
  { name: ensemble, task, members: plans, merge, command, tools }: EnsembleCall,
  context: ToolContext,
): Promise<{ base: Snapshot; members: AgentState[] }> {
  const { callId: call, rights } = context;
  if ((merge === "test") !== (command !== undefined))
    throw new Error('command goes with merge: "test", which needs it.');
  if (command && !rights.tools.includes(SHELL)) throw new Error(`A test is a command, and you have no ${SHELL} tool.`);
  const parent = callerOf(tree, context);
  const definitions = plans.map(({ plan, model }, index) => ({
    name: `${ensemble}-${index + 1}`,
    description: plan,
    instruction: paragraphs(
      `You are one of ${plans.length} agents that try this task, each in its own copy of the workspace. ` +
        "git's records and installed packages are read-only there, and files that git ignores are not kept.",
      plan && `Your plan: ${plan}`,
      merge === "vote" && "The last line of your answer is your vote: put the bare result there, and nothing else.",
      command && `Your work will be tested with: ${command}`,
    ),
    ...{ model, tools },
    // Only the workspace is copied, so members could not be kept apart in a mount.
    mounts: rights.mounts.map(({ path }) => ({ path })),
  }));
  const missing = (): typeof definitions =>
    definitions.filter(({ name }) => tree.state.agents.get(name)?.call !== call);
  checkChildren(tree, parent, missing());
  const base = await copies.state(call);
  // Others may have taken the names or the room meanwhile. From this check to the last event nothing else runs.
  checkChildren(tree, parent, missing());
  await Promise.all(
    missing().map((definition) =>
      tree.log.record(definition.name, { kind: "created", definition, parent: parent.id, call, ensemble }),
    ),
  );
  const members = definitions.map(({ name }) => tree.state.agents.get(name)!);
  const idle = members.filter(({ tasks }) => tasks.length === 0);
  for (const member of idle) await copies.make(base, tree.permissions.workspaceOf(member));
  await Promise.all(idle.map((member) => tree.log.record(member, { kind: "task", text: task, from: parent.id, call })));
  return { base, members };
}

async function entryOf(
  tree: Runtime,
  copies: Copies,
  member: AgentState,
  base: Snapshot,
  { protect }: EnsembleCall,
  context: ToolContext,
): Promise<Entry> {
  const { status, text: answer } = member.tasks[0].ending!;
  if (status !== "done") return { name: member.id, status, answer, files: base, changes: [] };
  const files = await copies.state(`${context.callId}+${member.id}`, tree.permissions.workspaceOf(member));
  // In a copy, what the caller may only read is as writable as the rest.
  const spared = [...protect, ...tree.toolset.readOnlyFor(context)];
  const changed = changesBetween(base, files, spared);
  // As for git, a new folder is no change unless it holds one. Test runners leave such folders behind.
  const leaves = changed.filter((path) => base.has(path) || files.get(path) !== "folder");
  const needed = new Set(leaves.flatMap((path) => [`/${path}`, ...ancestorsOf(`/${path}`)]));
  return { name: member.id, status, answer, files, changes: changed.filter((path) => needed.has(`/${path}`)) };
}

/** All of the changes or none: one that another agent or a person has made meanwhile is never overwritten. */
async function apply(
  copies: Copies,
  base: Snapshot,
  { name, files, changes }: Entry,
  { workspace, rights, callId }: ToolContext,
): Promise<string> {
  if (changes.length === 0 || !rights.write) return "It changed no file.";
  const now = await copies.state(`${callId}+before`);
  const clashes = changesBetween(base, now).filter((path) =>
    changes.some((own) => {
      if (own === path) return now.get(path) !== files.get(path);
      if (own.startsWith(`${path}/`)) return now.get(path) !== "folder" && files.has(own);
      return path.startsWith(`${own}/`) && files.has(own) && files.get(own) !== "folder";
    }),
  );
  clashes.push(...changes.filter((path) => now.get(path) === "other"));
  if (clashes.length > 0) {
    return `Nothing was applied, because these differ from what ${name} started with: ${clashes.join(", ")}.`;
  }
  await copies.snapshots.write(workspace, files, changes);
  return `Applied its changes to: ${clip(changes.join(", "), 2000)}.`;
}
