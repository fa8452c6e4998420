// Whether real coding agents, from their makers' npm packages, make a scored child through their presets. Each runs with
// an empty home and environment, on a network that has only loopback, against a scripted server. That proves the
// plumbing, and says nothing of their quality.
//   npm run bench -- coding-agents [codex opencode claude]
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineTask, evolve } from "../lib/index.js";
import { type Received, type Reply, startModelServer } from "../test/support/model-server.js";

const cache = fileURLToPath(new URL("../.cache/coding-agents", import.meta.url));
const PACKAGES = { codex: "@openai/codex", opencode: "opencode-ai", claude: "@anthropic-ai/claude-code" };
type Name = keyof typeof PACKAGES;
const STEPS = ["sed -i 's/1.5/x/' main.ts", ".evosage/evaluate"];

/** Points an agent at the server, in the way that its own manual gives. */
function configure(name: Name, url: string, home: string): void {
  if (name === "claude") {
    Object.assign(process.env, { ANTHROPIC_BASE_URL: url.replace(/\/v1$/, ""), ANTHROPIC_API_KEY: "none" });
  } else if (name === "opencode") {
    const local = { npm: "@ai-sdk/openai-compatible", options: { baseURL: url }, models: { scripted: {} } };
    process.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ model: "local/scripted", provider: { local } });
  } else {
    mkdirSync(join(home, ".codex"));
    const provider = `[model_providers.local]\nname = "local"\nbase_url = "${url}"\n`;
    writeFileSync(join(home, ".codex/config.toml"), `model = "scripted"\nmodel_provider = "local"\n${provider}`);
  }
}

async function tryAgent(name: Name, home: string): Promise<void> {
  let [step, sawPrompt, sawScore] = [0, false, false];
  const server = await startModelServer(({ body }: Received): Reply => {
    const names: string[] = (body.tools ?? []).map(
      (tool: Record<string, { name: string }>) => tool.name ?? tool.function?.name,
    );
    const shell = names.find((each) => /^(bash|exec_command)$/i.test(each));
    sawPrompt ||= JSON.stringify(body).includes("Make f(x) equal x squared.");
    sawScore ||= JSON.stringify(body).includes("evaluationsLeft");
    const command = shell && STEPS[step++];
    if (!command) return { text: "I made it a square." };
    const input = shell === "exec_command" ? { cmd: command } : { command, description: "A step" };
    return { toolCalls: [{ id: `call_${step}`, name: shell, input }] };
  });
  configure(name, server.url, home);
  const task = defineTask({
    name: "square",
    goal: "Make f(x) equal x squared.",
    initial: "export function f(x: number) { return x * 1.5; }\n",
    evaluate: async (program) => -Math.abs((await program.call<number>("f", 3)) - 9),
  });
  const run = await evolve(task, {
    dir: join(home, "run"),
    model: `command:${name}`,
    budget: { calls: 1, seconds: 300 },
  });
  const { status, score, note } = (await run.step()).candidates()[1];
  console.log(name, { status, score, note, sawPrompt, sawScore, calls: run.spent.calls });
  await Promise.all([run.close(), server.close()]);
  if (score !== 0 || !sawPrompt || !sawScore) process.exitCode = 1;
}

const names = process.argv.slice(2);
if (names[0] === "--inside") await tryAgent(names[1] as Name, process.env.HOME!);
else {
  for (const name of (names.length > 0 ? names : Object.keys(PACKAGES)) as Name[]) {
    const installed = join(cache, "node_modules", PACKAGES[name]);
    if (!existsSync(installed)) execFileSync("npm", ["install", "--prefix", cache, "--ignore-scripts", PACKAGES[name]]);
    // Their install scripts would only link these binaries.
    const own = {
      codex: ".bin",
      opencode: `opencode-linux-${process.arch}/bin`,
      claude: `${PACKAGES.claude}-linux-${process.arch}`,
    };
    const PATH = [join(cache, "node_modules", own[name]), dirname(process.execPath), "/usr/bin", "/bin"].join(":");
    const script = [
      'ip link set lo up && exec "$@"',
      "sh",
      process.execPath,
      "--import=tsx",
      fileURLToPath(import.meta.url),
    ];
    execFileSync("unshare", ["--map-root-user", "--net", "sh", "-c", ...script, "--inside", name], {
      env: { PATH: `${PATH}:/usr/sbin`, HOME: mkdtempSync(join(cache, "home-")) },
      stdio: "inherit",
    });
  }
}
