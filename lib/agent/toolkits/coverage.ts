import { readdirSync } from "node:fs";
import { join, normalize } from "node:path";
import { z } from "zod";
import type { NewFact } from "../../memory/graph/facts.js";
import type { Memory } from "../../memory/memory.js";
import { linesOf } from "./files.js";
import { corpusShape, gatherSeeds, keptCorpus, sizeOf } from "./corpus.js";
import { type Built, prepare, shorten, targetShape } from "./native.js";
import { type Bench, defineToolkit, need, succeeded } from "./toolkit.js";

/** In llvm-cov's export a region is: first line and column, last line and column, count, file, expanded file, kind. */
interface Exported {
  readonly data: { functions: { name: string; count: number; filenames: string[]; regions: number[][] }[] }[];
}

interface FunctionCoverage {
  readonly file: string;
  readonly name: string;
  readonly line: number;
  readonly calls: number;
  readonly regions: number;
  readonly covered: number;
  /** The lines where a region that never ran begins. */
  readonly missed: readonly number[];
}

const isCode = (region: readonly number[]): boolean => region[5] === 0 && region[7] === 0;

const MAX_SHOWN = 100;
const [MAX_INPUT_SECONDS, MAX_CORPUS_SECONDS] = [10, 600];

/** Each input has a process of its own, so that one that crashes costs only its own counts. */
const EACH_INPUT = `program=$1 takesFile=$2; shift 2
for folder; do for file in "$folder"/*; do
  [ -f "$file" ] || continue
  timeout ${MAX_INPUT_SECONDS} "$program" \${takesFile:+"$file"} <"$file" >/dev/null 2>&1
  case $? in 124 | 129 | 1[3-8]? | 19[0-2]) echo crashed ;; *) echo ended ;; esac
done; done`;

export const coverage = defineToolkit({
  name: "coverage",
  parameters: z.strictObject({
    ...targetShape,
    ...corpusShape,
    runs: z
      .array(z.strictObject({ args: z.array(z.string()).default([]), stdin: z.string().default("") }))
      .min(1)
      .max(200)
      .optional()
      .describe("Default: the corpus, and what fuzzing has kept of this target; or else one plain run"),
    seconds: z.number().positive().max(600).default(30).describe("For each run"),
  }),
  async run({ runs, corpus, seconds, ...target }, bench) {
    ["llvm-profdata", "llvm-cov"].forEach(need);
    const seeds = gatherSeeds(corpus, bench);
    const built = await prepare(target, bench, ["-O0", "-fprofile-instr-generate", "-fcoverage-mapping"]);
    const kept = keptCorpus(target, bench);
    const folders = (runs ? [seeds] : [seeds, kept]).filter((folder) => sizeOf(folder) > 0);
    // With %m, each program and library adds to a file of its own.
    const env = { LLVM_PROFILE_FILE: join(bench.scratch, "%m.profraw") };
    const notes: string[] = [];
    let counted = 0;
    if (folders.length > 0) {
      const argv = ["/bin/sh", "-c", EACH_INPUT, "each", built.program, built.takesFile ? "yes" : "", ...folders];
      const options = { env, seconds: MAX_CORPUS_SECONDS, mounts: [{ path: kept }] };
      const endings = succeeded("The corpus", await bench.run(argv, options)).stdout.match(/\w+/g) ?? [];
      counted = endings.filter((ending) => ending === "ended").length;
      notes.push(`${counted} of the corpus's ${endings.length} inputs ran to their end, and are counted.`);
    }
    for (const [index, { args, stdin }] of (runs ?? (folders.length > 0 ? [] : [{ args: [], stdin: "" }])).entries()) {
      if (built.takesFile && args.length === 0)
        throw new Error("A fuzz target needs input. Fuzz it, or give a corpus.");
      const { status, reason } = await bench.run([built.program, ...args], { input: stdin, env, seconds });
      const ended = status === "ok" || status === "error";
      if (status !== "ok") notes.push(`Run ${index + 1} ${reason}${ended ? "" : ", so it is not counted"}.`);
      counted += Number(ended);
    }
    if (counted === 0) throw new Error(`${notes.join(" ")} Coverage needs a run that ends by itself.`);
    const functions = await measure(built, bench);
    if (bench.memory) await store(functions, bench.memory);
    const sum = (key: "regions" | "covered"): number => functions.reduce((total, entry) => total + entry[key], 0);
    const partial = functions.filter(({ covered, regions }) => covered < regions);
    return [
      ...notes,
      `${sum("covered")} of ${sum("regions")} regions ran, in ${functions.length} functions.`,
      ...partial.slice(0, MAX_SHOWN).map((entry) => [describe(entry), ...missedLines(entry, bench)].join("\n")),
      ...(partial.length > MAX_SHOWN
        ? [`${partial.length - MAX_SHOWN} more functions have regions that never ran.`]
        : []),
      ...(bench.memory ? ["The coverage of each function is stored in the memory."] : []),
    ].join("\n");
  },
});

