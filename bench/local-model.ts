// A real model drives short runs, through each protocol of llama.cpp's server on loopback. It is not part of CI.
//   npm run bench -- local-model [--model <SmolLM2 repository or .gguf file>] [--generations 2] [--batch 2]
//                                [--protocols chat,responses,anthropic] [--operators rewrite] [--threads 1]
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { evolve } from "../lib/evolution/evolve.js";
import type { Operator } from "../lib/evolution/proposers/prompting/prompt.js";
import { defineTask } from "../lib/evolution/define-task.js";
import type { Message, Model } from "../lib/models/model.js";
import { resolveModel } from "../lib/models/resolve.js";
import type { Protocol } from "../lib/models/settings.js";
import { serve } from "./support/llama.js";

const { values } = parseArgs({
  options: {
    model: { type: "string", default: "HuggingFaceTB/SmolLM2-360M-Instruct" },
    protocols: { type: "string", default: "chat,responses,anthropic" },
    generations: { type: "string", default: "2" },
    batch: { type: "string", default: "2" },
    operators: { type: "string", default: "rewrite" },
    threads: { type: "string", default: "1" },
  },
});

const task = defineTask({
  name: "square",
  goal: "Make f(x) return x squared, plus 1.",
  initial: "// EVOLVE-BLOCK-START\nexport function f(x: number) {\n  return x * 1.5;\n}\n// EVOLVE-BLOCK-END\n",
  async evaluate(program) {
    let error = 0;
    for (const x of [1, 2, 3]) error += Math.abs((await program.call<number>("f", x)) - (x * x + 1));
    return { score: -error };
  },
});

const user = (text: string): Message => ({ role: "user", text });

const CHECKS: Record<string, (model: Model) => Promise<string>> = {
  async "streamed call"(model) {
    const pieces: string[] = [];
    const request = { messages: [user("What is the capital of France?")] };
    const { outcome, message, usage } = await model.complete(request, { onText: (piece) => pieces.push(piece) });
    assert.deepEqual([outcome, pieces.join("")], ["complete", message.text]);
    assert.ok(pieces.length > 1 && usage, "the reply came in one piece, or without usage");
    return `${pieces.length} pieces, ${usage.input} + ${usage.output} tokens: ${JSON.stringify(message.text)}`;
  },
  async "reply at its cap"(model) {
    const { outcome } = await model.complete({ messages: [user("Tell a long story.")], maxTokens: 4 });
    assert.equal(outcome, "cut-off");
    return outcome;
  },
  async "prompt beyond the context"(model) {
    await assert.rejects(model.complete({ messages: [user("word ".repeat(4000))] }), { kind: "too-long" });
    return "too-long";
  },
  async "tool call"(model) {
    const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
    const tools = [{ name: "get_weather", description: "Gets the weather in a city.", parameters }];
    const question = user("Get the weather in Paris.");
    const first = await model.complete({ messages: [question], tools }, { onText() {} });
    assert.equal(first.outcome, "tool-calls", `the model said: ${first.message.text}`);
    const calls = first.message.toolCalls!;
    const results = calls.map(({ id }): Message => ({ role: "tool", callId: id, text: "17 degrees and sunny" }));
    const second = await model.complete({ messages: [question, first.message, ...results], tools });
    return `${calls[0].name}(${JSON.stringify(calls[0].input)}), then ${JSON.stringify(second.message.text)}`;
  },
};

/** Evolves the task, and prints what became of each reply. */
async function drive(model: Model, protocol: string, seed: number): Promise<void> {
  const dir = fileURLToPath(new URL(`../.cache/local-model/${protocol}`, import.meta.url));
  rmSync(dir, { recursive: true, force: true });
  const prompt = { attempts: 1, operators: values.operators.split(",") as Operator[] };
  const options = { batch: Number(values.batch), islands: 1, concurrency: 1, workers: 1, prompt };
  const run = await evolve(task, { dir, model, seed, ...options });
  try {
    await run.hint("Use x * x. Reply with the new code only.");
    await run.until({ generation: Number(values.generations) });
    const exchanges = run.exchanges();
    const replies = exchanges.filter(({ reply }) => reply);
    const applied = replies.filter(({ rejection }) => rejection === null).length;
    console.log(`  run: ${applied} of ${replies.length} replies applied; ${run.spent.tokens} tokens`);
    tally(exchanges.flatMap(({ rejection, error }) => (rejection ?? error)?.split("\n")[0].slice(0, 110) ?? []));
    const [initial, ...children] = run.candidates();
    console.log(`  candidates: the score went from ${initial.score} to ${run.best().score}, where 0 is exact`);
    tally(children.map(({ status, duplicateOf }) => (duplicateOf ? "duplicate" : status)));
  } finally {
    await run.close();
  }
}

function tally(words: readonly string[]): void {
  for (const word of new Set(words)) console.log(`    ${words.filter((each) => each === word).length} × ${word}`);
}

const server = await serve(values.model, Number(values.threads));
try {
  for (const [index, protocol] of values.protocols.split(",").entries()) {
    console.log(protocol);
    const settings = { name: basename(values.model), baseURL: `${server.url}/v1`, protocol: protocol as Protocol };
    const exact = resolveModel({ ...settings, maxTokens: 48, temperature: 0 });
    for (const [name, check] of Object.entries(CHECKS)) {
      const result = await check(exact).catch((error: Error) => {
        process.exitCode = 1;
        return `FAILED: ${error.message}`;
      });
      console.log(`  ${name}: ${result}`);
    }
    await drive(resolveModel({ ...settings, maxTokens: 128 }), protocol, index + 1);
  }
} finally {
  server.stop();
}
