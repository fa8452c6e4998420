// Evidence recall on LoCoMo (Maharana et al., CC BY-NC 4.0), through `remember` and `search` alone.
//   npm run bench -- locomo <locomo10.json> [--embeddings local] [--reranker local] [--captions] [--one-thread] [--url bolt://…]
// The file is data/locomo10.json of github.com/snap-research/locomo, or any part of that list.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { openMemory } from "../dist/memory/memory.js";
import { MODEL_FLAGS, modelsOf } from "./support/memory-models.js";

type Turn = { dia_id: string; speaker: string; text: string; blip_caption?: string };
type Sample = {
  sample_id: string;
  conversation: Record<string, unknown>;
  qa: { question: string; evidence: string[]; category: number }[];
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...MODEL_FLAGS,
    url: { type: "string" },
    captions: { type: "boolean" },
    "one-thread": { type: "boolean" },
  },
});
if (positionals.length !== 1) throw new Error("Give the path of LoCoMo's JSON file.");

/** Recall at 5 and at 10 for each question of categories 1 to 4 that names a turn as evidence. */
async function recalls({ conversation, qa, sample_id }: Sample): Promise<{ category: number; at: number[] }[]> {
  const place = values.url ? { url: values.url, project: randomUUID() } : { path: ":memory:" };
  const memory = await openMemory({ ...place, ...(await modelsOf(values)) });
  const ids = new Map<string, string>();
  for (const session of Object.keys(conversation).filter((key) => /^session_\d+$/.test(key))) {
    const at = new Date(String(conversation[`${session}_date_time`]).replace(/(.*) on (.*)/, "$2 $1 UTC"));
    const thread = values["one-thread"] ? sample_id : session;
    for (const { dia_id, speaker, text, blip_caption } of conversation[session] as Turn[]) {
      const whole = values.captions && blip_caption ? `${text} ${blip_caption}` : text;
      ids.set(dia_id, await memory.remember({ text: whole, speaker, thread, at }));
    }
  }
  const rows = [];
  for (const { question, evidence, category } of qa) {
    const gold = [...new Set(evidence.join(" ").match(/D\d+:\d+/g))].flatMap((turn) => ids.get(turn) ?? []);
    if (category > 4 || gold.length === 0) continue;
    const hits = await memory.search(question, { limit: 10 });
    const at = [5, 10].map((k) => hits.slice(0, k).filter(({ id }) => gold.includes(id)).length / gold.length);
    rows.push({ category, at });
  }
  await memory.close();
  return rows;
}

function print(name: string, rows: readonly { at: number[] }[]): void {
  const mean = (k: number): string => (rows.reduce((sum, { at }) => sum + at[k], 0) / rows.length).toFixed(3);
  console.log(`| ${name} | ${rows.length} | ${mean(0)} | ${mean(1)} |`);
}

console.log("| Part | Questions | Recall@5 | Recall@10 |\n|---|---|---|---|");
const all = [];
for (const sample of JSON.parse(readFileSync(positionals[0], "utf8")) as Sample[]) {
  const rows = await recalls(sample);
  print(sample.sample_id, rows);
  all.push(...rows);
}
for (const category of [1, 2, 3, 4])
  print(
    `category ${category}`,
    all.filter((row) => row.category === category),
  );
print("all", all);
console.log("\nTarget: recall@10 of 0.80 with no model, and 0.86 with local embeddings and the reranker.");
