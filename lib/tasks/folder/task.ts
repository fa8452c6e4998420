import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, extname, join, posix, resolve } from "node:path";
import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { redact } from "../../base/secrets.js";
import { digest } from "../../evolution/program/source.js";
import type { Task } from "../../evolution/task/task.js";
import { defineTask } from "../../evolution/define-task.js";
import { readTextFile } from "../../base/text-file.js";
import { checkMeters, evaluatorFor } from "./apart.js";
import { listContents } from "./contents.js";
import type { ConfiguredModels } from "./format.js";
import { locate } from "./locate.js";
import { withPlainMarkers } from "./markers.js";
import { readOpenEvolve } from "./openevolve.js";
import { readShinka } from "./shinka.js";
import { viewsOf } from "./views.js";

export interface FolderOptions {
  /** The interpreter, or the folder of a virtual or conda environment. Default `python3`, from the PATH. */
  readonly python?: string;
  /** A YAML file, or `false` for no settings. Default: the one that run_evo.py names, config.yaml, or the first. */
  readonly config?: string | false;
  /** The initial program. Default: `initial_program.*`, `init_program.*` or `initial.*`. */
  readonly program?: string;
  /** Default: `evaluator.py` or `evaluate.py`. */
  readonly evaluator?: string;
  /** The limit on one call of the evaluator, in seconds. Default: the config's, or else 300. */
  readonly seconds?: number;
  /** For the evaluator, and as much for the program, in megabytes. Default 4096. */
  readonly memoryMB?: number;
  /** Paths in the folder that are no part of the task. `*` stands for any part of a name. */
  readonly ignore?: readonly string[];
  /** Other files and folders that the evaluator and the program may read, at their own paths. They are not hashed. */
  readonly mounts?: readonly string[];
  /** Environment variables; none is inherited. The program gets those that hold no key. Part of the task's identity. */
  readonly env?: Readonly<Record<string, string>>;
  /** Says that scores vary, where that is too rare for a run to measure it. Default false. */
  readonly noisy?: boolean;
  /** Lets the evaluator run the program in its own sandbox, where a program can forge its score. Default false. */
  readonly trustPrograms?: boolean;
}

export interface FolderTask extends Task {
  /** The keys of the config that have no effect here. */
  readonly ignoredKeys: readonly string[];
  /** The config's models, addresses and budget, as options for `evolve`. Nothing else makes a run use them. */
  configModels(options?: {
    /** The key to send to the config's address. */ readonly apiKey?: string;
  }): ConfiguredModels;
}

const path = z.string().min(1);
const list = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(path)).default([]);

const schema = z.strictObject({
  python: path.optional(),
  config: z.union([path, z.literal(false)], { error: "expected a path or false" }).optional(),
  program: path.optional(),
  evaluator: path.optional(),
  seconds: z.number().positive().optional(),
  memoryMB: z.number().positive().default(4096),
  ignore: list,
  mounts: list,
  env: z.record(z.string(), z.string()).optional(),
  noisy: z.boolean().default(false),
  trustPrograms: z.boolean().default(false),
});

const DEFAULT_GOAL = "Improve the program, so that its evaluator gives it the highest possible score.";

/** What has been said in this process, so that a cell that is run again does not repeat it. */
const said = new Set<string>();

/** The task in a folder that was written for OpenEvolve or ShinkaEvolve. Evaluator and program each run in a sandbox. */
export function fromFolder(dir: string, options: FolderOptions = {}): FolderTask {
  const { python, env, memoryMB, noisy, trustPrograms: trusts, ...given } = parseOptions(schema, options, "fromFolder");
  if (typeof dir !== "string" || !statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`Expected a task's folder, and there is none at ${String(dir)}.`);
  }
  const root = realpathSync(dir);
  const missing = given.mounts.find((mount) => !existsSync(mount));
  if (missing) throw new Error(`fromFolder: mounts names ${missing}, which does not exist.`);
  // An evaluator names a mount as its user does, and a link in the folder leads to where it really is.
  const mounts = given.mounts.flatMap((mount) => [resolve(mount), realpathSync(mount)]);
  const contents = listContents(root, given.ignore, mounts);
  const { items } = contents;
  const layout = locate(root, items, { ...given, python });
  const { format, evaluator, program, config } = layout;

  const settingsFiles = new Set(layout.settingsFiles);
  const template = (name: string): string | undefined => {
    const item = items.find((each) => each.path === posix.join(layout.configFolder, name));
    if (item) settingsFiles.add(item.path);
    return item && readTextFile(item.source, 1);
  };
  const reading = format === "shinka" ? readShinka(config) : readOpenEvolve(config, template);
  const suffix = extname(program).toLowerCase();
  const seconds = given.seconds ?? reading.seconds;
  const name = reading.stem + suffix;
  const shared = { python, mounts, env, memoryMB };
  const { view, programView, secrets } = viewsOf(contents, evaluator, layout.settingsFiles, shared);
  const initial = withPlainMarkers(readTextFile(join(root, program), 4));
  const isApart = suffix === ".py" && !trusts;
  if (isApart) checkMeters(readTextFile(join(root, evaluator), 10));
  const setup = { view, programView: isApart ? programView() : undefined, trusts, evaluator, name, seconds };
  const evaluate = evaluatorFor(setup, reading, initial);

  // Of the settings, only those that bear on a score count, so that a prompt can be edited between sessions.
  const hashed = items.filter((item) => !settingsFiles.has(item.path));
  const task = defineTask({
    name: `${format} folder`,
    goal: redact(reading.goal?.trim() || DEFAULT_GOAL, secrets),
    entry: `main${suffix}`,
    // Whatever the program is written in, it is the evaluator that runs it.
    language: suffix === ".py" ? "python" : /^\.?([jt]s)?$/.test(suffix) ? "text" : suffix.slice(1),
    python,
    initial,
    options: {
      evaluator: `${evaluator} ${hashed.find((item) => item.path === evaluator)?.hash}`,
      files: `${hashed.length} files ${digest(hashed.map((item) => [item.path, item.hash])).slice(0, 16)}`,
      ...reading.scoring,
      ...(env && { env: digest(Object.entries(env).sort()) }),
    },
    noisy,
    // The folder is a copy, but a mount can change at any time.
    recheck: mounts.length > 0 ? "always" : "reopen",
    limits: { seconds, memoryMB },
    search: reading.search,
    async evaluate({ code }, context) {
      try {
        return redact(await evaluate(code, context), secrets);
      } catch (error) {
        if (error instanceof Error) error.message = redact(error.message, secrets);
        throw error;
      }
    },
  });

  const ignoredKeys = config.unread();
  const remarks = [
    ...layout.remarks,
    ...(ignoredKeys.length > 0 ? [`These keys of ${config.name} have no effect here: ${ignoredKeys.join(", ")}.`] : []),
    ...(reading.models ? ["Its models are used only with --config-models, or task.configModels()."] : []),
  ];
  const notice = remarks.map((remark) => `evosage: ${basename(root)}: ${remark}`).join("\n");
  if (remarks.length > 0 && !said.has(root + notice)) console.warn(notice);
  said.add(root + notice);

  const configModels: FolderTask["configModels"] = ({ apiKey } = {}) => {
    if (!reading.models) throw new Error(`${config.name || dir} names no model.`);
    return reading.models(apiKey);
  };
  // Not enumerable, so that `defineTask({ ...task, goal })` still makes a variant.
  return Object.defineProperties(task, {
    ignoredKeys: { value: ignoredKeys },
    configModels: { value: configModels },
  }) as FolderTask;
}
