import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeWhole } from "../base/files.js";
import { packagePath } from "../base/package.js";
import { findJupyter, installJupyter, localEnvironment } from "./python.js";

/** A Python with Jupyter, and the variables that keep Jupyter's files inside the project. */
export interface Jupyter {
  readonly python: string;
  readonly env: Readonly<Record<string, string>>;
}

/** What Jupyter must know to start the kernel. */
export const kernelSpec = (): object => ({
  argv: [process.execPath, packagePath("dist/notebook/kernel.js"), "{connection_file}"],
  display_name: "TypeScript",
  language: "typescript",
  // A thread can hear a message while a cell spins, but not a signal.
  interrupt_mode: "message",
});

/** Finds or installs JupyterLab, and registers the kernel under `.jupyter` in the project. */
export function setUpJupyter(project: string, python = findJupyter(project) ?? installJupyter(project)): Jupyter {
  const home = resolve(project, ".jupyter");
  writeJson(join(home, "kernels", "tslab", "kernel.json"), kernelSpec());
  // JupyterLab runs a copy of yarn, which fails loudly if Node takes it for one of the project's ES modules.
  const { folder } = localEnvironment(project);
  if (python.startsWith(folder)) writeJson(join(folder, "package.json"), { type: "commonjs" });
  const news = join(home, "config/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings");
  if (!existsSync(news)) writeJson(news, { fetchNews: "false", checkForUpdates: false });
  const env = {
    JUPYTER_PATH: home,
    JUPYTER_DATA_DIR: join(home, "data"),
    JUPYTER_CONFIG_DIR: join(home, "config"),
    JUPYTER_RUNTIME_DIR: join(home, "runtime"),
    IPYTHONDIR: join(home, "ipython"),
  };
  return { python, env };
}

/** Python's arguments for JupyterLab on `folder`, with nothing in it that reaches the network unasked. */
export function labArguments(folder: string): string[] {
  return [
    ...["-m", "jupyterlab", `--ServerApp.root_dir=${folder}`],
    "--LabApp.extension_manager=readonly",
    "--MappingKernelManager.default_kernel_name=tslab",
    ...(process.getuid?.() === 0 ? ["--allow-root"] : []),
  ];
}

/** Runs Jupyter's Python to its end, and says whether it succeeded. It is stopped if this process is. */
export async function runPython({ python, env }: Jupyter, args: string[], options?: SpawnOptions): Promise<boolean> {
  const child = spawn(python, args, { stdio: "inherit", env: { ...process.env, ...env }, ...options });
  const stop = (): void => void child.kill("SIGTERM");
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) process.on(signal, stop);
  try {
    const [status] = await once(child, "close");
    return status === 0;
  } finally {
    for (const signal of signals) process.off(signal, stop);
  }
}

export function writeJson(path: string, value: object): void {
  // Another Jupyter in this project may be reading the file.
  writeWhole(path, `${JSON.stringify(value, null, 2)}\n`);
}
