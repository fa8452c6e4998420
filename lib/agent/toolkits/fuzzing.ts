import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { brief } from "../skills/json.js";
import { readTree, writeTree } from "../skills/file-set.js";
import { build, buildShape, isFuzzTarget, shorten } from "./native.js";
import { type Bench, defineToolkit, need, succeeded } from "./toolkit.js";

const parameters = z.strictObject({
  ...buildShape,
  engine: z.enum(["libfuzzer", "afl"]).default("libfuzzer"),
  corpus: z.array(z.string()).max(500).default([]).describe("Files of valid input to start from"),
  seconds: z.int().min(1).max(3600).default(30),
  runs: z.int().min(1).optional().describe("Also stop after this many inputs"),
  seed: z
    .int()
    .min(1)
    .max(2 ** 31)
    .default(1),
});
type Args = z.output<typeof parameters>;

const SANITIZERS = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

/**
 * Runs a program at fixed addresses where that is allowed. Runs then repeat, and older AddressSanitizers, which
 * crash at random under the wide address randomisation of newer kernels, start.
 */
const FIXED_ADDRESSES = ["/bin/sh", "-c", 'setarch -R true 2>/dev/null && exec setarch -R "$@"; exec "$@"', "fuzz"];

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
    const seeds = args.corpus.length ? args.corpus.map((path) => files.read(path)) : [Buffer.from("0")];
    writeTree(join(scratch, "corpus"), new Map(seeds.map((bytes, index) => [String(index), bytes])));
    const { input, report } = await (args.engine === "afl" ? runAfl : runLibFuzzer)(args, bench);
    if (!input) return `No crash was found. ${report}`;
    const path = `crashes/${sha256(input).slice(0, 12)}`;
    if (access.write) files.write(path, input);
    // What follows the summary is a map of memory and a legend.
    const trace = shorten(report, bench)
      .replace(/(^SUMMARY: .*)[^]*/m, "$1")
      .replace(/ \(BuildId: \w+\)/g, "");
    return [
      `It fails on ${input.length} bytes${access.write ? `, saved as ${path}` : ""}: ${brief(input.toString("latin1"), 1000)}`,
      trace.slice(0, 8000),
    ].join("\n\n");
  },
});

async function runLibFuzzer(args: Args, bench: Bench): Promise<{ input?: Buffer; report: string }> {
  if (!isFuzzTarget(args, bench)) {
    throw new Error(
      'libFuzzer needs LLVMFuzzerTestOneInput and no main. For a program that reads stdin, use engine "afl".',
    );
  }
  const program = await build(args, bench, SANITIZERS);
  const found = join(bench.scratch, "found");
  writeTree(found, new Map());
  const options = [`-seed=${args.seed}`, `-max_total_time=${args.seconds}`, `-runs=${args.runs ?? -1}`, "-timeout=10"];
  const argv = [...FIXED_ADDRESSES, program, ...options, `-artifact_prefix=${found}/`, "-close_fd_mask=3", "-reload=0"];
  const result = await bench.run([...argv, join(bench.scratch, "corpus")], { seconds: args.seconds + 60 });
  const input = firstIn(found, /^(crash|leak|timeout|oom)-/);
  if (!input) return { report: succeeded("libFuzzer", result).stderr.trim().split("\n").slice(-2).join("\n") };
  // UndefinedBehaviorSanitizer reports to the standard error that was closed to keep the target quiet.
  return { input, report: await replay(program, true, input, bench) };
}

async function runAfl(args: Args, bench: Bench): Promise<{ input?: Buffer; report: string }> {
  need("afl-fuzz");
  const target = isFuzzTarget(args, bench);
  const program = await build(args, bench, SANITIZERS, "afl-clang-fast");
  const [corpus, out] = ["corpus", "out"].map((name) => join(bench.scratch, name));
  const limits = ["-V", String(args.seconds), ...(args.runs ? ["-E", String(args.runs)] : []), "-t", "5000"];
  const argv = ["afl-fuzz", "-i", corpus, "-o", out, "-s", String(args.seed), ...limits, "--", program];
  const result = await bench.run(argv, {
    seconds: args.seconds + 60,
    env: AFL_ENVIRONMENT,
    outputKB: 65_536,
    before: FIXED_ADDRESSES,
  });
  const printed = stripVTControlCharacters(result.stdout);
  // AFL++ passes over a starting input that crashes already, and does not count it as a find.
  const seed = /orig:(\d+)' results in a crash/.exec(printed)?.[1];
  const input = seed
    ? firstIn(corpus, new RegExp(`^${seed}$`))
    : (firstIn(join(out, "default/crashes"), /^id:/) ?? firstIn(join(out, "default/hangs"), /^id:/));
  if (input) return { input, report: await replay(program, target, input, bench) };
  succeeded("AFL++", { ...result, stdout: printed });
  return { report: printed.match(/^.*(Statistics|Fuzzing test case).*$/gm)?.at(-1) ?? "" };
}

/** Runs one input alone, for the sanitizer's report. */
async function replay(program: string, takesFile: boolean, input: Buffer, bench: Bench): Promise<string> {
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

function firstIn(folder: string, name: RegExp): Buffer | undefined {
  // The program under test could have put a link in the folder's place.
  if (!existsSync(folder) || realpathSync(folder) !== folder) return undefined;
  const found = readTree(folder, "state");
  return found.get([...found.keys()].sort().find((path) => name.test(path)) ?? "");
}
