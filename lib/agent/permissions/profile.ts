import { mountOf, pinned, type Profile } from "../../sandbox/profile.js";
import { findNode } from "../../sandbox/native/runtimes.js";
import { type Access, diskLimits, granted, privacyOf } from "./access.js";
import { pythonIfAny } from "./python.js";
import type { ToolContext } from "../tools/tool.js";

/** The rights of the agent that makes a call. */
export type AccessOf = (context: ToolContext) => Access;

/** The sandbox of a command that has all its caller's rights, with Python and Node on its path. */
export function profileOf(access: Access, more: Partial<Profile> = {}): Profile {
  const runtimes = [pythonIfAny(access), findNode()].filter((runtime) => runtime !== undefined);
  const own = granted(access);
  const outside = runtimes.flatMap(({ mounts }) => mounts).filter(({ path }) => !mountOf(own, path));
  const PATH = [...new Set([...runtimes.map(({ env }) => env.PATH.split(":")[0]), ...runtimes[0].env.PATH.split(":")])];
  return {
    cwd: access.workspace,
    network: access.network,
    isolation: access.isolation,
    ...privacyOf(access),
    ...more,
    limits: { ...diskLimits(access), ...more.limits },
    mounts: pinned([...outside, ...own, ...(more.mounts ?? [])]),
    env: { ...runtimes[0].env, PATH: PATH.join(":"), ...more.env },
  };
}
