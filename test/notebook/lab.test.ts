import assert from "node:assert/strict";
import { type Lab, openLab } from "../support/lab.js";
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
  });
});
