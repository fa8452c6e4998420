import { z } from "zod";
import { manifest } from "../base/package.js";
import { recordOf } from "../evolution/evaluation/identity.js";
import { digestOfText, originsOf } from "../evolution/task/origin.js";
import type { Task } from "../evolution/task/task.js";

/** What a run and a worker must agree on. It names no file: a worker loads nothing because a run says so. */
export const identitySchema = z.object({
  record: z.looseObject({
    name: z.string(),
    version: z.string(),
    options: z.record(z.string(), z.unknown()),
    goal: z.string(),
    entry: z.string(),
    noisy: z.boolean(),
    repeats: z.number(),
  }),
  /** Digests of the user's modules that hold its evaluators. A built-in task has none. */
  modules: z.array(z.string()),
  /** Everything else that decides a score. */
  setup: z.record(z.string(), z.unknown()),
});

export type Identity = z.infer<typeof identitySchema>;

/** Throws for a task that no worker could load. */
export function identityOf(task: Task): Identity {
  const modules = originsOf(task).filter((origin) => origin !== "library");
  if (modules.includes("cell")) {
    throw new Error(
      `The task ${task.name} was defined in a cell, where workers cannot reach it. Move it, and the variables that it ` +
        "uses, to a module:\n" +
        '  // task.ts\n  import { defineTask } from "evosage";\n  export default defineTask({ … });\n' +
        'Load it here with `await importTask("task.ts")`, and give each worker a copy: evosage worker --redis URL task.ts',
    );
  }
  const { version } = manifest();
  const evaluators = [
    task.heldOut && "heldOut",
    task.finalTest && "finalTest",
    task.cascade?.map((_, i) => `stage${i + 1}`),
  ];
  const setup = {
    "evosage version": version,
    language: task.language,
    "list of evaluators": evaluators.flat().filter(Boolean),
    "set of limits": Object.fromEntries(Object.entries(task.limits ?? {}).sort()),
    "harness digest": task.harness && digestOfText(JSON.stringify(task.harness).replaceAll("\\r\\n", "\\n")),
  };
  return JSON.parse(JSON.stringify({ record: recordOf(task), modules, setup }));
}

/** The first thing in which a worker's task differs from the run's, if any. */
export function difference(run: Identity, worker: Identity): string | undefined {
  const parts = ({ record: { options, goal, ...record }, setup, modules }: Identity): Map<string, unknown> =>
    new Map([
      ...Object.entries(record),
      ...Object.entries(options).map(([key, value]) => [`option ${key}`, value] as const),
      ...Object.entries(setup),
      ["module's digest", modules.join() || "built in"],
    ]);
  const [wanted, own] = [parts(run), parts(worker)];
  const text = (value: unknown): string => JSON.stringify(value) ?? "unset";
  const key = [...wanted.keys(), ...own.keys()].find((each) => text(wanted.get(each)) !== text(own.get(each)));
  const [theirs, ours] = [wanted, own].map((each) => text(each.get(key!)).slice(0, 200));
  return key && `the task's ${key} is ${ours} on the worker and ${theirs} in the run`;
}
