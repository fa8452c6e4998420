import assert from "node:assert/strict";
import { type Lab, openLab, restartKernel } from "../support/lab.js";
import { which } from "../../lib/sandbox/which.js";
import { skip } from "../support/skip.js";

describe("JupyterLab, in Chromium", function () {
  this.timeout(600_000);
  let lab: Lab;
  before(async function () {
    if (!which("chromium") && process.env.CI !== "true") skip(this, "it needs Chromium");
    lab = await openLab();
  });
  after(() => lab?.close());

  it("opens on the first notebook, with its saved charts visible and a kernel that runs", async () => {
    const { page } = lab;
    const charts = page.locator(".jp-RenderedSVG img");
    await charts.nth(2).waitFor({ state: "attached" });
    // An image decodes only if it is well-formed XML.
    const widths = await charts.evaluateAll((images: any[]) =>
      Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth))),
    );
    assert.deepEqual(widths, [720, 720, 720]);

    const cell = page.locator(".jp-CodeCell").first();
    await cell.locator(".cm-content").fill(`import { plot } from "evosage"; plot.table([{ answer: 6 * 7007 }])`);
    await page.keyboard.press("Control+Enter");
    await cell.locator("td", { hasText: "42042" }).waitFor();
    assert.doesNotMatch(lab.log(), /yarn|Traceback|^\s+at /m);
  });

  const cell = (index: number) => lab.page.locator(".jp-CodeCell").nth(index);
  const prints = (index: number, hasText: string | RegExp) =>
    cell(index).locator(".jp-OutputArea-output", { hasText }).waitFor();
  async function enter(index: number, code: string) {
    await cell(index).locator(".cm-content").fill(code);
    await lab.page.keyboard.press("Control+Enter");
  }

  it("keeps the open run through a cell that fails", async () => {
    const open = (seed) => `import { defineTask, evolve } from "evosage";
const task = defineTask({ name: "one", goal: "", initial: "export const f = () => 1.5;", evaluate: (p) => p.call("f") });
const run = await evolve(task, { dir: "runs/one", seed: ${seed}, workers: 1 }); "opened"`;
    await enter(0, open(1));
    await prints(0, "opened");
    await enter(0, open(2));
    await prints(0, /^Error: .*seed[^]*line 3: const run = await evolve.*\s*$/);
    await enter(1, "`best ${run.best().score}`");
    await prints(1, "best 1.5");
  });

  it("is busy while cells wait, and an interrupt ends them and keeps the variables", async () => {
    const { page } = lab;
    await enter(0, `await new Promise((go) => setTimeout(go, 500)); "waited"`);
    await enter(1, `const begun = await 7; console.log("spinning");\nfor (;;);`);
    await enter(2, `"not to be run"`);
    await prints(1, "spinning");
    await page.getByText("TypeScript | Busy").waitFor();
    await page.locator("[data-command='notebook:interrupt-kernel']:visible").first().click();
    await prints(1, "work are kept; run the cell again");
    await page.getByText("TypeScript | Idle").waitFor();
    assert.equal(await cell(2).locator(".jp-OutputArea-output").count(), 0);
    await enter(2, "`${begun} and ${run.best().score}`");
    await prints(2, "7 and 1.5");
  });

  it("says after a restart that the cells above must be run", async () => {
    await restartKernel(lab.page);
    await enter(2, "await run.step();");
    await prints(2, /run is not defined[^]*Run the cells above/);
  });
});
