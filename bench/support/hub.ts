// A JupyterHub on loopback, with two users whose servers run under this account.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import type { Page } from "playwright-core";
import { packagePath } from "../../lib/base/package.js";
import { writeJson } from "../../lib/notebook/jupyter.js";
import { pythonWith } from "./python.js";

export interface Hub {
  readonly url: string;
  homeOf(user: string): string;
  /** Logs in, and waits for a path on the user's own server. */
  logIn(page: Page, user: string, path: string): Promise<void>;
  close(): Promise<void>;
}

/** The folder of an npm package that only this benchmark needs. It is installed under .cache/ if need be. */
export function installed(name: string, version: string): string {
  const [prefix, options] = [packagePath(".cache/hub"), ["--ignore-scripts", "--no-audit", "--loglevel=error"]];
  const folder = join(prefix, "node_modules", name);
  if (!existsSync(folder)) execFileSync("npm", ["install", "--prefix", prefix, ...options, `${name}@${version}`]);
  return folder;
}

/** `notebooks` has the one cell of each notebook that the first user owns. They lie outside any project. */
export async function startHub(notebooks: Record<string, string>): Promise<Hub> {
  pythonWith("jupyterlab", "jupyterlab>=4.2,<5", "hub");
  const python = pythonWith("jupyterhub", "jupyterhub>=5,<6", "hub");
  const proxy = join(installed("configurable-http-proxy", "5"), "bin/configurable-http-proxy");

  const folder = mkdtempSync(join(tmpdir(), "evosage-hub-"));
  const homeOf = (user: string): string => join(folder, user);
  const kernelspec = { name: "tslab", display_name: "TypeScript" };
  for (const [path, source] of Object.entries(notebooks)) {
    const cells = [{ cell_type: "code", source, outputs: [], execution_count: null, metadata: {} }];
    writeJson(join(homeOf("first"), path), { nbformat: 4, nbformat_minor: 4, metadata: { kernelspec }, cells });
  }
  execFileSync(process.execPath, [packagePath("dist/cli/main.js"), "kernel"], { env: { HOME: homeOf("first") } });
  const settings = join(homeOf("first"), ".jupyter/lab/user-settings/@jupyterlab/apputils-extension");
  writeJson(join(settings, "notification.jupyterlab-settings"), { fetchNews: "false", checkForUpdates: false });
  mkdirSync(homeOf("second"));

  const address = async () => `http://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
  const [url, password] = [await address(), randomUUID()];
  const config = {
    JupyterHub: { bind_url: url, hub_bind_url: await address(), authenticator_class: "dummy", spawner_class: "simple" },
    ConfigurableHTTPProxy: { api_url: await address(), command: [proxy] },
    Authenticator: { allow_all: false, allowed_users: ["first", "second"] },
    DummyAuthenticator: { password },
    SimpleLocalProcessSpawner: { home_dir_template: homeOf("{username}") },
    Spawner: { args: ["--allow-root", "--LabApp.extension_manager=readonly"], http_timeout: 300, start_timeout: 300 },
  };
  writeFileSync(join(folder, "hub.json"), JSON.stringify(config));
  const env = { PATH: `${dirname(python)}:${process.env.PATH}` };
  const hub = spawn(python, ["-m", "jupyterhub", "-f", "hub.json"], {
    cwd: folder,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(hub, "exit");
  let log = "";
  hub.stderr.on("data", (text) => (log += text));
  while (!log.includes("JupyterHub is now running")) {
    if (hub.exitCode !== null) throw new Error(`JupyterHub did not start:\n${log}`);
    await sleep(200);
  }

  return {
    url,
    homeOf,
    async logIn(page, user, path) {
      await page.goto(`${url}/hub/login?next=${encodeURIComponent(`/hub/user-redirect${path}`)}`);
      await page.getByLabel("Username").fill(user);
      await page.getByLabel("Password").fill(password);
      await page.locator("[type=submit]").click();
      await page.waitForURL(({ pathname }) => pathname.startsWith(`/user/${user}/`));
    },
    async close() {
      hub.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
