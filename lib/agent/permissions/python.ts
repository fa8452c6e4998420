import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { isWithin } from "../../base/files.js";
import { findPython, type Runtime } from "../../sandbox/native/runtimes.js";
import { mountOf } from "../../sandbox/profile.js";
import { type Access, granted } from "./access.js";

const homeOf = ({ executable }: Runtime): string => realpathSync(dirname(dirname(executable)));

/** The caller's Python. What it would show of the caller's folders, as for an editable install, is left to the profile. */
export function pythonFor(access: Access): Runtime {
  const runtime = findPython(access.python);
  const [home, folders] = [homeOf(runtime), granted(access)];
  return { ...runtime, mounts: runtime.mounts.filter(({ path }) => isWithin(home, path) || !mountOf(folders, path)) };
}

/** A machine may have no Python, which matters only if one was named. */
export function pythonIfAny(access: Access): Runtime | undefined {
  try {
    return pythonFor(access);
  } catch (error) {
    if (access.python) throw error;
    return undefined;
  }
}

/** Makes a Python environment within a writable folder read-only, since it is also run outside the sandbox. */
export function protectPython(access: Access): Access {
  const runtime = granted(access).some(({ write }) => write) ? pythonIfAny(access) : undefined;
  const path = runtime && homeOf(runtime);
  const holder = path && mountOf(granted(access), path);
  return holder && holder.write && holder.path !== path ? { ...access, mounts: [...access.mounts, { path }] } : access;
}
