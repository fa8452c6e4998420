import { z } from "zod";
import { changesBetween, type Snapshots } from "../workspace/snapshots.js";
import { defineTool, type Tool } from "../tools/tool.js";
import type { StandardToolset } from "./standard.js";

const name = z.string().regex(/^[a-z0-9][\w.-]{0,79}$/, "expected a short name of letters, digits, _, . or -");

/** An agent's snapshots are its own, since another's may be of another workspace. */
export function snapshotTools(snapshots: Snapshots, toolset: StandardToolset): Tool[] {
  return [
    defineTool({
      name: "snapshot_workspace",
      description: "Saves the state of your workspace under a name, before a change that you may want to undo.",
      parameters: z.object({ name }),
      repeatable: true,
      async run({ name }, { agentId, workspace, signal }) {
        await snapshots.save(`${agentId}+${name}`, await snapshots.take(workspace, signal));
        return `Saved as ${name}.`;
      },
    }),
    defineTool({
      name: "restore_workspace",
      description:
        "Puts your workspace back as it was at a snapshot, apart from .git. The present state is saved first.",
      parameters: z.object({ name }),
      repeatable: true,
      async run({ name }, context) {
        const { agentId, callId, workspace, rights, signal } = context;
        if (!rights.write) throw new Error("Your workspace is read-only.");
        const wanted = await snapshots.load(`${agentId}+${name}`);
        if (!wanted) throw new Error(`You have no snapshot called ${name}.`);
        const before = await snapshots.once(`${agentId}+before-${callId}`, workspace, signal);
        const changes = changesBetween(before, wanted, toolset.readOnlyFor(context));
        await snapshots.write(workspace, wanted, changes);
        return `Put back: ${changes.join(", ") || "nothing had changed"}. The state before is the snapshot before-${callId}.`;
      },
    }),
  ];
}
