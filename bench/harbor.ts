// Tries the adapter and `agent.trajectory()` on Harbor itself. The replies are scripted: this proves the plumbing.
//   npm run bench -- harbor [--python <one that has Harbor>]        Harbor needs Python 3.12 or later.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { packagePath } from "../dist/base/package.js";
import { temporaryFolder } from "../dist/base/temporary.js";
import { createAgent, scriptedModel } from "../dist/index.js";
import { startModelServer } from "../test/support/model-server.js";
import { pythonWith } from "./support/python.js";

const { values } = parseArgs({ options: { python: { type: "string" } } });
const python = values.python ?? pythonWith("harbor", "harbor==0.26.0", "harbor-venv");
const dir = temporaryFolder("harbor");
const call = (name: string, input: object) => ({ calls: [{ name, input }] });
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

const turns = [
  ...delegate("writer").slice(0, 2),
  call("bash", { command: `echo "it's here" >hello.txt` }),
  ...[{ text: "Done." }, { text: "Done." }],
];
const server = await startModelServer(
  turns.map((turn) => ("calls" in turn ? { toolCalls: turn.calls.map((each) => ({ id: "call", ...each })) } : turn)),
);
const model = { name: "scripted", baseURL: server.url };
const options = JSON.stringify({ model, budget: { calls: 5 } });
const args = ["-B", packagePath("bench/support/harbor-check.py"), dir, options, join(dir, "three-levels.json")];
const env = { ...process.env, PYTHONPATH: packagePath("lib/agent-eval/harbor"), LITELLM_LOCAL_MODEL_COST_MAP: "True" };
try {
  console.log((await promisify(execFile)(python, args, { env })).stdout.trim());
} finally {
  await server.close();
}
