// QuixBugs' 40 Python programs (Lin et al., MIT), from your clone of github.com/jkoppel/QuixBugs.
//   npm run bench -- quixbugs <clone>                                      shows that every task is sound
//   npm run bench -- quixbugs <clone> --url <base URL> --model <name>      evosage attempts a sample
//       [--agent mini-swe-agent] [--sample 10] [--seed 1] [--dir <folder>] [--python <with pytest and the peer>]
// An agent gets the one program. The tests, the other programs and the corrected ones are hidden from it.
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { Site } from "../dist/agent-eval/site.js";
import { sha256 } from "../dist/base/hash.js";
import { temporaryFolder } from "../dist/base/temporary.js";
import { type AgentTask, checkAgentTasks, evaluateAgent } from "../dist/index.js";
import { pythonWith } from "./support/python.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...{ url: { type: "string" }, model: { type: "string", default: "model" }, python: { type: "string" } },
    ...{ agent: { type: "string", default: "evosage" }, dir: { type: "string" } },
    ...{ sample: { type: "string", default: "10" }, seed: { type: "string", default: "1" } },
  } as const,
});
if (positionals.length !== 1) throw new Error("Give the folder of a clone of QuixBugs.");
const folder = resolve(positionals[0]);
const MAX_TURNS = 15;

function taskOf(name: string): AgentTask {
  const program = `python_programs/${name}.py`;
  return {
    name,
    instruction: `The function ${name} in ${program} has a bug. Fix it, so that it does what the text in that file says.`,
    from: { folder, commit: "HEAD", paths: [program, "python_programs/node.py"] },
    hidden: { paths: ["conftest.py", "python_testcases", "json_testcases"] },
    checks: [{ run: `python3 -m pytest -qx python_testcases/test_${name}.py` }],
    seconds: 15,
    solution: `cat >${program} <<'END'\n${readFileSync(join(folder, `correct_${program}`), "utf8")}\nEND`,
  };
}

const tasks = readdirSync(join(folder, "python_testcases"))
  .flatMap((file) => /^test_(\w+)\.py$/.exec(file)?.[1] ?? [])
  .map(taskOf);
if (!values.python && values.url) pythonWith("minisweagent", "mini-swe-agent==2.4.6", "quixbugs-venv");
const python = values.python ?? pythonWith("pytest", "pytest", "quixbugs-venv");

interface Row {
  readonly task: string;
  readonly passed: boolean | null;
  readonly calls: number | null;
  readonly tokens: number | null;
}
const print = ({ task, passed, calls, tokens }: Row): void =>
  console.log(`| ${task} | ${passed} | ${calls} | ${tokens} |`);

async function withEvosage(sample: AgentTask[], dir: string): Promise<Row[]> {
  const model = { name: values.model, baseURL: values.url!, timeoutSeconds: 3600 };
  const agent = { python, maxTurns: MAX_TURNS };
  const budget = { calls: MAX_TURNS * sample.length };
  return (await evaluateAgent({ model, dir, budget, tasks: sample, variants: ["full"], agent, onAttempt: print }))
    .attempts;
}

/** The same workspaces and the same judge. Verdicts in `dir` are kept, as evosage's are. */
async function withPeer(sample: AgentTask[], dir: string): Promise<Row[]> {
  const script = fileURLToPath(new URL("support/mini-swe-agent.py", import.meta.url));
  const rows: Row[] = [];
  for (const task of sample) {
    const [site, verdict] = [new Site(task, join(dir, task.name), { python }), join(dir, task.name, "verdict.json")];
    if (!existsSync(verdict)) {
      rmSync(join(site.dir, "workspace"), { recursive: true, force: true });
      const workspace = await site.workspace("workspace", task);
      const args = [script, task.instruction, workspace, values.url!, values.model, String(MAX_TURNS)];
      const env = { ...process.env, MSWEA_GLOBAL_CONFIG_DIR: site.dir };
      const { stdout } = await promisify(execFile)(python, args, { env });
      const used = JSON.parse(stdout.trim().split("\n").at(-1)!);
      writeFileSync(verdict, JSON.stringify({ task: task.name, ...(await site.judge(workspace)), ...used }));
    }
    rows.push(JSON.parse(readFileSync(verdict, "utf8")));
    print(rows.at(-1)!);
  }
  return rows;
}

if (values.url) {
  const draw = ({ name }: AgentTask): string => sha256(`${values.seed} ${name}`);
  const sample = tasks.toSorted((a, b) => draw(a).localeCompare(draw(b))).slice(0, Number(values.sample));
  const attempt = { evosage: withEvosage, "mini-swe-agent": withPeer }[values.agent];
  if (!attempt) throw new Error("--agent is evosage or mini-swe-agent.");
  console.log("| Task | Solved | Turns | Tokens |\n|---|---|---|---|");
  const rows = await attempt(sample, values.dir ?? temporaryFolder("quixbugs"));
  const total = (key: Exclude<keyof Row, "task">): number => rows.reduce((sum, row) => sum + Number(row[key]), 0);
  console.log(`| All | ${total("passed")} of ${sample.length} | ${total("calls")} | ${total("tokens")} |`);
} else {
  const rows = await checkAgentTasks(tasks, { python });
  for (const { task, sound, reason } of rows) if (!sound) console.log(`${task}: ${reason}`);
  console.log(`${rows.filter(({ sound }) => sound).length} of ${rows.length} tasks are sound.`);
  if (!rows.every(({ sound }) => sound)) process.exitCode = 1;
}
