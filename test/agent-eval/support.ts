// Replies here are scripted. They prove the harness, and no success rate of any model.
import type { Model, ModelRequest } from "../../lib/models/model.js";
import { call, script } from "../support/agents.js";

/** A task whose answer is its own name. */
export const echoTask = (name: string) => ({
  name,
  instruction: `Write ${name} to answer.txt.`,
  checks: [{ run: "cat answer.txt", output: name }],
});

/** Those that the request spells out, and those that its prompt names. */
export const toolNames = ({ system, tools }: ModelRequest) => [
  ...tools!.map(({ name }) => name),
  ...(system!.match(/\w+(?=\()/g) ?? []),
];

/** Takes the turns that `plan` gives for the task's text. A call costs 100 + 10 tokens, which is $0.00012. */
export function planned(plan: (task: string, request: ModelRequest) => any[]) {
  const asked: ModelRequest[] = [];
  const complete: Model["complete"] = async (request, options) => {
    asked.push(request);
    const reply = await script({ main: plan(request.messages[0].text, request) }).complete(request, options);
    return { ...reply, usage: { input: 100, output: 10 } };
  };
  return { name: "planned", price: { input: 1, output: 2 }, complete, asked };
}

export const answering = (text: string) => [call("write_file", { path: "answer.txt", text }), "Done."];

/** Solves an `echoTask`. */
export const echo = (task: string) => answering(task.split(" ")[1]);
