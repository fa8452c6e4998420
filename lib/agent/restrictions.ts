// What a person has forbidden an agent holds at every later opening, until that option is given again.
import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { z } from "zod";
import { isWithin, writeWhole } from "../base/files.js";
import { readTextFile } from "../base/text-file.js";
import { type AgentOptions, checkOptions, type Settings } from "./options.js";
import { realMounts } from "./permissions/rights.js";

const FILE = "restrictions.json";
const VERSION = 1;

/** Grants, such as `network` and `isolation`, are not among these: left out, they fall back to the safe default. */
const KEPT = [
  ...(["confirm", "write", "builtInTools", "toolkits", "subAgents", "ensembles", "synthesis"] as const),
  ...(["instruction", "maxDepth", "maxAgents", "maxTurns"] as const),
];

const stored = z.object({
  version: z.literal(VERSION),
  options: z.record(z.string(), z.unknown()),
  /** The read-only mounts in the workspace, relative to `dir`. */
  readOnly: z.array(z.string()),
});

/** The settings of an opening: what is given, and for the rest what the agent's folder holds. */
export function restricted(options: AgentOptions): Settings {
  const { dir, mounts } = checkOptions(options);
  const { mounts: fences = [], ...earlier } = dir === undefined ? {} : read(dir);
  const kept = Object.entries(earlier).filter(([name]) => options[name as keyof AgentOptions] === undefined);
  const settings = checkOptions({ ...options, ...Object.fromEntries(kept) });
  // Mounting something else says nothing about a read-only part of the workspace. Naming it, or `[]`, does.
  const given = realMounts(mounts);
  const left = options.mounts?.length === 0 ? [] : fences.filter(({ path }) => given.every((one) => one.path !== path));
  return { ...settings, mounts: [...given, ...left], kept: kept.map(([name]) => name) };
}

function read(dir: string): AgentOptions {
  const path = join(dir, FILE);
  if (!existsSync(path)) return {};
  try {
    const { options, readOnly } = stored.parse(JSON.parse(readTextFile(path, 16)));
    const mounts = readOnly.map((part) => ({ path: resolve(realpathSync(dir), part) }));
    return { ...options, mounts: mounts.filter(({ path }) => existsSync(path)) };
  } catch (cause) {
    throw new Error(`${path} is damaged or from a newer evosage. Upgrade, or delete it and give its options again.`, {
      cause,
    });
  }
}

export function saveRestrictions(settings: Settings, dir: string, workspace: string): void {
  const options = {
    ...Object.fromEntries(KEPT.map((name) => [name, settings[name]])),
    // A function cannot be stored, so without it every call waits.
    ...(typeof settings.confirm === "function" && { confirm: true }),
    ...(settings.memory === false && { memory: false }),
  };
  const fences = settings.mounts.filter(({ path, write }) => !write && isWithin(workspace, path));
  const readOnly = fences.map(({ path }) => relative(dir, path));
  writeWhole(join(dir, FILE), `${JSON.stringify({ version: VERSION, options, readOnly }, null, 2)}\n`);
}
