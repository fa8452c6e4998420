import { createRequire } from "node:module";
import type { Command } from "commander";
import { resolveModel } from "../models/resolve.js";
import { findInstaller, findJupyter, PYTHON_HINT } from "../notebook/python.js";
import { checkIsolation, detectIsolation } from "../sandbox/isolation.js";
import { osIsolation } from "../sandbox/os/levels.js";
import { SYSTEM_PATH } from "../sandbox/os/profile.js";
import { findPython } from "../sandbox/os/python.js";
import { which } from "../sandbox/os/which.js";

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
  check(): Finding;
}

/** A part that only some tasks need. `find` describes it, or throws how to get it. */
function optional(name: string, without: string, find: () => string): Check {
  const check = (): Finding => {
    try {
      return { status: "ok", detail: find() };
    } catch (error) {
      return { status: "absent", detail: without, hint: (error as Error).message };
    }
  };
  return { name, check };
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
    hint:
      "Run `npm rebuild better-sqlite3`. Where it has no ready-made binary it needs Python, make and a C++ compiler " +
      "(Debian and Ubuntu: sudo apt install build-essential python3; macOS: xcode-select --install).",
    check() {
      const database = new (require("better-sqlite3"))(":memory:");
      const version = database.prepare("select sqlite_version()").pluck().get();
      database.close();
      return { status: "ok", detail: version };
    },
  },
  {
    name: "kernel",
    hint: "Run `npm rebuild zeromq`. Only notebooks need it.",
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
  optional("commands", "Python, shell and native code are refused", () => {
    const level = osIsolation();
    return level === "none" ? "they run with no sandbox, as EVOSAGE_ISOLATION asks" : `they run in ${level}`;
  }),
  optional("python", "Python programs cannot run", () => {
    const { version, executable } = findPython();
    return `${version}, at ${executable}`;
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

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("say what is missing on this machine, and how to get it")
    .option("--json", "print one JSON object")
    .action(({ json }: { json?: boolean }) => {
      const checks = CHECKS.map(({ name, hint, check }): Finding & { name: string } => {
        try {
          return { name, ...check() };
        } catch (error) {
          return { name, status: "missing", detail: (error as Error).message.split("\n")[0], hint };
        }
      });
      const ok = checks.every(({ status }) => status !== "missing");
      const lines = checks.map(({ name, status, detail, hint }) => {
        return `${status.padEnd(9)}${name.padEnd(9)}${detail}${hint ? `\n${" ".repeat(18)}${hint}` : ""}`;
      });
      if (json) console.log(JSON.stringify({ ok, checks }));
      else console.log(`${lines.join("\n")}\n\n${ok ? "Ready." : "Not ready: see what is missing above."}`);
      if (!ok) process.exitCode = 1;
    });
}
