import { DEFAULT_LIMITS } from "../../sandbox/program.js";
import { compilerVersion, runtimeAt } from "../../sandbox/native/runtimes.js";
import { packagesOf } from "../../sandbox/native/packages.js";
import { isText } from "../program/languages.js";
import type { Setting } from "../proposers/proposer.js";
import type { RunContext } from "./context.js";

const settings = new WeakMap<RunContext, Setting>();

/** What holds for every program of an open run. */
export function settingOf(context: RunContext): Setting {
  if (settings.has(context)) return settings.get(context)!;
  const { task, history } = context;
  const hashes = Object.entries(history.last("baselines")?.hashes ?? {});
  const scores = hashes.map(([name, hash]) => [name, history.results.get(hash, "train")?.score ?? null] as const);
  const setting = {
    language: task.language,
    isText: isText(task),
    isRepository: task.tree !== undefined,
    ...toolsOf(context),
    commands: task.commands,
    seconds: task.limits?.seconds ?? DEFAULT_LIMITS.seconds,
    memoryMB: task.limits?.memoryMB ?? DEFAULT_LIMITS.memoryMB,
    initialScore: history.entry(history.firstWorking()).score!,
    baselines: Object.fromEntries(scores.flatMap(([name, score]) => (score === null ? [] : [[name, score]]))),
  };
  settings.set(context, setting);
  return setting;
}

/** What a cluster's workers or a container have installed is not known here. */
function toolsOf({ task, executor, options }: RunContext): Pick<Setting, "version" | "packages"> {
  const isolation = options.redis === undefined ? executor.isolationOf?.(task) : undefined;
  if (isolation === undefined || isolation === "container") return {};
  if (task.language === "typescript") return { version: `Node ${process.versions.node.split(".")[0]}` };
  if (task.language !== "python") return { version: compilerVersion(task.commands?.build?.[0], task.env?.PATH) };
  const runtime = runtimeAt(isolation === "process" ? "none" : isolation, task.python);
  return { version: `Python ${runtime.version}`, packages: packagesOf(runtime) };
}
