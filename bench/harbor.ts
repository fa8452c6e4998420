// Tries the adapter and `agent.trajectory()` on Harbor itself. The replies are scripted: this proves the plumbing.
//   npm run bench -- harbor [--python <one that has Harbor>]        Harbor needs Python 3.12 or later.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs, promisify } from "node:util";
import { packagePath } from "../dist/base/package.js";
import { temporaryFolder } from "../dist/base/temporary.js";
import { createAgent, scriptedModel } from "../dist/index.js";
import { pythonWith } from "./support/python.js";

const { values } = parseArgs({ options: { python: { type: "string" } } });
const python = values.python ?? pythonWith("harbor", "harbor==0.26.0", "harbor-venv");
const dir = temporaryFolder("harbor");
const call = (name: string, input: object, answers?: string[]) => ({ calls: [{ name, input, answers }] });
const delegate = (name: string) => [
  call("create_agent", { name, instruction: "You help." }),
  call("call_agent", { name, task: "Write hello.txt." }),
  { text: "Done." },
];

const agents = { main: delegate("child"), child: delegate("grandchild"), grandchild: [{ text: "Done." }] };
const agent = await createAgent({ model: scriptedModel({ version: 1, agents }), dir: join(dir, "agent") });
await agent.run("Write hello.txt.");
writeFileSync(join(dir, "three-levels.json"), JSON.stringify(agent.trajectory()));
await agent.close();

const [create, ask, done] = delegate("writer");
const turns: { text?: string; calls?: { name: string; input: object }[] }[] = [
  ...[create, ask, call("bash", { command: `echo "it's here" >hello.txt` }), done, done],
];
const server = createServer(async (request, response) => {
  await json(request);
  const { text, calls } = turns.shift()!;
  const tool_calls = calls?.map(({ name, input }, index) => {
    return { index, id: "call", type: "function", function: { name, arguments: JSON.stringify(input) } };
  });
  const choice = { index: 0, delta: { content: text, tool_calls }, finish_reason: calls ? "tool_calls" : "stop" };
  const chunk = { choices: [choice], usage: { prompt_tokens: 100, completion_tokens: 10 } };
  response.setHeader("content-type", "text/event-stream").end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
});
await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
const model = { name: "scripted", baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` };
const options = JSON.stringify({ model, budget: { calls: 5 } });
const args = ["-B", packagePath("bench/support/harbor-check.py"), dir, options, join(dir, "three-levels.json")];
const env = { ...process.env, PYTHONPATH: packagePath("lib/agent-eval/harbor"), LITELLM_LOCAL_MODEL_COST_MAP: "True" };
try {
  console.log((await promisify(execFile)(python, args, { env })).stdout.trim());
} finally {
  server.close();
}
