import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { leadsDown } from "../base/files.js";
import { parseOptions } from "../base/options.js";
import { packagePath } from "../base/package.js";
import { readYaml } from "../base/yaml.js";
import { type HarborTask, readHarborTasks } from "./harbor/folder.js";
import { fingerprint, type Source } from "./source.js";

const VERSION = 1;
/** Linux takes no longer argument than 128 KB. */
const MAX_SCRIPT_BYTES = 120_000;
const BUILT_IN = packagePath("datasets/agent-tasks.yaml");

/** A job for an agent, and the workspace that it starts from. */
export interface Assignment {
  readonly instruction: string;
  /** A folder or a commit that the workspace starts as a copy of. Default: an empty one. */
  readonly from?: Source;
  /** Text by relative path. Default: none. */
  readonly files?: Readonly<Record<string, string>>;
  /** A bash script that makes further files before the agent starts. The agent does not see it. */
  readonly setup?: string;
}

/** A task by which agents are measured. */
export interface AgentTask extends Assignment {
  /** 1 to 100 letters, digits, `_` or `-`. It is the `instance_id` of a prediction. */
  readonly name: string;
  /** Default `held-out`. */
  readonly split?: "train" | "held-out";
  /** A label, such as `bug`. */
  readonly kind?: string;
  /** The programs that the scripts need. A missing one stops the evaluation, rather than fail the agent. */
  readonly needs?: readonly string[];
  /** An unchecked job that comes first, for another agent in another workspace. They share only the memory. */
  readonly earlier?: Assignment;
  /**
   * Files that only the checks see, in place of what the agent left at those paths. With neither `folder` nor `commit`
   * they are those of `from`, and are left out of the workspace.
   */
  readonly hidden?: Partial<Source> & Required<Pick<Source, "paths">>;
  /**
   * Bash scripts, each run on its own copy of the final workspace. All must succeed and print their `output`, which a
   * task with `from` or `hidden` may leave out.
   */
  readonly checks: readonly { readonly run: string; readonly output?: string }[];
  /** Processor time plus time asleep for each script, in seconds. Default 30. */
  readonly seconds?: number;
  /** A bash script that does the task, to show that it can be done. */
  readonly solution?: string;
}

/** A task with the file that it came from, which agents must not be able to read. */
export type LoadedTask = AgentTask & { readonly source?: string };

export type AnyTask = LoadedTask | HarborTask;

/** A file of tasks or a folder of Harbor's; or a list of those, tasks, names of built-in ones, and the built-in splits `train` and `held-out`. */
export type TaskChoice = string | readonly (string | AgentTask)[];

