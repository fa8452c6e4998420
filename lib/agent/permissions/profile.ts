import { join } from "node:path";
import { mountOf, pinned, type Profile } from "../../sandbox/profile.js";
import { findNode } from "../../sandbox/native/runtimes.js";
import { type Access, diskLimits, granted, privacyOf } from "./access.js";
import { pythonIfAny } from "./python.js";
import { onSite } from "./site.js";
import type { ToolContext } from "../tools/tool.js";

/** The rights of the agent that makes a call. */
export type AccessOf = (context: ToolContext) => Access;

/** The sandbox of a command that has all its caller's rights, with Python and Node on its path. */
export function profileOf(access: Access, more: Partial<Profile> = {}): Profile {
  const runtimes = [pythonIfAny(access), findNode()].filter((runtime) => runtime !== undefined);
  const own = granted(access);
  const outside = runtimes.flatMap(({ mounts }) => mounts).filter(({ path }) => !mountOf(own, path));
  const { layer } = access;
  const PATH = new Set([
    ...(layer ? [join(layer.root, "bin")] : []),
    ...runtimes.map(({ env }) => env.PATH.split(":")[0]),
    ...(layer ? [join(layer.packages, "bin")] : []),
    ...runtimes[0].env.PATH.split(":"),
  ]);
  const layered = layer ? [{ path: layer.root }, { path: layer.packages, write: layer.write }] : [];
  return onSite(access, {
    cwd: access.workspace,
    network: access.network,
    isolation: access.isolation,
    ...privacyOf(access),
    ...more,
    limits: { ...diskLimits(access), ...more.limits },
    mounts: pinned([...outside, ...layered, ...own, ...(more.mounts ?? [])]),
    env: {
      ...withUserEnv(access, { ...runtimes[0].env, PATH: [...PATH].join(":") }),
      ...more.env,
    },
  });
}

/** Adds the user's variables. Their search paths come before ours, and do not replace them. */
export function withUserEnv({ layer }: Access, env: Readonly<Record<string, string>> = {}): Record<string, string> {
  const given = Object.entries(layer?.env ?? {}).map(([name, value]) => [
    name,
    /^(PYTHON)?PATH$/.test(name) && env[name] ? `${value}:${env[name]}` : value,
  ]);
  return { ...env, ...(layer && { NPM_CONFIG_PREFIX: layer.packages }), ...Object.fromEntries(given) };
}
