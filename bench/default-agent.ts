// An agent with every default, its memory included, calls its tools on a real server. It is not part of CI.
//   npm run bench -- default-agent [--model <SmolLM2 repository or .gguf file>] [--threads 1]
//   npm run bench -- default-agent --url http://127.0.0.1:8080/v1 [--model <name>]     a server that is running
import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createAgent } from "../lib/agent/create.js";
import { openMemory } from "../lib/memory/memory.js";
import { serve } from "./support/llama.js";

const { values } = parseArgs({
  options: {
    model: { type: "string", default: "HuggingFaceTB/SmolLM2-360M-Instruct" },
    url: { type: "string" },
    threads: { type: "string", default: "1" },
  },
});

const QUESTIONS = ['Call view_file with the path "code.txt".', 'Call search_memory with the query "code".'];

/** Whether a tool returned the code, which stands in no prompt, and the server then took the next turn. */
async function ask(baseURL: string, question: string): Promise<boolean> {
  const dir = mkdtempSync(join(tmpdir(), "evosage-bench-"));
  const model = { name: values.model, baseURL, maxTokens: 64, temperature: 0 };
  const code = String(randomInt(1000, 10_000));
  const memory = await openMemory({ path: join(dir, "memory.db") });
  await memory.remember({ text: `The code is ${code}.` });
  await memory.close();
  const agent = await createAgent({ model, dir, maxTurns: 3 });
  try {
    writeFileSync(join(agent.workspace, "code.txt"), `The code is ${code}.\n`);
    const { status, text, spent } = await agent.run(question);
    const calls = agent.calls();
    const worked = status === "done" && calls.some(({ result }) => result?.includes(`The code is ${code}`));
    const made = calls.map(({ name, input }) => `${name}(${JSON.stringify(input)})`).join(", ") || "no call";
    console.log(`${worked ? "yes" : "no "} ${made}; ${status}, ${spent.tokens} tokens`);
    console.log(`    the code was ${code}, and it answered ${JSON.stringify(text)}`);
    return worked;
  } finally {
    await agent.close();
    rmSync(dir, { recursive: true });
  }
}

const server = values.url ? undefined : await serve(values.model, Number(values.threads), 8192);
try {
  let worked = 0;
  for (const question of QUESTIONS) worked += Number(await ask(values.url ?? `${server!.url}/v1`, question));
  console.log(`${worked} of ${QUESTIONS.length} tool calls completed`);
  if (worked === 0) process.exitCode = 1;
} finally {
  server?.stop();
}
