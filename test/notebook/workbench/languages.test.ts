import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { evolve } from "../../../lib/evolution/evolve.js";
import { defineTask } from "../../../lib/evolution/define-task.js";
import { which } from "../../../lib/sandbox/which.js";
import { needs } from "../../sandbox/needs.js";
import { eventually } from "../../support/eventually.js";
import { scratch } from "../../support/scratch.js";
import { quietBench, skipWithoutChromium } from "./support.js";

describe("the workbench with a Python program, in Chromium", function () {
  this.timeout(300_000);
  needs("python3");

  it("highlights it, and indents what is typed as Python needs", async function () {
    skipWithoutChromium(this);
    const initial = "def f(x):\n    y = x";
    const evaluate = async (program) => (await program.call("f", 3)) ?? 0;
    const run = await evolve(defineTask({ name: "f", goal: "", language: "python", initial, evaluate }), {
      dir: scratch(),
    });
    const args = ["--disable-background-networking"];
    const browser = await chromium.launch({ executablePath: which("chromium"), args });
    try {
      const page = await browser.newPage();
      page.setDefaultTimeout(120_000);
      await page.goto(await (await quietBench(run)).bench.link());
      await page.locator(".cm-content .tok-keyword", { hasText: "def" }).waitFor();
      await page.locator(".cm-content").focus();
      await page.keyboard.press("ControlOrMeta+End");
      // As on a busy machine, the time that the editor allows its parser at each key is over at once.
      await page.evaluate("{ let now = Date.now(); Date.now = () => (now += 25); }");
      await page.keyboard.type("\nif y:\nreturn 9");
      await page.getByRole("button", { name: "Submit", exact: true }).click();
      await eventually(() => run.candidates().length === 2, "the edit was recorded");
      const { code, score } = run.candidates()[1];
      assert.deepEqual([code, score], [`${initial}\n    if y:\n        return 9`, 9]);
    } finally {
      await browser.close();
      await run.close();
    }
  });
});
