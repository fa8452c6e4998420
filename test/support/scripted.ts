// A model with scripted replies. It proves the plumbing, never a model's quality.
import { createHash } from "node:crypto";
import type { Model, ModelRequest } from "../../lib/models/model.js";
import { block } from "./model-server.js";

const textOf = ({ system, messages }: ModelRequest) => [system, ...messages.map(({ text }) => text)].join("\n");

/** A number in [0, 1) that depends on the text alone. */
export const numberFrom = (text) => createHash("sha256").update(text).digest().readUInt32LE() / 2 ** 32;

/** An edit of a `programOf` program that adds a term to its result. */
export const adding = (term) => block("return ", `return ${term} + `);

/** Answers with `reply(text, index)`, at 100 tokens in and 10 out, and keeps the text of each request. */
export function scripted(reply = (_text, index) => adding(index + 1), fields = {}): Model & { prompts: string[] } {
  const prompts: string[] = [];
  return {
    name: "scripted",
    maxTokens: 50,
    prompts,
    async complete(request) {
      const text = await reply(textOf(request), prompts.push(textOf(request)) - 1);
      return { outcome: "complete", message: { role: "assistant", text }, usage: { input: 100, output: 10 } };
    },
    ...fields,
  };
}
