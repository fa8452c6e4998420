// How often a passage that answers a question is among the first five, in npm's manual.
//   npm run bench -- documents <npm's docs/content folder> [--embeddings local] [--reranker local]
// The folder comes with npm: "$(npm root -g)/npm/docs/content". The questions are model-written.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { openMemory } from "../dist/memory/memory.js";
import { MODEL_FLAGS, modelsOf } from "./support/memory-models.js";

const { values, positionals } = parseArgs({ allowPositionals: true, options: MODEL_FLAGS });
if (positionals.length !== 1) throw new Error("Give the folder docs/content of npm.");
const questions: string[][] = JSON.parse(
  readFileSync(new URL("support/npm-questions.json", import.meta.url), "utf8"),
).questions;

const memory = await openMemory({ path: ":memory:", ...(await modelsOf(values)) });
const { added, passages } = await memory.ingest(positionals[0]);
const all = await memory.facts();
const ranks: number[] = [];
for (const [question, ...phrases] of questions) {
  const answers = ({ text }: { text: string }): boolean =>
    phrases.some((phrase) => text.replace(/\s+/g, " ").includes(phrase));
  if (!all.some(answers)) throw new Error(`This version of the manual has no answer to: ${question}`);
  ranks.push((await memory.search(question, { limit: 5 })).findIndex(answers));
  if (ranks.at(-1)! < 0) console.log(`Missed: ${question}`);
}
const count = (most: number): number => ranks.filter((rank) => rank >= 0 && rank < most).length;
console.log(`${added.length} files, ${passages} passages, ${ranks.length} questions.`);
console.log(`First: ${count(1)}. In the first five: ${count(5)}.`);
await memory.close();
