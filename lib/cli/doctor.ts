import { createRequire } from "node:module";
import type { Command } from "commander";
import { resolveModel } from "../models/resolve.js";
import { findInstaller, findJupyter, PYTHON_HINT } from "../notebook/python.js";
import { checkIsolation, detectIsolation } from "../sandbox/typescript/isolation.js";
import { runCommand } from "../sandbox/process/command.js";
import { osIsolation } from "../sandbox/backends/levels.js";
import { SYSTEM_PATH } from "../sandbox/profile.js";
import { findNode, type Runtime, runtimeAt } from "../sandbox/native/runtimes.js";
import { which } from "../sandbox/which.js";
import { connect } from "../store/database.js";

interface Finding {
  /** `absent` is no fault: the part is optional, or is set up when first needed. */
  readonly status: "ok" | "absent" | "missing";
  readonly detail: string;
  /** How to get it. */
  readonly hint?: string;
}

const require = createRequire(import.meta.url);

interface Check {
  readonly name: string;
  readonly hint?: string;
  check(): Finding | Promise<Finding>;
}

/** A part that only some tasks need. `find` describes it, or throws how to get it. */
function optional(name: string, without: string, find: () => string | Promise<string>): Check {
  const check = async (): Promise<Finding> => {
    try {
      return { status: "ok", detail: await find() };
    } catch (error) {
      return { status: "absent", detail: without, hint: (error as Error).message };
    }
  };
  return { name, check };
}

/** Starts an interpreter in the sandbox, which may hide something that it needs. */
async function tryOut({ executable, mounts, env }: Runtime, ...args: string[]): Promise<void> {
  const { status, reason, stderr } = await runCommand([executable, ...args], { mounts, env });
  if (status !== "ok") throw new Error(`${executable} fails in the sandbox: ${stderr.trim().split("\n")[0] || reason}`);
}

/** Each check returns a finding or throws the cause, which `hint` then answers. None uses the network. */
const CHECKS: readonly Check[] = [
  {
    name: "node",
    hint: "Install Node 20.19 or later (22.12 or later in the 22 series).",
    check() {
      if (!process.features.require_module) throw new Error(`${process.version} cannot require ES modules`);
      return { status: "ok", detail: process.version };
    },
  },
  {
    name: "sqlite",
    check() {
      const database = connect(":memory:");
      const version = database.prepare("select sqlite_version()").pluck().get();
      database.close();
      return { status: "ok", detail: String(version) };
    },
  },
  {
    name: "kernel",
    hint: "Run `npm rebuild zeromq`; from npm 12 on, `npm install-scripts approve zeromq` before it. Only notebooks need it.",
    check() {
      createRequire(require.resolve("tslab"))("zeromq");
      return { status: "ok", detail: `tslab ${require("tslab/package.json").version}` };
    },
  },
  {
    name: "jupyter",
    hint: `${PYTHON_HINT} Only notebooks need it.`,
    check() {
      const python = findJupyter(process.cwd());
      if (python) return { status: "ok", detail: `JupyterLab, with ${python}` };
      const installer = findInstaller();
      if (!installer) throw new Error("no JupyterLab, and nothing to install it with");
      const hint = `\`npm start\` or \`evosage lab\` installs it in this folder, with ${installer}.`;
      return { status: "absent", detail: "JupyterLab 4 with nbconvert is not installed", hint };
    },
  },
  {
    name: "sandbox",
    hint: "Correct or unset EVOSAGE_ISOLATION.",
    check() {
      if (detectIsolation() === "bubblewrap") return { status: "ok", detail: "bubblewrap" };
      const detail = "the process level, which does not cut candidates off from the network";
      try {
        checkIsolation("bubblewrap");
        return { status: "absent", detail, hint: "Unset EVOSAGE_ISOLATION to use bubblewrap." };
      } catch (error) {
        return { status: "absent", detail, hint: (error as Error).message };
      }
    },
  },
  {
    name: "commands",
    async check() {
      let level: string;
      try {
        level = osIsolation();
      } catch (error) {
        // A sandbox that is there, or was asked for, and does not work is a fault.
        const isBroken = which("bwrap") || process.platform === "darwin" || process.env.EVOSAGE_IMAGE;
        const detail = "agents' commands, Python and native code are refused";
        return { status: isBroken ? "missing" : "absent", detail, hint: (error as Error).message };
      }
      if (level !== "container") await tryOut(findNode(), "-e", "0");
      const detail = level === "none" ? "they run with no sandbox, as EVOSAGE_ISOLATION asks" : `they run in ${level}`;
      return { status: "ok", detail };
    },
  },
  optional("python", "Python programs cannot run", async () => {
    const level = osIsolation();
    const python = runtimeAt(level);
    await tryOut(python, "-c", "0");
    return level === "container" ? "the image's own" : `${python.version}, at ${python.executable}`;
  }),
  optional("cc", "C programs cannot be built", () => {
    const compiler = which("cc", SYSTEM_PATH);
    if (compiler) return compiler;
    throw new Error("Debian and Ubuntu: sudo apt install build-essential; macOS: xcode-select --install.");
  }),
  {
    name: "model",
    hint: "Correct that, or unset EVOSAGE_MODEL to use the built-in mutator.",
    check() {
      const name = process.env.EVOSAGE_MODEL?.trim();
      if (name) return { status: "ok", detail: `${resolveModel(name).name} has its settings; no request was sent` };
      const hint = "To use one, set EVOSAGE_MODEL (such as openai:<id>) and its provider's key.";
      return { status: "absent", detail: "none is named, so the built-in mutator runs", hint };
    },
  },
];

function verdictOn(checks: readonly (Finding & { name: string })[]): string {
  const lacks = checks.filter(({ name, status }) => status === "absent" && ["commands", "python", "cc"].includes(name));
  if (lacks.length === 0) return "Ready.";
  return `Partly ready: TypeScript tasks run, but ${lacks.map(({ detail }) => detail).join("; ")}.`;
}

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("say what is missing on this machine, and how to get it")
    .option("--json", "print one JSON object")
    .action(async ({ json }: { json?: boolean }) => {
      const checks: (Finding & { name: string })[] = [];
      for (const { name, hint, check } of CHECKS) {
        try {
          checks.push({ name, ...(await check()) });
        } catch (error) {
          checks.push({ name, status: "missing", detail: (error as Error).message.split("\n")[0], hint });
        }
      }
      const ok = checks.every(({ status }) => status !== "missing");
      const lines = checks.map(({ name, status, detail, hint }, i) => {
        if (hint && hint === checks[i - 1]?.hint) hint = "As above.";
        return `${status.padEnd(9)}${name.padEnd(9)}${detail}${hint ? `\n${" ".repeat(18)}${hint}` : ""}`;
      });
      if (json) console.log(JSON.stringify({ ok, checks }));
      else console.log(`${lines.join("\n")}\n\n${ok ? verdictOn(checks) : "Not ready: see what is missing above."}`);
      if (!ok) process.exitCode = 1;
    });
}
