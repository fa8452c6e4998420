import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openRun } from "../../../lib/evolution/evolve.js";
import { eventually } from "../../support/eventually.js";
import { startKernel } from "../../support/jupyter.js";
import { type Lab, openLab, restartKernel } from "../../support/lab.js";
import { closeRuns, programOf, tracked } from "../../support/tasks.js";
import { skipWithoutChromium } from "./support.js";

const CELL = `import { defineTask, evolve, workbench } from "evosage";
const evaluate = async (program) => -Math.abs((await program.call("f", 3)) - 9 - Math.PI);
const task = defineTask({ name: "curve", goal: "Fit it.", initial: ${JSON.stringify(programOf("x * 1.5"))}, evaluate });
const curve = await evolve(task, { dir: "runs/curve", batch: 6, workers: 1 });
workbench(curve);`;

const SECRETS = /127\.0\.0\.1|localhost|[0-9a-f]{48}/;

function notebook() {
  const prose = Array.from({ length: 60 }, (_, i) => ({ cell_type: "markdown", source: `# Part ${i}\n\nText.` }));
  const cells = [{ cell_type: "code", source: CELL, outputs: [], execution_count: null }, ...prose];
  const metadata = { kernelspec: { name: "tslab", display_name: "TypeScript", language: "typescript" } };
  return { nbformat: 4, nbformat_minor: 4, metadata, cells: cells.map((cell) => ({ ...cell, metadata: {} })) };
}

