import { existsSync, realpathSync } from "node:fs";
import { isWithin } from "../../base/files.js";
import type { AgentDefinition } from "../history/events.js";
import type { Mount, Rights } from "../tools/tool.js";

/** Tools that every agent has. They reach nothing but its own tree. */
const BASIC_TOOLS = ["read_result", "search_history", "send_message", "post_to_board"];

/** A SQLite file in use, such as a memory or a run's lock. Even reading it would drop this process's locks on it. */
export function isLiveDatabase(path: string): boolean {
  return [`${path.replace(/-(wal|shm)$/, "")}-shm`, `${path}.holder`].some((sign) => existsSync(sign));
}

export function realMounts(mounts: readonly Mount[]): Mount[] {
  return mounts.map(({ path, write = false }) => {
    try {
      return { path: realpathSync(path), write };
    } catch {
      throw new Error(`There is no ${path} to mount.`);
    }
  });
}

/** What a child has of its parent's rights. It is worked out at each use, so a right that is withdrawn is gone. */
export function narrow(parent: Rights, child: AgentDefinition, workspace: string): Rights {
  const write = parent.write && child.write !== false;
  const reach = [workspace, ...(child.mounts ?? []).map(({ path }) => path)];
  // Without it, a read-only part of a folder that the child has would be as writable as the rest.
  const isFence = ({ path, write }: Mount): boolean => !write && reach.some((folder) => isWithin(folder, path));
  // A child gets whole mounts only: a folder within one could be swapped for a link that leads elsewhere.
  const mounts = parent.mounts.flatMap((mount) => {
    const asked = child.mounts && !isFence(mount) ? child.mounts.find(({ path }) => path === mount.path) : mount;
    return asked ? [{ path: mount.path, write: Boolean(mount.write && asked.write && child.write !== false) }] : [];
  });
  return {
    tools: parent.tools.filter((name) => child.tools?.includes(name) !== false || BASIC_TOOLS.includes(name)),
    mounts,
    network: parent.network && child.network !== false,
    write,
  };
}

/** Throws if a definition asks for more than its parent has, which `narrow` would leave out in silence. */
export function checkWithin(parent: Rights, child: AgentDefinition): void {
  const hasMount = ({ path, write }: Mount): boolean =>
    parent.mounts.some((mount) => mount.path === path && (mount.write || !write));
  const excess = [
    ...(child.tools ?? []).filter((name) => !parent.tools.includes(name)).map((name) => `the tool ${name}`),
    ...(child.mounts ?? []).filter((mount) => !hasMount(mount)).map(({ path }) => `the mount ${path}`),
    ...(child.write && !parent.write ? ["the right to write"] : []),
    ...(child.network && !parent.network ? ["the network"] : []),
  ];
  if (excess.length === 0) return;
  throw new Error(
    `${child.name} cannot have what its parent lacks: ${excess.join(", ")}. The parent's tools: ${parent.tools.join(", ")}.`,
  );
}
