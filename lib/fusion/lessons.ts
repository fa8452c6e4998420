import { basename, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parseOptions } from "../base/options.js";
import type { Candidate } from "../evolution/program/candidate.js";
import { withoutCarried } from "../evolution/program/carry.js";
import type { Run, RunReader } from "../evolution/run.js";
import type { Fact, NewFact } from "../memory/graph/facts.js";
import type { Memory } from "../memory/memory.js";
import { checkMemory, checkRun } from "./arguments.js";

/** The speaker of every lesson, by which lessons are told from a memory's other facts. */
const SPEAKER = "evolution";
/** The version of a lesson's `data`. */
const FORMAT = 1;
/** In characters. */
const MAX_QUOTE = 300;
const MAX_LESSON = 4000;

const limit = z.int().min(1).max(100).default(5);

/**
 * Stores what a run has learnt: the `limit` changes (default 5) that gained most on the way to its best program, and
 * a model's last reflection, if any. Returns those lessons. One that the memory has already is not stored again.
 */
export async function rememberLessons(
  run: RunReader,
  memory: Memory,
  options: { readonly limit?: number } = {},
): Promise<Fact[]> {
  checkRun(run, "rememberLessons");
  checkMemory(memory, "rememberLessons");
  const lessons = await lessonsOf(run, parseOptions(z.strictObject({ limit }), options, "rememberLessons").limit);
  return memory.updating(async () => {
    // A lesson that has been superseded is not brought back.
    const stored = await memory.facts({ speaker: SPEAKER, thread: run.taskName, history: true });
    const ids = lessons.map(({ text }) => stored.find((fact) => fact.text === text)?.id);
    const added = await memory.rememberAll(lessons.filter((_, i) => ids[i] === undefined));
    return Promise.all(ids.map(async (id) => (await memory.get(id ?? added.shift()!))!));
  });
}

/**
 * Puts other runs' lessons in a run's prompts from its next generation on, in place of any recalled before, and
 * returns them. `query` defaults to the task's name and goal, and `limit` to 5. The built-in mutator reads none.
 */
export async function recallLessons(
  run: Run,
  memory: Memory,
  options: { readonly query?: string; readonly limit?: number } = {},
): Promise<Fact[]> {
  checkRun(run, "recallLessons");
  checkMemory(memory, "recallLessons");
  if (!run.task) throw new Error("recallLessons: a run from openRun cannot be changed. Open it with evolve.");
  const schema = z.strictObject({ query: z.string().default(`${run.task.name} ${run.task.goal}`), limit });
  const { query, limit: wanted } = parseOptions(schema, options, "recallLessons");
  const own = run.events().flatMap((event) => ("run" in event ? [event.run] : []));
  const facts = (await memory.search(query, { speaker: SPEAKER, limit: 1000 }))
    .filter(({ data }) => !own.includes(Object(data).run))
    .slice(0, wanted)
    // Ranks shift as the memory grows, which must not make the same lessons a new event.
    .sort((a, b) => (a.text < b.text ? -1 : 1));
  const lessons = facts.map(({ text }) => shorten(text, MAX_LESSON));
  await run.act(({ engine }) => {
    if (isDeepStrictEqual(engine.population.recalled, lessons)) return;
    engine.record({ kind: "recalled", lessons, sources: facts.map(({ id, source }) => source ?? id) });
  });
  return facts;
}

/** From training scores alone, so that no held-out result reaches a later prompt. */
async function lessonsOf(run: RunReader, most: number): Promise<NewFact[]> {
  const { history, taskName: task } = run;
  const subject = `In the task ${task} (${shorten(oneLine(history.last("task")!.task.goal), 120)})`;
  const lesson = (text: string, place: string, data: object): NewFact => ({
    ...{ text, speaker: SPEAKER, thread: task, about: [{ type: "task", name: task }] },
    source: `run ${basename(resolve(run.dir))}, ${place}`,
    data: { format: FORMAT, run: history.runId, ...data },
  });
  const line = run.lineage(run.best().id);
  const gains = line
    .slice(1)
    .map((child, i) => ({ parent: line[i], child, gain: child.score! - (line[i].score ?? Infinity) }))
    .filter(({ gain }) => gain > 0)
    .sort((a, b) => b.gain - a.gain)
    .slice(0, most);
  const lessons: NewFact[] = [];
  for (const { parent, child, gain } of gains) {
    const change = await describeChange(run, parent, child);
    if (!change) continue;
    const [from, to] = [parent, child].map(({ score }) => Number(score!.toPrecision(6)));
    const text = `${subject}, ${change} raised the score from ${from} to ${to}.`;
    lessons.push(lesson(text, `candidate ${child.id}`, { candidate: child.id, gain }));
  }
  const reflection = run.guidance().lessons;
  if (reflection) {
    const text = `${subject}, a model concluded: ${reflection}`;
    lessons.push({ ...lesson(text, `generation ${run.generation}`, {}), inferred: true });
  }
  return [...new Map(lessons.map((each) => [each.text, each])).values()];
}

/** Undefined if only the carried construction differs. */
async function describeChange({ history }: RunReader, ...pair: [Candidate, Candidate]): Promise<string | undefined> {
  const { diffLines } = await import("diff");
  const [before, after] = pair.map(({ files }) => withoutCarried(history.task, files));
  const parts = Object.keys(after).flatMap((path) => diffLines(before[path] ?? "", after[path]));
  const [removed, added] = (["removed", "added"] as const).map((side) => {
    const text = oneLine(parts.map((part) => (part[side] ? part.value : "")).join(" "));
    return text && `\`${shorten(text, MAX_QUOTE)}\``;
  });
  if (removed && added) return `changing ${removed} to ${added}`;
  return added ? `adding ${added}` : removed ? `removing ${removed}` : undefined;
}

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
