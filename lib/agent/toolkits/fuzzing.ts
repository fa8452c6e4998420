import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { brief } from "../skills/json.js";
import { addInputs, corpusShape, gatherSeeds, keptCorpus, sizeOf } from "./corpus.js";
import { type Built, FIXED_ADDRESSES, holds, prepare, SANITIZERS, shorten, targetShape } from "./native.js";
import { type Bench, defineToolkit, need, succeeded } from "./toolkit.js";

const parameters = z.strictObject({
  ...targetShape,
  ...corpusShape,
  dictionary: z.string().min(1).optional().describe('A file of tokens, one on a line, such as "null"'),
  engine: z.enum(["libfuzzer", "afl"]).default("libfuzzer"),
  seconds: z.int().min(1).max(3600).default(30),
  runs: z.int().min(1).optional().describe("Also stop after this many inputs"),
  seed: z
    .int()
    .min(1)
    .max(2 ** 31)
    .default(1),
});
type Args = z.output<typeof parameters>;

interface Campaign extends Built {
  readonly args: Args;
  /** The folders of the inputs that were given, and of those that are kept from one call to the next. */
  readonly seeds: string;
  readonly kept: string;
  readonly dictionary?: string;
}
type Finding = { readonly input: Buffer } | { readonly summary: string };

// These settle AFL++'s doubts about the system in its own process, where its advice is to change the kernel's settings.
const AFL_ENVIRONMENT = Object.fromEntries(
  ["I_DONT_CARE_ABOUT_MISSING_CRASHES", "SKIP_CPUFREQ", "NO_AFFINITY", "NO_UI", "BENCH_UNTIL_CRASH"].map((name) => [
    `AFL_${name}`,
    "1",
  ]),
);

export const fuzzing = defineToolkit({
  name: "fuzzing",
  parameters,
  async run(args, bench) {
    const { files, scratch, access } = bench;
    const isAfl = args.engine === "afl";
    if (isAfl) need("afl-fuzz");
    const seeds = gatherSeeds(args.corpus, bench);
    const dictionary = args.dictionary && join(scratch, "dictionary");
    if (dictionary) writeFileSync(dictionary, files.read(args.dictionary!));
    for (const name of ["found", "start"]) mkdirSync(join(scratch, name));
    const kept = keptCorpus(args, bench);
    // AFL++ needs something to start from, and libFuzzer would not keep its own first input.
    if (sizeOf(seeds) + sizeOf(kept) === 0) writeFileSync(join(kept, "0"), "0", { flag: "wx" });
    const built = await prepare(args, bench, ["-O1", ...SANITIZERS], isAfl ? "afl-clang-fast" : "clang");
    const finding = await (isAfl ? runAfl : runLibFuzzer)({ ...built, args, seeds, kept, dictionary }, bench);
    if ("summary" in finding) {
      await addInputs(kept, [seeds], kept, bench);
      return `No crash was found. ${finding.summary}\nThe kept corpus has ${sizeOf(kept)} inputs.`;
    }
    const { input } = finding;
    const path = `crashes/${sha256(input).slice(0, 12)}`;
    if (access.write) files.write(path, input);
    // What follows the summary is a map of memory and a legend.
    const trace = shorten(await replay(built, input, bench), bench)
      .replace(/(^SUMMARY: .*)[^]*/m, "$1")
      .replace(/ \(BuildId: \w+\)/g, "");
    const { sources, flags, build, program } = args;
    const feed = built.takesFile ? { args: [path] } : { stdinFile: path };
    const again = JSON.stringify({ build, sources, flags: flags.length > 0 ? flags : undefined, program, ...feed });
    return [
      `It fails on ${input.length} bytes${access.write ? `, saved as ${path}` : ""}: ${brief(input.toString("latin1"), 1000)}`,
      trace.slice(0, 6000),
      ...(access.write ? [`To look closer, call gdb with ${again}`] : []),
    ].join("\n\n");
  },
});

