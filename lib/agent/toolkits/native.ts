import { join } from "node:path";
import { z } from "zod";
import { type Bench, succeeded } from "./toolkit.js";

export const buildShape = {
  sources: z.array(z.string().min(1)).min(1).max(1000).describe("The C or C++ files of one program"),
  flags: z.array(z.string()).default([]).describe("For the compiler, such as -Iinclude or -lm"),
};

export interface Build {
  readonly sources: readonly string[];
  readonly flags: readonly string[];
}

/** Whether the sources have a fuzz target in place of `main`. */
export function isFuzzTarget({ sources }: Build, { files }: Bench): boolean {
  const texts = sources.map((path) => files.read(path).toString());
  return (
    texts.some((text) => text.includes("LLVMFuzzerTestOneInput")) &&
    !texts.some((text) => /\bint\s+main\s*\(/.test(text))
  );
}

/** Compiles into the scratch folder, and returns the program's path. A fuzz target then takes files as arguments. */
export async function build(
  what: Build,
  bench: Bench,
  options: readonly string[],
  compiler = "clang",
): Promise<string> {
  const sources = what.sources.map((path) => bench.files.resolve(path));
  const command = sources.some((path) => /\.(cc|cpp|cxx)$/i.test(path)) ? `${compiler}++` : compiler;
  const program = join(bench.scratch, "program");
  const driver = isFuzzTarget(what, bench) ? ["-fsanitize=fuzzer"] : [];
  const argv = [
    command,
    "-g",
    "-fno-omit-frame-pointer",
    ...options,
    ...driver,
    ...sources,
    ...what.flags,
    "-o",
    program,
  ];
  const result = await bench.run(argv, { env: { AFL_QUIET: "1" } });
  if (result.status !== "ok" && result.stderr.includes("libclang_rt")) {
    throw new Error("clang's run-time libraries are not installed. To install them: apt install libclang-rt-dev.");
  }
  succeeded("The compiler", { ...result, stderr: shorten(result.stderr.slice(0, 4000), bench) });
  return program;
}

/** Output without the folders that differ from one call to the next. */
export function shorten(text: string, { access, scratch }: Bench): string {
  return text.replaceAll(`${scratch}/`, "").replaceAll(`${access.workspace}/`, "").trim();
}