describe("the workbench in JupyterLab, in Chromium", function () {
  this.timeout(900_000);
  let lab: Lab;
  let folder: string;
  const panel = () => lab.page.frameLocator("iframe[title='evosage workbench']");
  const sees = (selector, hasText) => panel().locator(selector, { hasText }).waitFor();
  async function runCell() {
    await lab.page.locator(".jp-CodeCell:visible .cm-content").first().click();
    await lab.page.keyboard.press("Control+Enter");
  }

  before(async function () {
    skipWithoutChromium(this);
    lab = await openLab();
    folder = join(lab.folder, "notebooks");
    writeFileSync(join(folder, "bench.ipynb"), JSON.stringify(notebook()));
    // The hardest case for a panel: cells that scroll out of view are taken off the page.
    const settings = ".jupyter/config/lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings";
    writeFileSync(join(lab.folder, settings), JSON.stringify({ windowingMode: "full" }));
    lab.page.on("dialog", (dialog) => dialog.accept());
    await lab.page.goto(new URL("/lab/workspaces/bench/tree/notebooks/bench.ipynb", lab.page.url()).href);
    await lab.page.getByText("TypeScript | Idle").waitFor();
    await runCell();
  });
  after(async () => {
    await closeRuns();
    await lab?.close();
  });

  it("steps a run and edits an elite, whose children are then in the history", async () => {
    const { page } = lab;
    await panel().getByRole("button", { name: "Step" }).click();
    await sees("header", /paused\s*Generation 1/);
    const history = tracked(await openRun(join(folder, "runs/curve")));
    const elite = history.best();
    await panel().locator(`.program[data-id="${elite.id}"]`).click();
    await sees(".heading h2", elite.id);

    // Each of these keys means something to JupyterLab too.
    await page.keyboard.press("b");
    await page.keyboard.press("e");
    await page.keyboard.press("Control+a");
    await page.keyboard.insertText(programOf("x * x + 3"));
    await page.keyboard.press("Shift+Enter");
    await sees("output", "Tried, not recorded: -0.14159");
    await panel().getByLabel("Note").fill("square it");
    await page.keyboard.press("Control+Shift+Enter");
    await sees("output", "Recorded as");
    await panel().getByRole("button", { name: "Step" }).click();
    await sees("header", /paused\s*Generation 2/);

    const [edit, ...others] = history.candidates().filter(({ origin }) => origin === "human");
    assert.deepEqual(
      [edit.parents, edit.code, edit.note, others],
      [[elite.id], programOf("x * x + 3"), "square it", []],
    );
    assert.ok(history.candidates().some(({ parents, generation }) => parents[0] === edit.id && generation === 2));
    assert.deepEqual(await page.locator(".jp-CodeCell .jp-InputPrompt").allTextContents(), ["[1]:"]);
  });

  it("forks, and gives code that names this notebook's run", async () => {
    await panel().getByRole("button", { name: "Fork" }).click();
    await panel().getByRole("button", { name: "Make the fork" }).click();
    await sees("dialog pre", `const branch = await curve.fork("runs/curve-b");`);
    await panel().getByRole("button", { name: "Close" }).click();
  });

  it("shows its whole chart in a window of 900 pixels, and gives the keyboard back", async () => {
    const { page } = lab;
    await page.setViewportSize({ width: 900, height: 900 });
    await page.locator(".jp-FileBrowser").waitFor();
    const fits = (svg) => {
      // It may have been drawn anew since it was found.
      if (!svg.closest(".pane")) return false;
      const [chart, pane] = [svg, svg.closest(".pane")].map((element) => element.getBoundingClientRect());
      const isDrawnToSize = Math.abs(svg.viewBox.baseVal.width - chart.width) < 1 && chart.width > 0.9 * innerWidth;
      return innerWidth < 600 && isDrawnToSize && chart.right <= pane.right && chart.bottom <= pane.bottom;
    };
    await eventually(() => panel().locator(".overview svg").first().evaluate(fits), "the chart fitted");
    await panel().locator("h1").click();
    await page.keyboard.press("Escape");
    await page.locator(".jp-CodeCell:focus").waitFor();
    await page.setViewportSize({ width: 1280, height: 900 });
  });

  it("leaves no way in within the saved notebook", async () => {
    await lab.page.locator("[data-command='docmanager:save']:visible").first().click();
    const saved = () => readFileSync(join(folder, "bench.ipynb"), "utf8");
    await eventually(() => saved().includes("Workbench for curve"), "the notebook was saved");
    assert.doesNotMatch(saved(), SECRETS);
  });

  it("keeps an edit through scrolling, a change of theme, running the cell again and a reload", async () => {
    const { page } = lab;
    await panel().locator(".cm-content").press("Control+End");
    await page.keyboard.insertText("// not yet sent");
    const isKept = () => sees(".cm-content", "// not yet sent");
    const scroller = page.locator(".jp-WindowedPanel-outer:visible");
    await eventually(async () => {
      await scroller.evaluate((element) => element.scrollTo(0, element.scrollHeight));
      return page.locator("h1", { hasText: "Part 59" }).isVisible();
    }, "the end came into view");
    await page.locator("h1", { hasText: "Part 59" }).click();
    await scroller.evaluate((element) => element.scrollTo(0, 0));
    await isKept();

    await page.getByRole("menuitem", { name: "Settings" }).click();
    await page.locator(".lm-Menu-itemLabel", { hasText: /^Theme$/ }).click();
    await page.locator(".lm-Menu-itemLabel", { hasText: /^JupyterLab Dark$/ }).click();
    const paper = () =>
      panel()
        .locator("body")
        .evaluate((body) => getComputedStyle(body).backgroundColor);
    await eventually(async () => (await paper()) === "rgb(17, 17, 17)", "the panel turned dark");

    await runCell();
    await page.locator(".jp-InputPrompt", { hasText: "[2]:" }).waitFor();
    await isKept();

    await page.locator("[data-command='docmanager:save']:visible").first().click();
    await page.locator(".jp-mod-dirty").waitFor({ state: "detached" });
    await page.reload();
    await isKept();
  });

  it("opens as a page in the same theme, whose edits come back", async () => {
    const opened = lab.page.waitForEvent("popup");
    await panel().getByRole("button", { name: "Open as a page" }).click();
    const page = await opened;
    const editor = page.frameLocator("iframe").locator(".cm-content", { hasText: "// not yet sent" });
    await editor.press("Control+End", { timeout: 240_000 });
    assert.equal(await editor.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 17, 17)");
    await page.keyboard.insertText(", from afar");
    await sees(".cm-content", "// not yet sent, from afar");
    await page.close();
  });

  it("keeps an edit through a restart of the kernel", async () => {
    await restartKernel(lab.page);
    await sees(".banner", /Your edits are kept. Run the cells above/);
    await runCell();
    await sees("header", /paused\s*Generation 2/);
    await sees(".cm-content", "// not yet sent, from afar");
  });
});

describe("the workbench in a kernel that nobody watches", function () {
  this.timeout(300_000);

  it("shows the run as it stands, with no script, address or ticket", async () => {
    const kernel = await startKernel();
    try {
      const { displays, text } = await kernel.run(CELL);
      assert.deepEqual([displays.length, text], [1, ""]);
      assert.match(displays[0].data["text/html"], /Workbench for curve[^]*Run this cell in JupyterLab[^]*<table/);
      assert.doesNotMatch(displays[0].data["text/html"], SECRETS);
      assert.doesNotMatch(displays[0].data["text/html"], /<script/);
    } finally {
      await kernel.close();
    }
  });
});
