import { posix } from "node:path";
import type { Skills } from "../agent/skills/open.js";
import type { Skill, ToolDraft, ToolLanguage } from "../agent/skills/skill.js";
import type { RunReader } from "../evolution/run.js";
import { checkRun, checkSkills } from "./arguments.js";

/** A tool's draft, whose code and language come from a run. */
export interface EvolvedTool extends Omit<ToolDraft, "code" | "language"> {
  /** The id of the program. Default: the best. */
  readonly candidate?: string;
  /** A module to call in place of the program, which it finds in the folder `evolved/` beside it. Default: none. */
  readonly adapter?: string;
}

const LANGUAGES: Record<string, ToolLanguage> = { ".ts": "typescript", ".js": "typescript", ".py": "python" };

/** Admits an evolved program as a tool's next version. Its origin names the run and the candidate. */
export async function addEvolvedTool(skills: Skills, run: RunReader, tool: EvolvedTool): Promise<Skill> {
  checkSkills(skills, "addEvolvedTool");
  checkRun(run, "addEvolvedTool");
  const { candidate: id = run.best().id, adapter, ...draft } = { ...tool };
  const { code, files, score, status } = run.candidate(id);
  if (score === null) throw new Error(`Candidate ${id} failed (${status}), so it cannot be a tool.`);
  const entry = run.history.entryPath;
  const language = LANGUAGES[posix.extname(entry)];
  if (!language) throw new Error(`addEvolvedTool takes TypeScript or Python, but the run's entry file is ${entry}.`);

  // A tool's entry is scripts/main, so the program's other files keep their places relative to that.
  const placed = Object.entries(files).flatMap(([path, text]) => {
    if (adapter !== undefined) return [[`scripts/evolved/${path}`, text]];
    return path === entry ? [] : [[posix.join("scripts", posix.relative(posix.dirname(entry), path)), text]];
  });
  return skills.add(
    { ...draft, language, code: adapter ?? code, files: { ...draft.files, ...Object.fromEntries(placed) } },
    { origin: originOf(run, id) },
  );
}

export function originOf(run: RunReader, id: string): Skill["origin"] {
  const { generation, score } = run.candidate(id);
  return { by: "evolution", task: run.taskName, run: run.history.runId, candidate: id, generation, score };
}
