import { readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { NewFact } from "../../memory/graph/facts.js";
import type { Memory } from "../../memory/memory.js";
import { linesOf } from "./files.js";
import { build, buildShape } from "./native.js";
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

const MAX_SHOWN = 100;

export const coverage = defineToolkit({
  name: "coverage",
  parameters: z.strictObject({
    ...buildShape,
    runs: z
      .array(z.strictObject({ args: z.array(z.string()).default([]), stdin: z.string().default("") }))
      .min(1)
      .max(200)
      .prefault([{}]),
    seconds: z.number().positive().max(600).default(30).describe("For each run"),
  }),
  async run({ runs, seconds, ...what }, bench) {
    ["llvm-profdata", "llvm-cov"].forEach(need);
    const program = await build(what, bench, ["-O0", "-fprofile-instr-generate", "-fcoverage-mapping"]);
    const notes: string[] = [];
    let counted = 0;
    for (const [index, { args, stdin }] of runs.entries()) {
      const env = { LLVM_PROFILE_FILE: join(bench.scratch, `${index}-%p.profraw`) };
      const { status, reason } = await bench.run([program, ...args], { input: stdin, env, seconds });
      const ended = status === "ok" || status === "error";
      if (status !== "ok") notes.push(`Run ${index + 1} ${reason}${ended ? "" : ", so it is not counted"}.`);
      counted += Number(ended);
    }
    if (counted === 0) throw new Error(`${notes.join(" ")} Coverage needs a run that ends by itself.`);
    const functions = await measure(program, bench);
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

async function measure(program: string, bench: Bench): Promise<FunctionCoverage[]> {
  const { scratch, files } = bench;
  const profiles = readdirSync(scratch).filter((name) => name.endsWith(".profraw"));
  const merged = join(scratch, "merged.profdata");
  succeeded("llvm-profdata", await bench.run(["llvm-profdata", "merge", "-o", merged, ...profiles], { cwd: scratch }));
  const result = await bench.run(["llvm-cov", "export", program, `-instr-profile=${merged}`, "-skip-expansions"], {
    outputKB: 262_144,
  });
  const { data } = JSON.parse(succeeded("llvm-cov", result).stdout) as Exported;
  // A static function's name begins with its file's.
  const input = data[0].functions.map(({ name }) => `${name.replace(/^.*[:;]/, "")}\n`).join("");
  const names = succeeded("llvm-cxxfilt", await bench.run(["llvm-cxxfilt"], { input, outputKB: 65_536 })).stdout.split(
    "\n",
  );
  const functions = data[0].functions.map(({ count, filenames, regions }, index): FunctionCoverage => {
    const code = regions.filter((region) => region[5] === 0 && region[7] === 0);
    const missed = code.filter((region) => region[4] === 0).map(([line]) => line);
    return {
      ...{ file: files.show(filenames[0]), name: names[index], line: regions[0][0], calls: count },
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