const isInFile = (path: string, files: object): boolean =>
  [...path.slice(0, 4096).matchAll(/\//g)].some(({ index }) => Object.hasOwn(files, path.slice(0, index)));
const script = z.string().refine((text) => Buffer.byteLength(text) <= MAX_SCRIPT_BYTES, "is over the limit of 120 KB");
const filled = (what: string) => z.string().regex(/\S/, `expected ${what} that is not blank`);

const paths = z
  .array(
    z
      .string()
      .transform((path) => path.replace(/\/$/, ""))
      .refine(leadsDown, "expected a relative path, without . or .."),
  )
  .min(1);
const sourceFields = z.strictObject({
  folder: filled("a folder"),
  commit: filled("a commit").optional(),
  paths: paths.optional(),
});

const assignment = z.strictObject({
  instruction: filled("text"),
  from: sourceFields.optional(),
  files: z
    .record(z.string(), z.string())
    .refine((files) => Object.keys(files).every(leadsDown), "expected relative paths, without . or ..")
    .refine((files) => Object.keys(files).every((path) => !isInFile(path, files)), "one path is a file and a folder")
    .optional(),
  setup: script.optional(),
});

const fields = assignment.extend({
  name: z.string().regex(/^[a-z0-9][\w-]{0,99}$/i, "expected 1 to 100 letters, digits, _ or -"),
  split: z.enum(["train", "held-out"]).default("held-out"),
  kind: z.string().optional(),
  needs: z.array(filled("a name")).optional(),
  earlier: assignment.optional(),
  hidden: sourceFields.partial().extend({ paths }).optional(),
  seconds: z.coerce.number().positive().max(86_400).optional(),
  checks: z.array(z.strictObject({ run: script, output: filled("an output").optional() })).min(1),
  solution: script.optional(),
});

const task = fields.superRefine(({ from, hidden, checks }, context) => {
  const refuse = (message: string, ...path: (string | number)[]): void =>
    context.addIssue({ code: "custom", message, path });
  if (hidden && !hidden.folder && !from) refuse("is needed, since the task has no from", "hidden", "folder");
  // A program that ends at once prints nothing, so without a project's own tests that cannot be what passes.
  const silent = checks.findIndex(({ output }) => output === undefined);
  if (silent >= 0 && !from && !hidden)
    refuse("is needed, unless the task has from or hidden", "checks", silent, "output");
});

const file = z.strictObject({ version: z.unknown(), about: z.string().optional(), tasks: z.array(task).min(1) });

/** The tasks that are chosen, in the order given. Default: all the built-in ones. */
export function loadTasks(choice: TaskChoice = BUILT_IN): AnyTask[] {
  if (typeof choice !== "string" && !Array.isArray(choice)) throw new Error("tasks: expected a file or a list.");
  let builtIn: LoadedTask[] | undefined;
  const tasks = [choice].flat().flatMap((item: string | AgentTask, index): AnyTask[] => {
    if (typeof item !== "string") return [placed(parseOptions(task, item, `tasks.${index}`), ".")];
    if (/[./\\]/.test(item)) return isFolder(item) ? readHarborTasks(resolve(item)) : readTasks(resolve(item));
    builtIn ??= readTasks(BUILT_IN);
    const found = builtIn.filter(({ name, split }) => item === name || item === split);
    if (found.length > 0) return found;
    if (isFolder(item)) return readHarborTasks(resolve(item));
    const names = builtIn.map(({ name }) => name).join(", ");
    throw new Error(`There is no task ${JSON.stringify(item)}. Give a file, train, held-out, or some of: ${names}.`);
  });
  if (tasks.length === 0) throw new Error("tasks: the list is empty.");
  const names = new Set<string>();
  for (const { name } of tasks) {
    if (names.has(name)) throw new Error(`There are two tasks called ${name}.`);
    names.add(name);
  }
  return tasks;
}

const isFolder = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());

function readTasks(source: string): LoadedTask[] {
  // Every value stays text, so an output of 1.50 is not read as 1.5.
  const data = readYaml(source, { schema: "failsafe" }) as { version?: unknown } | null;
  const version = Number(data?.version);
  if (version > VERSION) throw new Error(`${source} has format version ${version}, so upgrade evosage.`);
  if (version !== VERSION) throw new Error(`${source} is not a file of tasks: it needs "version: 1" and "tasks".`);
  return parseOptions(file, data, source).tasks.map((each) => ({ ...placed(each, dirname(source)), source }));
}

/** The task with absolute folders. */
function placed(task: AgentTask, base: string): AgentTask {
  const place = <T extends { folder?: string }>(files: T): T =>
    files.folder ? { ...files, folder: resolve(base, files.folder) } : files;
  const { from, hidden, earlier } = task;
  return {
    ...task,
    ...(from && { from: place(from) }),
    ...(hidden && { hidden: place(hidden) }),
    ...(earlier?.from && { earlier: { ...earlier, from: place(earlier.from) } }),
  };
}

/** All that decides a task's verdicts, with the content of its folders in place of their paths. */
export function essenceOf(task: AnyTask): object {
  if ("harbor" in task) return { harbor: fingerprint({ folder: task.harbor.folder }) };
  const { instruction, files, setup, earlier, checks, from, hidden, seconds } = task;
  return {
    ...{ instruction, files, setup, checks },
    earlier: earlier?.from ? { ...earlier, from: fingerprint(earlier.from) } : earlier,
    ...(from && { from: fingerprint(from) }),
    ...(hidden && { hidden: fingerprint(hiddenSource(task)!) }),
    ...(seconds && { seconds }),
  };
}

/** Where a task's hidden files are. */
export function hiddenSource({ from, hidden }: AgentTask): Source | undefined {
  return (
    hidden && {
      ...hidden,
      folder: hidden.folder ?? from!.folder,
      commit: hidden.commit ?? (hidden.folder ? undefined : from!.commit),
    }
  );
}
