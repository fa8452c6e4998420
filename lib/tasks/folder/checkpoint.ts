import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { failure, type Outcome } from "../../evolution/program/candidate.js";
import { type ImportedProgram, importRun } from "../../evolution/import.js";
import type { RunReader } from "../../evolution/run.js";
import { readTextFile } from "../../base/text-file.js";
import { ProgramError } from "../../sandbox/program.js";
import { parsePythonJson } from "./json.js";
import { isRecord } from "../../base/values.js";
import { withPlainMarkers } from "./markers.js";
import { toEvaluation } from "./openevolve-score.js";
import { openRun } from "../../cluster/evolve.js";

const MAX_PROGRAMS = 20_000;
const MAX_ITERATION = 100_000;
const MAX_MEGABYTES = 32;
const MAX_TEXT = 20_000;

const iteration = z.int().min(0).max(MAX_ITERATION);
const values = z.record(z.string(), z.unknown());

const metadataSchema = z.object({
  islands: z.array(z.unknown()).max(100).default([]),
  last_iteration: iteration.default(0),
  feature_stats: values.nullish(),
});

const programSchema = z.object({
  id: z.string(),
  code: z.string(),
  parent_id: z.string().nullish(),
  iteration_found: iteration.default(0),
  timestamp: z.number().default(0),
  metrics: values,
  metadata: z.object({ island: z.int().min(0).default(0), changes: z.string().optional() }).prefault({}),
  artifacts_json: z.string().nullish(),
});

type Stored = z.infer<typeof programSchema>;

/**
 * Makes a run in `dir` of an OpenEvolve checkpoint, or of the last one in an output folder. The run has OpenEvolve's
 * scores and is only for reading; `fork(dir, { task })` scores its programs again and goes on from there.
 */
export async function importCheckpoint(
  path: string,
  options: { /** The run's folder. */ readonly dir: string },
): Promise<RunReader> {
  const { dir } = parseOptions(z.strictObject({ dir: z.string().min(1) }), options ?? {}, "importCheckpoint");
  const checkpoint = findCheckpoint(path);
  const metadata = readRecord(join(checkpoint, "metadata.json"), metadataSchema);
  const stored = readPrograms(checkpoint);
  const features = Object.keys(metadata.feature_stats ?? {}).filter((name) => name !== "score");
  const best = readdirSync(checkpoint).find((name) => /^best_program\.\w+$/i.test(name));
  importRun(dir, {
    tool: "openevolve",
    entry: `main${best ? extname(best).toLowerCase() : ".py"}`,
    islands: Math.max(1, metadata.islands.length),
    generations: metadata.last_iteration,
    programs: lineageOf(stored, features),
  });
  return openRun(dir);
}

/** The numbered checkpoints in a folder, the latest first. */
function checkpointsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^checkpoint_\d+$/.test(name)) : [];
  return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => join(folder, name));
}

function findCheckpoint(path: string): string {
  const isFolder = typeof path === "string" && statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const places = isFolder ? [path, ...checkpointsIn(path), ...checkpointsIn(join(path, "checkpoints"))] : [];
  const found = places.find((place) => ["metadata.json", "programs"].every((name) => existsSync(join(place, name))));
  if (found) return resolve(found);
  throw new Error(`There is no OpenEvolve checkpoint in ${String(path)}: it would have metadata.json and programs/.`);
}

function readRecord<T>(path: string, schema: z.ZodType<T>): T {
  const text = readTextFile(path, MAX_MEGABYTES);
  let value: unknown;
  try {
    value = parsePythonJson(text);
  } catch (error) {
    throw new Error(`${path} is not JSON: ${(error as Error).message}.`, { cause: error });
  }
  return parseOptions(schema, value, path);
}

/** The checkpoint's programs, and those of their ancestors that it has forgotten but an earlier one still holds. */
function readPrograms(checkpoint: string): Map<string, Stored> {
  const filesIn = (folder: string): string[] => {
    const names = existsSync(join(folder, "programs")) ? readdirSync(join(folder, "programs")).sort() : [];
    return names.filter((name) => /^[^.].*\.json$/i.test(name)).map((name) => join(folder, "programs", name));
  };
  const files = filesIn(checkpoint);
  if (files.length > MAX_PROGRAMS)
    throw new Error(`${checkpoint} has ${files.length} programs; the limit is ${MAX_PROGRAMS}.`);
  const programs = new Map(files.map((file) => readRecord(file, programSchema)).map((each) => [each.id, each]));
  const elsewhere = new Map(
    checkpointsIn(dirname(checkpoint))
      .flatMap(filesIn)
      .map((file) => [basename(file, ".json"), file]),
  );
  // The loop also visits what it adds.
  for (const { parent_id: parent } of programs.values()) {
    if (!parent || programs.has(parent) || !elsewhere.has(parent) || programs.size >= MAX_PROGRAMS) continue;
    programs.set(parent, { ...readRecord(elsewhere.get(parent)!, programSchema), id: parent });
  }
  return programs;
}

/** In the order of their making. A migrant, or any other copy of its parent, is taken as that parent. */
function lineageOf(stored: ReadonlyMap<string, Stored>, features: readonly string[]): ImportedProgram[] {
  const originals = new Map<string, string>();
  const programs: ImportedProgram[] = [];
  let latest = 0;
  const ordered = [...stored.values()].sort(
    (a, b) => a.timestamp - b.timestamp || a.iteration_found - b.iteration_found,
  );
  for (const program of ordered) {
    const { id, code, parent_id: parentId, metadata } = program;
    const parent = originals.get(parentId ?? "");
    const isCopy = parent !== undefined && stored.get(parent)!.code === code;
    originals.set(id, isCopy ? parent : id);
    if (isCopy) continue;
    // A migrant whose original is gone has no iteration of its own.
    const generation = program.iteration_found || (parentId ? latest : 0);
    latest = Math.max(latest, generation);
    const outcome = outcomeOf(program, features);
    const note = metadata.changes?.slice(0, 2000) ?? null;
    programs.push({ id, parent, generation, island: metadata.island, code: withPlainMarkers(code), note, outcome });
  }
  return programs;
}

function outcomeOf({ metrics, artifacts_json: json }: Stored, features: readonly string[]): Outcome {
  let artifacts: unknown;
  try {
    artifacts = parsePythonJson(json ?? "{}");
  } catch {
    artifacts = { artifacts: json };
  }
  try {
    const evaluation = toEvaluation({ metrics, artifacts: isRecord(artifacts) ? artifacts : {} }, features);
    const finite = Object.entries(evaluation.metrics!).filter(([, value]) => Number.isFinite(value));
    const feedback = evaluation.feedback?.slice(0, MAX_TEXT) ?? null;
    return { status: "ok", reason: null, score: evaluation.score, metrics: Object.fromEntries(finite), feedback };
  } catch (error) {
    if (error instanceof ProgramError) return failure(error.status, error.message.slice(0, MAX_TEXT));
    throw error;
  }
}
