// node scripts/screenshot.js [folder]: takes docs/workbench.png, of a real run with an edit made in the page.
// It needs Chromium and a build. With a folder, the run is kept there, and is found again the next time.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { evolve, tasks, workbench } from "../dist/index.js";
import { which } from "../dist/sandbox/which.js";
import { fail, root } from "./setup.js";

const executablePath = which("chromium") ?? fail("chromium is not on the PATH.");
const scratch = mkdtempSync(join(tmpdir(), "evosage-screenshot-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const run = await evolve(tasks.cfr(), { dir: process.argv[2] ?? join(scratch, "cfr"), seed: 1, model: "mutator" });
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
try {
  await run.until({ generation: 8 });
  const page = await browser.newPage({ viewport: { width: 1180, height: 790 }, deviceScaleFactor: 1.3 });
  page.setDefaultTimeout(300_000);
  await page.goto(await workbench(run).link());

  /** Selects a candidate, and replaces its code by what `change` makes of it. */
  async function edit({ id, code }, change) {
    await page.locator(`.overview [data-id="${id}"]`).last().dispatchEvent("click");
    await page.locator(".heading h2", { hasText: id }).waitFor();
    await page.locator(".cm-content").press("ControlOrMeta+a");
    await page.keyboard.insertText(change(code));
  }

  // One of DCFR's ideas is submitted, and breeds.
  const weigh = (code) => code.replace(/average\[a\] = .*;/, "average[a] += (t + 1) ** 2 * reach * policy[a];");
  await edit(run.best({ generation: 8 }), weigh);
  await page.getByLabel("Note").fill("later iterations count more");
  await page.getByRole("button", { name: "Submit" }).click();
  await page.getByText("Recorded as").waitFor();
  await run.until({ generation: 14 });
  await page.locator(".overview svg", { hasText: "Generation 14" }).waitFor();

  // Another is tried on top of it.
  const edited = run.candidates().find(({ origin }) => origin === "human");
  await edit(edited, (code) => code.replace(/(regret\[a\] = .*)regret\[a\]/, "$1(1 - 1 / (t + 2) ** 1.5) * regret[a]"));
  await page.getByLabel("Note").fill("discount old regrets");
  await page.getByRole("button", { name: "Try" }).click();
  await page.getByText("Tried, not recorded").waitFor();
  await page.locator(".cm-scroller").evaluate((scroller) => scroller.scrollTo(0, 0));
  await page.locator(".cm-line", { hasText: "EVOLVE-BLOCK-START" }).evaluate((line) => line.scrollIntoView());
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(root, "docs/workbench.png") });
} finally {
  await browser.close();
  await run.close();
}
