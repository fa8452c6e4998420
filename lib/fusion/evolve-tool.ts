import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Account } from "../agent/history/account.js";
import { AdmissionError, checkSettings, keyOf } from "../agent/skills/admission.js";
import { checkInput } from "../agent/skills/checks.js";
import { isPure } from "../agent/skills/execute.js";
import { canonical } from "../agent/skills/json.js";
import { Library } from "../agent/skills/library.js";
import type { Skills } from "../agent/skills/open.js";
import { OWN } from "../agent/skills/shelf.js";
import { exampleSchema, type Skill, type SkillTool, type ToolExample } from "../agent/skills/skill.js";
import type { Tree } from "../agent/skills/file-set.js";
import { parseOptions } from "../base/options.js";
import { evolve } from "../evolution/evolve.js";
import { HISTORY_FILE } from "../evolution/history/format.js";
import type { Run } from "../evolution/run.js";
import { checkOptions, type RunOptions } from "../evolution/options.js";
import { digest, hashFiles } from "../evolution/program/source.js";
import type { Task } from "../evolution/task/task.js";
import { checkSkills } from "./arguments.js";
import { originOf } from "./evolved-tool.js";
import { type Contest, contestOf, recordLook } from "./promotion.js";
import { appeal, marksOf, tryOn } from "./tool-marks.js";
import { reachingCode, toolTask, withProgram } from "./tool-task.js";

export interface EvolveToolOptions extends Omit<RunOptions, "redis"> {
  /** The folder for runs. Each version, set of cases and seed has its own run in it, and they share one budget. */
  readonly dir: string;
  /** Cases that decide on promotion, and that the run never sees: 6 to 5,000. Those that it trains on are left out. */
  readonly heldOut: readonly ToolExample[];
  /** The run ends after this many generations, or when every training case is right. Default 30. */
  readonly generations?: number;
  /** For a Python tool: an interpreter, or the folder of a virtual environment. Default `python3`. */
  readonly python?: string;
}

export interface ToolEvolution {
  readonly promoted: boolean;
  /** Why, in a sentence. */
  readonly reason: string;
  /** The version that is current now. */
  readonly version: number;
  /** The run's folder, for `openRun`. */
  readonly dir: string;
  /** Null if no challenger got as far as the held-out cases. */
  readonly heldOut: Contest | null;
}

/** With fewer, even a clean sweep could be luck. */
const MIN_HELD_OUT = 6;

const OVERTAKEN = "Another version became current meanwhile.";

const schema = z.looseObject({
  dir: z.string().min(1),
  heldOut: z.array(exampleSchema).max(5000),
  generations: z.int().min(0).default(30),
  python: z.string().optional(),
});

