// Real Jupyter for tests. The kernel and its cells use dist/, which `npm test` builds first.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PACKAGE_ROOT } from "../../lib/base/package.js";
import { workFolder } from "../../lib/notebook/execute.js";
import { setUpJupyter } from "../../lib/notebook/jupyter.js";
import { scratch } from "./scratch.js";

export type Kernel = Awaited<ReturnType<typeof startKernel>>;

/** Starts a kernel in an empty folder. `kernels` is another folder in which Jupyter is to find it. */
export async function startKernel({ folder = workFolder(scratch()), kernels = undefined as string | undefined } = {}) {
  const { python, env } = setUpJupyter(PACKAGE_ROOT);
  const driver = spawn(python, [join(PACKAGE_ROOT, "test/support/kernel.py")], {
    cwd: folder,
    env: { ...process.env, ...env, JUPYTER_PATH: kernels ?? env.JUPYTER_PATH, JUPYTER_RUNTIME_DIR: scratch() },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(driver, "exit");
  const lines = createInterface(driver.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value ?? assert.fail("Jupyter's client has ended"));
  const { pid } = await next();

  /** Runs a cell, which may fail. `hear` gets its text as it comes. */
  async function attempt(code: string, hear?: (text: string) => void) {
    driver.stdin.write(`${JSON.stringify(code)}\n`);
    let reply;
    while ("heard" in (reply = await next())) hear?.(reply.heard);
    const text = reply.outputs.map((output: any) => output.text ?? "").join("");
    return { ...reply, text, displays: reply.outputs.filter((output: any) => output.data) };
  }

  return {
    pid: pid as number,
    folder,
    attempt,
    /** Runs a cell, which must succeed. */
    async run(code: string) {
      const result = await attempt(code);
      assert.equal(result.status, "ok", `${code}\n${result.traceback?.join("\n")}`);
      return result;
    },
    /** What Shift+Tab or Tab gives with the cursor between two pieces of code. */
    assist(method: "inspect" | "complete", before: string, after = "") {
      driver.stdin.write(`${JSON.stringify([method, before, after])}\n`);
      return next();
    },
    interrupt: () => driver.kill("SIGUSR1"),
    /** Ends the kernel's server without warning. */
    killServer: () => driver.kill("SIGKILL"),
    /** Gives the kernel's exit status. */
    async close() {
      driver.stdin.end();
      // A cell that never ends would keep the client from shutting down.
      const timer = setTimeout(() => driver.kill("SIGKILL"), 20_000);
      const [status] = await exited;
      clearTimeout(timer);
      return status as number | null;
    },
  };
}

/** The code cells of a shipped notebook. */
export function codeCells(name: string): string[] {
  const { cells } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "notebooks", name), "utf8"));
  return cells.filter((cell: any) => cell.cell_type === "code").map((cell: any) => [cell.source].flat().join(""));
}

/** A live process's parent and CPU time in ticks, or undefined once it has ended. Linux only. */
export function processStatus(pid: number | string) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
    return fields[0] === "Z" ? undefined : { parent: Number(fields[1]), ticks: Number(fields[11]) };
  } catch {
    return undefined;
  }
}

export function descendants(pid: number): number[] {
  const children = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && processStatus(name)?.parent === pid);
  return children.flatMap((child) => [Number(child), ...descendants(Number(child))]);
}