async function runLibFuzzer({ args, program, seeds, kept, dictionary }: Campaign, bench: Bench): Promise<Finding> {
  if (!(await holds(program, "max_total_time", bench))) {
    throw new Error(
      'libFuzzer needs LLVMFuzzerTestOneInput and no main. For a program that reads stdin, use engine "afl".',
    );
  }
  const found = join(bench.scratch, "found");
  const options = [
    ...[`-seed=${args.seed}`, `-max_total_time=${args.seconds}`, `-runs=${args.runs ?? -1}`, "-timeout=10"],
    ...[`-artifact_prefix=${found}/`, "-close_fd_mask=3", "-reload=0", ...(dictionary ? [`-dict=${dictionary}`] : [])],
  ];
  const result = await bench.run([...FIXED_ADDRESSES, program, ...options, kept, seeds], {
    seconds: args.seconds + 60,
    mounts: [{ path: kept, write: true }],
  });
  const input = await firstOf(
    ["crash", "leak", "timeout", "oom"].map((kind) => `found/${kind}-*`),
    bench,
  );
  return input ? { input } : { summary: succeeded("libFuzzer", result).stderr.trim().split("\n").slice(-2).join("\n") };
}

async function runAfl({ args, program, seeds, kept, dictionary }: Campaign, bench: Bench): Promise<Finding> {
  const [start, out] = ["start", "out"].map((name) => join(bench.scratch, name));
  await addInputs(start, [seeds, kept], kept, bench);
  const limits = ["-V", String(args.seconds), ...(args.runs ? ["-E", String(args.runs)] : []), "-t", "5000"];
  const options = [
    "-i",
    start,
    "-o",
    out,
    "-s",
    String(args.seed),
    ...limits,
    ...(dictionary ? ["-x", dictionary] : []),
  ];
  const result = await bench.run(["afl-fuzz", ...options, "--", program], {
    seconds: args.seconds + 60,
    env: AFL_ENVIRONMENT,
    outputKB: 65_536,
    before: FIXED_ADDRESSES,
  });
  const printed = stripVTControlCharacters(result.stdout);
  // AFL++ passes over a starting input that crashes already, and does not count it as a find.
  const seed = /orig:([\da-f]+)' results in a crash/.exec(printed)?.[1];
  const input = await firstOf(seed ? [`start/${seed}`] : ["out/default/crashes/id:*", "out/default/hangs/id:*"], bench);
  if (!seed) await addInputs(kept, [join(out, "default/queue")], kept, bench);
  if (input) return { input };
  succeeded("AFL++", { ...result, stdout: printed });
  return { summary: printed.match(/^.*(Statistics|Fuzzing test case).*$/gm)?.at(-1) ?? "" };
}

/** Runs one input alone, for the sanitizer's report. While fuzzing, standard error is closed to keep the target quiet. */
async function replay({ program, takesFile }: Built, input: Buffer, bench: Bench): Promise<string> {
  const feed = takesFile ? ["/bin/sh", "-c", 'cat >"$TMPDIR/input"; exec "$1" "$TMPDIR/input"', "replay"] : [];
  const env = { ASAN_OPTIONS: "handle_abort=1", UBSAN_OPTIONS: "print_stacktrace=1" };
  const { stderr, status, reason } = await bench.run([...FIXED_ADDRESSES, ...feed, program], {
    input,
    env,
    seconds: 15,
  });
  if (status === "ok") return "Run alone, this input does not crash. The fault may depend on earlier inputs.";
  const start = stderr.search(/^.*(ERROR: |runtime error: |Assertion )/m);
  return start < 0 ? `The program ${reason}.\n${stderr.slice(-2000)}` : stderr.slice(start);
}

/** The first file of the scratch folder that matches one of our patterns. It may be a link, so the sandbox reads it. */
async function firstOf(patterns: readonly string[], bench: Bench): Promise<Buffer | undefined> {
  const script = `for file in ${patterns.join(" ")}; do [ -f "$file" ] && exec base64 "$file"; done; exit 1`;
  const { status, stdout } = await bench.run(["/bin/sh", "-c", script], { cwd: bench.scratch, outputKB: 32_768 });
  return status === "ok" ? Buffer.from(stdout, "base64") : undefined;
}
