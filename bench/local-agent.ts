// A real model calls a tool through createAgent and answers from its result. It is not part of CI.
//   npm run bench -- local-agent [--model <SmolLM2 repository or .gguf file>] [--tools one,all] [--threads 1]
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { createAgent } from "../lib/agent/create.js";
import { defineTool } from "../lib/agent/tools/tool.js";
import type { Model } from "../lib/models/model.js";
import { resolveModel, wrapModel } from "../lib/models/resolve.js";
import { serve } from "./support/llama.js";

const { values } = parseArgs({
  options: {
    model: { type: "string", default: "HuggingFaceTB/SmolLM2-360M-Instruct" },
    tools: { type: "string", default: "one" },
    threads: { type: "string", default: "1" },
  },
});

/** Four digits that stand in no prompt, so an answer that has them took them from the tool. */
const secretOf = (word: string): string =>
  String(1000 + (createHash("sha256").update(word.toLowerCase()).digest().readUInt32BE() % 9000));

const stock = defineTool({
  name: "get_stock",
  description: "Gets how many of an item are in stock.",
  parameters: z.object({ item: z.string() }),
  run: ({ item }) => `${secretOf(item)} in stock`,
});

const WORDS = ["bolts", "lamps", "chairs", "ropes"];
const QUESTIONS: Record<string, (word: string) => string> = {
  get_stock: (word) => `Get the stock of ${word}.`,
  view_file: (word) => `View the file ${word}.txt and tell me the code in it.`,
};

async function roundTrip(model: Model, tool: string, word: string): Promise<boolean> {
  const dir = mkdtempSync(join(tmpdir(), "evosage-bench-"));
  const lean = { subAgents: false, ensembles: false, synthesis: false, memory: false, toolkits: false } as const;
  const agent = await createAgent({ model, dir, tools: [stock], maxTurns: 3, ...lean });
  try {
    const secret = secretOf(word);
    writeFileSync(join(agent.workspace, `${word}.txt`), `The code is ${secret}\n`);
    const { status, text, spent } = await agent.run(QUESTIONS[tool](word));
    const calls = agent.calls();
    const wasTold = calls.some(({ result }) => result?.includes(secret));
    const numbers = text.replace(/(?<=\d),(?=\d)/g, "").split(/\D+/);
    const worked = status === "done" && wasTold && numbers.includes(secret);
    const made = calls.map(({ name, input }) => `${name}(${JSON.stringify(input)})`).join(", ") || "no call";
    console.log(`  ${worked ? "yes" : "no "} ${made}; ${status}, ${spent.tokens} tokens: ${JSON.stringify(text)}`);
    return worked;
  } finally {
    await agent.close();
    rmSync(dir, { recursive: true });
  }
}

const server = await serve(values.model, Number(values.threads), 4096);
try {
  const settings = { name: basename(values.model), baseURL: `${server.url}/v1`, timeoutSeconds: 3600 };
  const whole = resolveModel({ ...settings, maxTokens: 64, temperature: 0 });
  const showing = (tool: string): Model =>
    wrapModel(whole, (request, options) =>
      whole.complete({ ...request, tools: request.tools!.filter(({ name }) => name === tool) }, options),
    );
  let total = 0;
  for (const shown of values.tools.split(",")) {
    for (const tool of Object.keys(QUESTIONS)) {
      console.log(`${tool}, ${shown === "one" ? "as the only tool shown" : "among all the agent's tools"}`);
      let worked = 0;
      for (const word of WORDS) worked += Number(await roundTrip(shown === "one" ? showing(tool) : whole, tool, word));
      console.log(`  ${worked} of ${WORDS.length} round trips`);
      total += worked;
    }
  }
  if (total === 0) process.exitCode = 1;
} finally {
  server.stop();
}
