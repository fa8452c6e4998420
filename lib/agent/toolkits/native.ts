// Makes the program that a toolkit works on: from a few sources, by the project's own build, or not at all.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { z } from "zod";
import { isWithin } from "../../base/files.js";
import { type Bench, installationOf, need, succeeded } from "./toolkit.js";

export const targetShape = {
  sources: z.array(z.string().min(1)).min(1).max(1000).optional().describe("The C or C++ files of one program"),
  flags: z.array(z.string()).default([]).describe("For compiling sources, such as -Iinclude or -lm"),
  build: z.string().min(1).optional().describe("The project's own build, such as make. It runs in a copy"),
  program: z.string().min(1).optional().describe("In place of sources: an executable that build makes, or that exists"),
};
export type Target = z.output<z.ZodObject<typeof targetShape>>;

export interface Built {
  readonly program: string;
  /** The shared libraries that the project's build made. */
  readonly shared: readonly string[];
  /** Whether it is a fuzz target, which takes a file of input where another program reads standard input. */
  readonly takesFile: boolean;
}

export const SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];
const BUILD_SECONDS = 1200;

/** Leaves out an earlier build's objects and makes its programs and libraries look old, so that all is compiled again. */
const COPY = String.raw`set -e
tar -c --ignore-failed-read --exclude=.git --exclude=node_modules --exclude='*.o' --exclude='*.lo' \
  --exclude=CMakeCache.txt --exclude=CMakeFiles . 2>/dev/null | tar -x --no-same-owner -C "$1"
cd "$1"
find . -type f \( -perm -u+x -o -name '*.a' -o -name '*.so' -o -name '*.so.*' \) \
  -exec sh -c 'for f; do head -c7 "$f" | grep -qa "ELF\|<arch>" && touch -t 200001010000 "$f"; done; :' sh {} +
touch ../started`;

export async function prepare(
  target: Target,
  bench: Bench,
  options: readonly string[],
  compiler = "clang",
): Promise<Built> {
  if (!target.sources === !target.program) throw new Error("Give either program or sources.");
  const { scratch, files, access } = bench;
  const common = ["-g", "-gdwarf-4", "-fno-omit-frame-pointer", ...options];
  const cwd = target.build ? join(scratch, "project") : access.workspace!;
  const placeOf = (path: string): string => {
    const real = files.resolve(path);
    return isWithin(access.workspace!, real) ? join(cwd, relative(access.workspace!, real)) : real;
  };
  const driver = isFuzzTarget(target.sources ?? [], bench) ? ["-fsanitize=fuzzer"] : [];
  const libraries = target.build ? await buildProject(target.build, cwd, compiler, common, bench) : [];
  const shared = libraries.filter((path) => !path.endsWith(".a"));
  const program = target.program ? placeOf(target.program) : join(scratch, "program");
  if (target.sources) {
    const command = target.sources.some((path) => /\.(cc|cpp|cxx)$/i.test(path)) ? `${compiler}++` : compiler;
    const linked = [
      ...["-Wl,--as-needed,--start-group", ...libraries, "-Wl,--end-group,--no-as-needed"],
      ...shared.flatMap((path) => ["-Xlinker", `-rpath=${dirname(path)}`]),
    ];
    const inputs = [...target.sources.map(placeOf), ...(libraries.length > 0 ? linked : []), ...target.flags];
    const argv = [command, ...common, ...driver, ...inputs, "-o", program];
    const result = await bench.run(argv, { cwd, env: { AFL_QUIET: "1" } });
    if (result.status !== "ok" && result.stderr.includes("libclang_rt")) {
      throw new Error("clang's run-time libraries are not installed. To install them: apt install libclang-rt-dev.");
    }
    succeeded("The compiler", { ...result, stderr: shorten(result.stderr.slice(0, 4000), bench) });
  } else if ((await bench.run(["test", "-f", program, "-a", "-x", program])).status !== "ok") {
    throw new Error(`There is no executable ${target.program}${target.build ? " after the build" : ""}.`);
  }
  return { program, shared, takesFile: await holds(program, "LLVMFuzzerTestOneInput", bench) };
}

/**
 * Builds a copy of the workspace, and returns the libraries that were made. Builds choose their compiler and its flags
 * in too many ways, so every usual name of one leads to ours.
 */
async function buildProject(
  command: string,
  cwd: string,
  compiler: string,
  options: readonly string[],
  bench: Bench,
): Promise<string[]> {
  const bin = join(bench.scratch, "bin");
  for (const folder of [bin, cwd]) mkdirSync(folder);
  const instrumented = options.includes(SANITIZERS[0]) && compiler === "clang" ? ["-fsanitize=fuzzer-no-link"] : [];
  // A shared library leaves the sanitizers' symbols to the program.
  const added = [...options, ...instrumented, "-w", "-Qunused-arguments", "-Wl,-z,undefs"].join(" ");
  for (const name of ["cc", "gcc", "clang", "c++", "g++", "clang++"]) {
    const real = need(name.endsWith("++") ? `${compiler}++` : compiler).replaceAll("'", "'\\''");
    writeFileSync(join(bin, name), `#!/bin/sh\nPATH=\${PATH#*:} exec '${real}' "$@" ${added}\n`, { mode: 0o755 });
  }
  succeeded("Copying the workspace", await bench.run(["/bin/sh", "-c", COPY, "copy", cwd]));
  const env = { CC: "clang", CXX: "clang++", AFL_QUIET: "1", ASAN_OPTIONS: "detect_leaks=0" };
  const argv = [...FIXED_ADDRESSES, "bash", "-c", 'PATH=$1:$PATH; eval "$2"', "build", bin, command];
  const mounts = installationOf(need(compiler));
  const result = await bench.run(argv, {
    ...{ cwd, mounts, seconds: BUILD_SECONDS, outputKB: 65_536 },
    env: { ...env, LLVM_PROFILE_FILE: "/dev/null" },
  });
  succeeded("The build", { ...result, stdout: shorten(result.stdout, bench), stderr: shorten(result.stderr, bench) });
  const names = ["(", "-name", "lib*.a", "-o", "-name", "lib*.so", "-o", "-name", "lib*.so.*[0-9]", ")"];
  const found = await bench.run(["find", cwd, "-type", "f", "-newer", join(bench.scratch, "started"), ...names]);
  return found.stdout.split("\n").filter(Boolean).sort();
}

/**
 * Runs a program at fixed addresses where that is allowed. Runs then repeat, and older AddressSanitizers, which
 * crash at random under the wide address randomisation of newer kernels, start.
 */
export const FIXED_ADDRESSES = [
  ...["/bin/sh", "-c"],
  ...['setarch -R true 2>/dev/null && exec setarch -R "$@"; exec "$@"', "fixed"],
];

/** Whether the sources have a fuzz target in place of `main`. */
function isFuzzTarget(sources: readonly string[], { files }: Bench): boolean {
  const texts = sources.map((path) => files.read(path).toString());
  return (
    texts.some((text) => text.includes("LLVMFuzzerTestOneInput")) &&
    !texts.some((text) => /\bint\s+main\s*\(/.test(text))
  );
}

export async function holds(program: string, text: string, bench: Bench): Promise<boolean> {
  return (await bench.run(["grep", "-qaF", text, program])).status === "ok";
}

/** Output without the folders that differ from one call to the next. */
export function shorten(text: string, { access, scratch }: Pick<Bench, "access" | "scratch">): string {
  const folders = [join(scratch, "project"), scratch, access.workspace];
  return folders.reduce<string>((rest, folder) => rest.replaceAll(`${folder}/`, ""), text).trim();
}
