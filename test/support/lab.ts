import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { PACKAGE_ROOT } from "../../lib/base/package.js";
import { workFolder } from "../../lib/notebook/execute.js";
import { setUpJupyter } from "../../lib/notebook/jupyter.js";
import { which } from "../../lib/sandbox/which.js";
import { eventually } from "./eventually.js";
import { scratch } from "./scratch.js";

export type Lab = Awaited<ReturnType<typeof openLab>>;

export async function restartKernel(page: Page) {
  await page
    .locator("[data-command='kernelmenu:restart']:visible, [data-command='notebook:restart-kernel']:visible")
    .first()
    .click();
  await page.locator(".jp-Dialog .jp-mod-accept").click();
  await page.getByText(/TypeScript \| (Restarting|Starting|Unknown|Connecting)/).waitFor();
  await page.getByText("TypeScript | Idle").waitFor();
}

/** Runs `evosage lab` in an empty project, and opens the address that it prints in Chromium. */
export async function openLab() {
  const executablePath = which("chromium") ?? assert.fail("chromium is not on the PATH");
  const folder = workFolder(scratch());
  // By default only the cells in view are drawn.
  const settings = join(folder, ".jupyter/config/lab/user-settings/@jupyterlab/notebook-extension");
  mkdirSync(settings, { recursive: true });
  writeFileSync(join(settings, "tracker.jupyterlab-settings"), JSON.stringify({ windowingMode: "none" }));
  const server = spawn(
    process.execPath,
    [join(PACKAGE_ROOT, "dist/cli/main.js"), "lab", "--no-browser", "--ip=127.0.0.1"],
    {
      cwd: folder,
      env: { ...process.env, EVOSAGE_PYTHON: setUpJupyter(PACKAGE_ROOT).python },
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const exited = once(server, "exit");
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const address = () => /http:\/\/127\.0\.0\.1:\d+\/\S*token=\w+/.exec(log)?.[0];
  let browser: Browser | undefined;
  async function close() {
    await browser?.close();
    server.kill();
    await exited;
  }
  try {
    await eventually(() => address() || server.exitCode !== null, "JupyterLab started");
    const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
    browser = await chromium.launch({ executablePath, args });
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.setDefaultTimeout(240_000);
    await page.goto(address() ?? assert.fail(log));
    await page.getByText("TypeScript | Idle").waitFor();
    return { page, folder, close, log: () => log };
  } catch (error) {
    await close();
    throw error;
  }
}
