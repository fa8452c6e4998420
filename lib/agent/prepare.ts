// What happens between the opening of a tree and its first request.
import { interruptible } from "../base/interrupt.js";
import { MAIN } from "./history/events.js";
import type { Settings } from "./options.js";
import { type Access, toRun } from "./permissions/access.js";
import { SHELL } from "./permissions/permissions.js";
import type { Runtime } from "./runtime/runtime.js";
import { describeCommands, gitStateOf, instructionsOf, setUp } from "./workspace/briefing.js";

/** Learns the secrets that any command could come across. */
export function scanSecrets({ toolset, permissions }: Runtime): void {
  const { top, common } = toolset.project.repository ?? {};
  toolset.secrets.scan([...new Set([...permissions.folders(), ...(top ? [top, `${common}/config`] : [])])]);
}

/** Runs the user's `setup`, and finds out what the prompt says of the project. */
export function prepare(tree: Runtime, { setup = [], isolation }: Settings): Promise<void> {
  const { state, log, permissions, toolset, briefing } = tree;
  const { project, backups } = toolset;
  const { workspace, dir } = permissions.grants;
  return interruptible(async (signal) => {
    const rights = permissions.rightsOf(state.main);
    const access = (): Access & { workspace: string } =>
      toolset.accessOf({ workspace, rights, isolation, signal, agentId: MAIN, stateDir: dir });
    const commands = [setup].flat().filter((command) => command.trim());
    await setUp(
      project,
      commands,
      () => toRun(access()),
      () => backups.saveOnce("setup"),
    );
    const hasShell = permissions.tools.has(SHELL);
    briefing.skills = toolset.describeSkills();
    briefing.commands = hasShell ? describeCommands(project, access()) : undefined;
    briefing.instructions = log.masked(instructionsOf(project, workspace));
    const text = hasShell && project.repository && state.main.turns === 0 && (await gitStateOf(access()));
    if (text && log.masked(text) !== state.briefing) await log.record(MAIN, { kind: "briefed", text });
  });
}
