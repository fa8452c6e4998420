import { existsSync } from "node:fs";
import { sep } from "node:path";
import type { Command } from "commander";
import { type Memory, type MemoryOptions, openMemory } from "../index.js";
import { printable } from "../views/shared/text.js";
import { wholeNumber } from "./arguments.js";

interface Flags {
  readonly memory: string;
  readonly project?: string;
  readonly embeddings?: string;
  readonly rerank?: boolean;
  readonly limit?: number;
  readonly tokens?: number;
  readonly json?: boolean;
}

export function addMemory(program: Command): void {
  const memory = program.command("memory").description("load documents into a memory, and search it");
  const command = (name: string, description: string): Command =>
    memory
      .command(name)
      .description(description)
      .option("--memory <place>", "a SQLite file, or a Neo4j address with NEO4J_PASSWORD set", "memory.db")
      .option("--project <name>", "the project in that memory (default: default)")
      .option("--embeddings <model>", "also go by meaning: local, which downloads 24 MB once, or such as openai:<id>")
      .option("--json", "print one JSON object");
  command("ingest", "split files and folders into passages; loading again replaces what changed")
    .argument("<paths...>", "text files, and folders of them")
    .action((paths: string[], flags: Flags) => using(flags, (opened) => ingest(opened, paths, flags)));
  command("search", "print the facts and passages that best answer a question")
    .argument("<question...>", "plain words")
    .option("--limit <n>", "the most results (default 10)", wholeNumber(1))
    .option("--tokens <n>", "the most tokens that the results may take", wholeNumber(1))
    .option("--rerank", "order the first results with a local model, which downloads 92 MB once")
    .action((words: string[], flags: Flags) => {
      if (!isServer(flags) && !existsSync(flags.memory)) throw new Error(`There is no memory ${flags.memory}.`);
      return using(flags, (opened) => search(opened, words.join(" "), flags));
    });
}

const isServer = ({ memory }: Flags): boolean => memory.includes("://");

async function using(flags: Flags, work: (memory: Memory) => Promise<string>): Promise<void> {
  const { memory: name, project, embeddings, rerank } = flags;
  const place: MemoryOptions = isServer(flags) ? { url: name, password: process.env.NEO4J_PASSWORD } : { path: name };
  const memory = await openMemory({ ...place, project, embeddings, reranker: rerank ? "local" : undefined });
  try {
    process.stdout.write(`${await work(memory)}\n`);
  } finally {
    await memory.close();
  }
}

async function ingest(memory: Memory, paths: string[], { json }: Flags): Promise<string> {
  const result = await memory.ingest(paths);
  if (json) return JSON.stringify(result);
  for (const { reason } of result.skipped) console.error(printable(`Skipped: ${reason}`));
  const kinds = ["added", "changed", "unchanged", "removed", "skipped"] as const;
  return `Files: ${kinds.map((kind) => `${result[kind].length} ${kind}`).join(", ")}. New passages: ${result.passages}.`;
}

async function search(memory: Memory, question: string, { limit, tokens, json }: Flags): Promise<string> {
  const hits = await memory.search(question, { limit, tokens });
  if (json) return JSON.stringify({ hits });
  const here = process.cwd() + sep;
  const shown = hits.map(({ id, source = id, text }) => {
    const place = source.startsWith(here) ? source.slice(here.length) : source;
    return printable(`${place}\n${text.replace(/^(?=.)/gm, "  ")}`);
  });
  return shown.join("\n\n") || "Nothing was found.";
}
