import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { packagesFolder } from "../notebook/execute.js";
import { kernelSpec, writeJson } from "../notebook/jupyter.js";

interface KernelOptions {
  readonly prefix?: string;
  readonly replace?: boolean;
  readonly json?: boolean;
}

export function addKernel(program: Command): void {
  program
    .command("kernel")
    .description("register the TypeScript kernel, so that your own Jupyter, JupyterHub and VS Code list it")
    .option(
      "--prefix <folder>",
      "register it for every user of the Jupyter there, such as /usr/local, not for you alone",
    )
    .option("--replace", "take the place of a kernel named tslab that is not evosage's")
    .option("--json", "print the path as JSON")
    .action(register);
}

function register({ prefix, replace, json }: KernelOptions): void {
  const data = prefix === undefined ? userData() : resolve(prefix, "share", "jupyter");
  // The lessons ask for their kernel by this name.
  const path = join(data, "kernels", "tslab", "kernel.json");
  if (!replace && existsSync(path) && !readFileSync(path, "utf8").includes("dist/notebook/kernel.js")) {
    throw new Error(`${path} belongs to another kernel. Add --replace to put this one in its place.`);
  }
  // With NODE_PATH, a notebook outside any project imports this copy of the library.
  writeJson(path, { ...kernelSpec(), env: { NODE_PATH: packagesFolder() } });
  console.log(json ? JSON.stringify({ path }) : `Registered the kernel "TypeScript" in ${path}.`);
}

/** Where Jupyter keeps a user's data, by the rules of jupyter_core. */
function userData(): string {
  const { JUPYTER_DATA_DIR, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return resolve(JUPYTER_DATA_DIR);
  if (process.platform === "darwin") return join(homedir(), "Library", "Jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "jupyter");
}