async function measure({ program, shared }: Built, bench: Bench): Promise<FunctionCoverage[]> {
  const { scratch } = bench;
  const profiles = readdirSync(scratch).filter((name) => name.endsWith(".profraw"));
  if (profiles.length === 0) throw new Error("The program wrote no profile. Give its sources, or its build.");
  const objects = shared.map((path) => `-object=${path}`);
  const merged = join(scratch, "merged.profdata");
  succeeded("llvm-profdata", await bench.run(["llvm-profdata", "merge", "-o", merged, ...profiles], { cwd: scratch }));
  const result = await bench.run(
    ["llvm-cov", "export", program, ...objects, `-instr-profile=${merged}`, "-skip-expansions"],
    {
      outputKB: 262_144,
    },
  );
  const { data } = JSON.parse(succeeded("llvm-cov", result).stdout) as Exported;
  // A static function's name begins with its file's.
  const input = data[0].functions.map(({ name }) => `${name.replace(/^.*[:;]/, "")}\n`).join("");
  const names = succeeded("llvm-cxxfilt", await bench.run(["llvm-cxxfilt"], { input, outputKB: 65_536 })).stdout.split(
    "\n",
  );
  // Each instance of a template has regions of its own, and a line has run if it has in any.
  const placeOf = (file: string, region: readonly number[]): string => `${file} ${region.slice(0, 4)}`;
  const ran = new Set(
    data[0].functions.flatMap(({ filenames, regions }) =>
      regions.flatMap((region) => (region[4] > 0 && isCode(region) ? placeOf(filenames[0], region) : [])),
    ),
  );
  const functions = data[0].functions.map(({ count, filenames, regions }, index): FunctionCoverage => {
    const code = regions.filter(isCode);
    const missed = code.filter((region) => !ran.has(placeOf(filenames[0], region))).map(([line]) => line);
    return {
      ...{ file: shorten(normalize(filenames[0]), bench), name: names[index], line: regions[0][0], calls: count },
      ...{
        regions: code.length,
        covered: code.length - missed.length,
        missed: [...new Set(missed)].sort((a, b) => a - b),
      },
    };
  });
  return functions.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

function describe({ file, line, name, calls, covered, regions }: FunctionCoverage): string {
  return `${name} (${file}:${line}): ${calls ? `${covered} of ${regions} regions ran` : "never called"}`;
}

function missedLines({ file, calls, missed }: FunctionCoverage, { files }: Bench): string[] {
  if (!calls) return [];
  try {
    const lines = linesOf(files.read(file)) ?? [];
    return missed.slice(0, 20).map((line) => `  never ran, line ${line}: ${lines[line - 1].trim().slice(0, 200)}`);
  } catch {
    // A header of the system, say.
    return [`  never ran: lines ${missed.join(", ")}`];
  }
}

/** One fact for each function, as the relation "file contains function". It supersedes the last measurement's. */
async function store(functions: readonly FunctionCoverage[], memory: Memory): Promise<void> {
  const earlier = new Map<string | undefined, string[]>();
  for (const { id, relation } of await memory.facts({ source: "llvm-cov" })) {
    earlier.set(relation?.to.name, [...(earlier.get(relation?.to.name) ?? []), id]);
  }
  const facts = functions.map((entry): NewFact => {
    const to = { type: "function", name: `${entry.file}:${entry.name}` };
    const missed = entry.missed.length ? ` Not covered: lines ${entry.missed.join(", ")}.` : "";
    return {
      text: `Coverage of ${describe(entry)}.${missed}`,
      source: "llvm-cov",
      relation: { from: { type: "file", name: entry.file }, type: "contains", to },
      supersedes: earlier.get(to.name),
      data: entry,
    };
  });
  await memory.rememberAll(facts);
}