/** Evolves a tool against its examples and corrected failures, and promotes the best program if it wins on `heldOut`. */
export async function evolveTool(skills: Skills, name: string, options: EvolveToolOptions): Promise<ToolEvolution> {
  checkSkills(skills, "evolveTool");
  const { dir, heldOut, generations, python, ...search } = parseOptions(schema, options, "evolveTool");
  const skill = skills.get(name);
  const obstacle = whyNotEvolvable(skill);
  if (obstacle) throw new Error(`${name} cannot be evolved: ${obstacle}.`);
  const [tool, draft] = [skill.tool!, skills.draft(name)];
  const { tree, required } = readVersion(skills, skill);
  const training = reachingCode(tool, required);
  const isolation = options.isolation === "none" ? options.isolation : undefined;
  const access = { write: false, mounts: [], network: false, python, isolation };
  const unseen = unseenCases(tool, heldOut, training);
  const task = toolTask(draft, tool, training, python);
  const folder = join(
    dir,
    `${name}-v${skill.version}-${digest([task.initial, training]).slice(0, 8)}-seed${options.seed ?? 1}`,
  );

  const run = await evolveIn(dir, folder, task, search as RunOptions);
  const result = (reason: string, contest: Contest | null = null, promoted = false): ToolEvolution => {
    return { promoted, reason, version: skills.get(name).version, dir: folder, heldOut: contest };
  };
  try {
    if (run.best({ generation: 0 }).score === 1) return result(`It passes all ${training.length} known cases already.`);
    const [conflict] = checkSettings({ name, tool: { ...tool, examples: required } }, access);
    if (conflict) return result(`No version could be admitted. ${conflict}`);
    const [own] = await tryOn(run, [toolTask(draft, tool, reachingCode(tool, tool.examples), python)], task.initial[0]);
    if (own.score !== 1) {
      return result(
        `It needs something that a run lacks, as it fails its examples there. ${own.feedback ?? own.reason}`,
      );
    }
    await run.until({ generation: generations, score: 1 });
    // The challenger is chosen on the training cases alone, and is the only one that is looked at.
    const { id, files, score, metrics } = run.best();
    if (score !== 1) return result(`The best program still fails ${metrics.wrong} of ${training.length} known cases.`);

    const keys = unseen.map(({ input }) => digest(canonical(input)));
    const sides = [task.initial[0], files];
    const look = recordLook(
      join(skills.dir, OWN, "looks.db"),
      name,
      digest([sides.map(hashFiles), unseen.map(canonical).sort()]),
      keys,
    );
    const singles = unseen.map((example) => toolTask(draft, tool, [example], python));
    const [before, after] = [await marksOf(run, singles, sides[0]), await marksOf(run, singles, sides[1])];
    let contest = contestOf(before, after, look);
    // Real calls are slow, and can only help the current version.
    if (contest.p <= contest.threshold) {
      contest = contestOf(await appeal(run, [{ name, tool, tree }, access], unseen, before), after, look);
    }
    const summary = describe(contest);
    if (contest.p > contest.threshold) return result(`${summary} That is no clear win.`, contest);
    if (skills.get(name).version !== skill.version) return result(OVERTAKEN, contest);
    try {
      const origin = { ...originOf(run, id), replaces: skill.version, heldOut: contest };
      const latest = skills.versions(name).at(-1)!.version;
      const { version } = await skills.add(withProgram(draft, task, files), { origin });
      // Admission takes a while, and the challenger has not beaten a version that came in that time.
      if (version > latest + 1) {
        skills.use(name, version - 1);
        return result(OVERTAKEN, contest);
      }
      if (skills.get(name).version === version) return result(summary, contest, true);
      return result(`It is version ${version}, which has been set aside since. skills.use brings it back.`, contest);
    } catch (error) {
      if (error instanceof AdmissionError) return result(error.message, contest);
      throw error;
    }
  } finally {
    await run.close();
  }
}

/** A new run spends from the one budget of `dir`, and a run that exists from the account that it has. */
async function evolveIn(dir: string, folder: string, task: Task, search: RunOptions): Promise<Run> {
  const { budget } = checkOptions({ ...search, dir: folder }, "evolveTool");
  if (existsSync(join(folder, HISTORY_FILE))) return evolve(task, { ...search, dir: folder });
  mkdirSync(dir, { recursive: true });
  const account = new Account(join(dir, "budget.db"));
  try {
    return await evolve(task, { ...search, dir: folder, budget: account.budget([], budget).child() });
  } finally {
    account.close();
  }
}

export function whyNotEvolvable({ tool }: Skill): string | undefined {
  if (!tool) return "it is instructions alone";
  if (tool.language === "shell") return "it is a shell script";
  return isPure(tool.profile) ? undefined : "it has a workspace, mounts, network or state";
}

/** A version's files, with the examples that admission will ask of the next: its own, and the corrected failures. */
function readVersion(skills: Skills, skill: Skill): { tree: Tree; required: ToolExample[] } {
  const library = new Library(skills.dir);
  try {
    const required = library.required(skill.name, { examples: [], profile: skill.tool!.profile });
    return { tree: library.records.tree(skill), required };
  } finally {
    library.records.close();
  }
}

/** Each input once, as a repeated one is no more evidence. */
function unseenCases(
  tool: SkillTool,
  heldOut: readonly ToolExample[],
  training: readonly ToolExample[],
): ToolExample[] {
  for (const [i, { input, error }] of heldOut.entries()) {
    const misfit = error === undefined && checkInput(tool, input);
    if (misfit) throw new Error(`evolveTool: heldOut.${i}: ${misfit}`);
  }
  const byInput = new Map(reachingCode(tool, heldOut).map((example) => [keyOf({ input: example.input }), example]));
  for (const { input } of training) byInput.delete(keyOf({ input }));
  if (byInput.size >= MIN_HELD_OUT) return [...byInput.values()];
  throw new Error(
    `evolveTool: heldOut needs at least ${MIN_HELD_OUT} different inputs that are not among the tool's examples and ` +
      `failures, but has ${byInput.size}.`,
  );
}

function describe({ cases, before, after, wins, losses, p, look, threshold }: Contest): string {
  const [chance, bar] = [p, threshold].map((value) => Number(value.toPrecision(2)));
  return (
    `Of ${cases} held-out cases it has ${after} right, against ${before}: ${wins} won and ${losses} lost ` +
    `(p = ${chance}; look ${look} needs ${bar} or less).`
  );
}
