import { statSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { sha256 } from "../../../base/hash.js";
import { which } from "../../../sandbox/which.js";
import { linesOf } from "../files.js";
import { numbered } from "../miss.js";
import { type Bench, defineToolkit } from "../toolkit.js";
import { withCodeql, withJoern } from "./engines.js";
import { type Call, languageOf, type Outline, outline } from "./outline.js";

const [MAX_FILES, MAX_FILE_MB, MAX_TOTAL_MB, MAX_ROWS] = [5000, 1, 64, 300];
const ENGINES = { joern: withJoern, codeql: withCodeql };

const parameters = z
  .strictObject({
    query: z.enum(["definitions", "callers", "callees", "path"]),
    name: z.string().min(1).optional().describe("A function, method or class, without what qualifies it"),
    from: z.string().min(1).default("main").describe("For path: where the chain of calls starts"),
    path: z.string().min(1).default(".").describe("The file or folder to analyse"),
    engine: z.enum(["parser", "joern", "codeql"]).optional().describe("Default: Joern or CodeQL if installed"),
  })
  .refine(({ query, name }) => name !== undefined || query === "definitions", "This query needs a name");
type Args = z.output<typeof parameters>;
type Sources = ReadonlyMap<string, readonly string[]>;

/** Questions come in series about the same code, and an engine takes minutes. */
let last: { key: string; outline: Outline; notes: string[] } | undefined;

export const staticAnalysis = defineToolkit({
  name: "static-analysis",
  parameters,
  async run(args, bench) {
    const { sources, skipped } = readSources(args.path, bench);
    const key = sha256(JSON.stringify([args.engine, [...sources]]));
    const analysed = last?.key === key ? last : (last = { key, ...(await analyse(args, sources, bench)) });
    const rows = answer(args, analysed.outline, sources);
    return [
      ...(rows.length ? rows.slice(0, MAX_ROWS) : [`Nothing was found, in ${sources.size} files.`]),
      ...(rows.length > MAX_ROWS ? [`(${rows.length - MAX_ROWS} more. Analyse a smaller part.)`] : []),
      ...(skipped.length ? [`(Not read, as too large or not text: ${skipped.slice(0, 10).join(", ")}.)`] : []),
      ...analysed.notes,
    ].join("\n");
  },
});

function readSources(path: string, { files }: Bench): { sources: Sources; skipped: string[] } {
  const [sources, skipped] = [new Map<string, string[]>(), [] as string[]];
  let total = 0;
  for (const entry of files.walk(path)) {
    if (entry.kind !== "file" || !languageOf(entry.path)) continue;
    const bytes = statSync(entry.path).size <= MAX_FILE_MB * 2 ** 20 ? files.read(entry.path) : undefined;
    const lines = bytes && linesOf(bytes);
    if (lines) sources.set(files.show(entry.path), lines);
    else skipped.push(files.show(entry.path));
    if (sources.size > MAX_FILES || (total += bytes?.length ?? 0) > MAX_TOTAL_MB * 2 ** 20) {
      throw new Error(
        `${path} has over ${MAX_FILES} source files or ${MAX_TOTAL_MB} MB of them. Analyse a smaller part.`,
      );
    }
  }
  if (sources.size + skipped.length === 0) throw new Error(`${path} has no C, C++, Python, TypeScript or JavaScript.`);
  return { sources, skipped };
}

async function analyse(
  { engine, path }: Args,
  sources: Sources,
  bench: Bench,
): Promise<{ outline: Outline; notes: string[] }> {
  const chosen = engine ?? (["joern", "codeql"] as const).find((name) => which(name)) ?? "parser";
  const notes: string[] = [];
  if (chosen !== "parser") {
    const languages = [...new Set([...sources.keys()].map((file) => languageOf(file)!))];
    const real = bench.files.resolve(path);
    try {
      return { outline: await ENGINES[chosen](languageOf(real) ? dirname(real) : real, languages, bench), notes };
    } catch (error) {
      if (engine || bench.access.signal?.aborted) throw error;
      notes.push(`(${chosen} failed, so a parser answered: ${(error as Error).message.slice(0, 300)})`);
    }
  }
  const parts: (Outline & { file: string; complete: boolean })[] = [];
  for (const [file, lines] of sources) {
    parts.push({ file, ...outline(file, `${lines.join("\n")}\n`) });
    await setImmediate(undefined, { signal: bench.access.signal });
  }
  const partial = parts.filter(({ complete }) => !complete).map(({ file }) => file);
  if (partial.length)
    notes.push(`(Parts of these did not parse, so something may be missing: ${partial.slice(0, 10).join(", ")}.)`);
  return {
    outline: { definitions: parts.flatMap((part) => part.definitions), calls: parts.flatMap((part) => part.calls) },
    notes,
  };
}

function answer({ query, name, from }: Args, { definitions, calls }: Outline, sources: Sources): string[] {
  const row = (call: Call): string => {
    const text = sources.get(call.file)?.[call.line - 1]?.trim().slice(0, 200) ?? "";
    return `${call.file}:${call.line}: ${call.caller || "(top level)"} -> ${call.name}: ${text}`;
  };
  if (query === "callers") return calls.filter((call) => call.name === name).map(row);
  if (query === "callees") return calls.filter((call) => call.caller === name).map(row);
  if (query === "path") return shortestChain(calls, from, name!).map(row);
  const found = definitions.filter((definition) => name === undefined || definition.name === name);
  return found.map(({ file, line, lastLine, name: own }) => {
    const body =
      name && found.length <= 10 ? sources.get(file)?.slice(line - 1, Math.min(lastLine, line + 199)) : undefined;
    return `${file}:${line}-${lastLine}: ${own}${body ? `\n${numbered(body, line)}` : ""}`;
  });
}

function shortestChain(calls: readonly Call[], from: string, to: string): Call[] {
  const byCaller = new Map<string, Call[]>();
  for (const call of calls) if (!byCaller.get(call.caller)?.push(call)) byCaller.set(call.caller, [call]);
  const chains = new Map<string, Call[]>([[from, []]]);
  for (const [caller, chain] of chains) {
    for (const call of byCaller.get(caller) ?? []) {
      if (call.name === to) return [...chain, call];
      if (!chains.has(call.name)) chains.set(call.name, [...chain, call]);
    }
  }
  return [];
}
