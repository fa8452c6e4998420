import { statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { sha256 } from "../../../base/hash.js";
import { linesOf } from "../files.js";
import { numbered } from "../miss.js";
import { type Bench, defineToolkit } from "../toolkit.js";
import { findFlows, type Step } from "./joern.js";
import { type Call, languageOf, type Outline, outline } from "./outline.js";

const [MAX_FILES, MAX_FILE_MB, MAX_TOTAL_MB, MAX_ROWS] = [5000, 1, 64, 300];
const MAX_FLOWS = 3;

const parameters = z
  .strictObject({
    query: z.enum(["definitions", "callers", "callees", "path", "flow"]),
    name: z.string().min(1).optional().describe("A function, method or class, without what qualifies it"),
    from: z.string().min(1).default("main").describe("For path and flow: the function to start from"),
    path: z.string().min(1).default(".").describe("The file or folder to analyse"),
    argument: z.int().min(1).optional().describe("For flow: which argument of name, from 1. Default: any"),
  })
  .refine(({ query, name }) => name !== undefined || query === "definitions", "This query needs a name");
type Args = z.output<typeof parameters>;
type Sources = ReadonlyMap<string, readonly string[]>;

/** Questions come in series about the same code. */
let last: { key: string; outline: Outline; notes: string[] } | undefined;

export const staticAnalysis = defineToolkit({
  name: "static-analysis",
  parameters,
  async run(args, bench) {
    const { sources, skipped } = readSources(args.path, bench);
    if (args.query === "flow") return describeFlows(args, sources, bench);
    const key = sha256(JSON.stringify([...sources]));
    const analysed = last?.key === key ? last : (last = { key, ...(await analyse(sources, bench)) });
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

async function describeFlows({ from, name, argument, path }: Args, all: Sources, bench: Bench): Promise<string> {
  const sources = new Map([...all].filter(([file]) => languageOf(file) === "c"));
  if (sources.size === 0) throw new Error(`Flows are found in C and C++, and ${path} has neither.`);
  const flows = await findFlows(sources, { from, to: name!, argument }, bench);
  if (flows.length === 0) return `No flow was found from a parameter of ${from} to an argument of ${name}.`;
  const row = ({ file, line, method }: Step): string =>
    `${file}:${line}: ${method}: ${sources.get(file)![line - 1]?.trim().slice(0, 200)}`;
  const shown = flows.slice(0, MAX_FLOWS).map((steps) => steps.map(row).join("\n"));
  return [`The shortest ${shown.length} of ${flows.length} flows:`, ...shown].join("\n\n");
}

async function analyse(sources: Sources, bench: Bench): Promise<{ outline: Outline; notes: string[] }> {
  const notes: string[] = [];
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
