// How long a search takes among 10,000 and 100,000 facts, with and without embeddings.
//   npm run bench -- memory [--url bolt://…]
// The facts are synthetic, with Zipf's law of word frequencies. Stored vectors are random, since a full scan takes
// the same time whatever they hold. Each query is embedded by the real local model, within the measured time.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Memory, openMemory } from "../dist/memory/memory.js";
import { resolveEmbedder } from "../dist/models/embeddings/embedding.js";

const { url } = parseArgs({ options: { url: { type: "string" } } }).values;
const QUERIES = 200;

let state = 1;
const random = (): number => (state = (state * 48271) % 2147483647) / 2147483647;
const below = (n: number): number => Math.floor(random() * n);
/** A rank from 0 to n - 1, with a chance of about 1 / rank. */
const zipf = (n: number): number => Math.floor((n + 1) ** random()) - 1;

const syllables = [..."bcdfghklmnprstvz"].flatMap((first) => [..."aiou"].map((second) => first + second));
const spell = (n: number): string => syllables[n % 64] + (n >= 64 ? spell(n >> 6) : "k");
// None of these is a stop word, so the commonest is in over half of the facts and is looked up like any other.
const sentence = (length: number): string => Array.from({ length }, () => spell(zipf(50_000))).join(" ");
const speaker = (): string => `run ${below(50)}`;

const fact = (i: number) => ({
  text: sentence(8 + below(25)),
  speaker: speaker(),
  thread: `thread ${i >> 5}`,
  at: new Date(Date.UTC(2024, 0, 1) + i * 300_000),
  about: i % 4 === 0 ? [{ type: "topic", name: spell(100 + zipf(5000)) }] : [],
});
const questions = Array.from({ length: QUERIES }, (_, i) => {
  const topic = sentence(3 + below(8));
  return [`What is ${topic}?`, `When did ${speaker()} see ${topic}?`, `What about ${topic} in January 2024?`][i % 3];
});

const model = await resolveEmbedder("local");
let loading = false;
const embeddings = (texts: string[]) =>
  loading ? texts.map(() => new Float32Array(384).map(() => random() - 0.5)) : model.embed(texts);

async function timed(work: () => Promise<unknown>): Promise<{ clock: number; cpu: number }> {
  const [start, before] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(before);
  return { clock: performance.now() - start, cpu: (user + system) / 1000 };
}

async function report(size: number, label: string, memory: Memory): Promise<void> {
  const first = await timed(() => memory.search("bak"));
  const times: (typeof first)[] = [];
  for (const question of questions) {
    times.push(
      await timed(async () => {
        if ((await memory.search(question)).length < 10) throw new Error(`Too few results for ${question}`);
      }),
    );
  }
  const cells = (["clock", "cpu"] as const).flatMap((unit) => {
    const sorted = times.map((time) => time[unit]).sort((a, b) => a - b);
    return [sorted[QUERIES / 2], sorted[QUERIES * 0.95], first[unit]].map((ms) => ms.toFixed(ms < 100 ? 1 : 0));
  });
  console.log(`| ${size.toLocaleString("en-US")} | ${label} | ${cells.join(" | ")} |`);
  await memory.close();
}

console.log("| Facts | Embeddings | Median, ms | 95th percentile | First search | CPU: median | 95th | First |");
console.log("|---|---|---|---|---|---|---|---|");
const dir = mkdtempSync(join(tmpdir(), "evosage-memory-"));
const place = url
  ? { url, password: process.env.NEO4J_PASSWORD, project: randomUUID() }
  : { path: join(dir, "memory.db") };
let written = 0;
for (const size of [10_000, 100_000]) {
  const writer = await openMemory({ ...place, embeddings });
  loading = true;
  for (; written < size; written += 2000)
    await writer.rememberAll(Array.from({ length: 2000 }, (_, i) => fact(written + i)));
  loading = false;
  await writer.close();
  await report(size, "no", await openMemory(place));
  await report(size, "yes", await openMemory({ ...place, embeddings }));
}
console.log(`\nPeak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB.`);
console.log("Target at 100,000 facts: a 95th percentile under 50 ms without embeddings, and under 200 ms with them.");
await model.close?.();
rmSync(dir, { recursive: true });
