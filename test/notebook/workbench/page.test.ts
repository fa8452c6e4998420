import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { openRun } from "../../../lib/evolution/evolve.js";
import { which } from "../../../lib/sandbox/which.js";
import { eventually } from "../../support/eventually.js";
import { adding, scripted } from "../../support/scripted.js";
import { closeRuns, curveTask, programOf, start, tracked, warningsOf } from "../../support/tasks.js";
import { quietBench, skipWithoutChromium } from "./support.js";

describe("the workbench as a page, in Chromium", function () {
  this.timeout(300_000);
  let browser: Browser;
  let page: Page;
  const faults: string[] = [];
  before(async function () {
    skipWithoutChromium(this);
    browser = await chromium.launch({ executablePath: which("chromium"), args: ["--disable-background-networking"] });
    page = await browser.newPage({ viewport: { width: 960, height: 720 } });
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => /Content Security/.test(message.text()) && faults.push(message.text()));
    page.on("dialog", (dialog) => dialog.accept());
  });
  afterEach(async () => {
    await closeRuns();
    assert.deepEqual(faults.splice(0), []);
  });
  after(() => browser?.close());

  async function open(run) {
    await page.goto(await (await quietBench(run)).bench.link());
    await editor().waitFor();
    return run;
  }
  const editor = () => page.locator(".cm-content");
  const click = (name) => page.getByRole("button", { name, exact: true }).click();
  const tab = (name) => page.getByRole("tab", { name }).click();
  const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const isShown = (id) => sees(".heading h2", id);
  const code = async () => (await page.locator(".cm-line").allTextContents()).join("\n");
  async function write(text) {
    await editor().focus();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  }

  it("tries an edit of several files without recording it, then submits it", async () => {
    const main = (body) => `import { k } from "./k.js";\n${programOf(body)}`;
    const run = await open(
      await start(curveTask({ initial: { "main.ts": main("k"), "k.ts": "export const k = 0;" } })),
    );
    const [parent, events] = [run.best(), run.events().length];
    await write(main("x * x + oops"));
    await page.keyboard.press("ControlOrMeta+Enter");
    await sees("output", /error: .*oops is not defined/);

    await write(main("x * x + k"));
    await sees("output", "Before your last change");
    await tab("k.ts");
    await write("export const k = 3;");
    await click("Try");
    // Off by π − 3 at three points, where it was off by 1 + 4 + 9 + 3π.
    await sees("output", "Tried, not recorded: -0.42478 +23 against -23.425");
    assert.equal(run.events().length, events);

    await page.getByLabel("Note").fill("square it");
    await page.keyboard.press("ControlOrMeta+Shift+Enter");
    await sees("output", "Recorded as");
    const { id, origin, parents, note, files } = run.best();
    assert.deepEqual([origin, parents, note], ["human", [parent.id], "square it"]);
    assert.deepEqual(files, { "main.ts": main("x * x + k"), "k.ts": "export const k = 3;" });
    await isShown(id);
    await sees(".sheets", "+export const k = 3;");
    await tab("Yours");
    await sees(".programs .pane:not(.stale)", /^\S+humansquare it$/);
    await tab("Elites");
  });

  it("follows a run driven from outside, and keeps an edit through updates, clicks and a reload", async () => {
    const run = await open(await start());
    const [{ id }, draft] = [run.best(), programOf("x + 42")];
    await write(draft);
    await run.until({ generation: 3 });
    await sees("header", "Generation 3");
    await sees(".overview svg", "Generation 3");
    await sees(".program", run.best().id);
    await page.keyboard.type("// s");
    assert.equal(await code(), `${draft}// s`);

    const dot = page.locator(`.overview [data-id="${run.best().id}"]`).last();
    await dot.click({ force: true });
    await page.locator(".heading h2", { hasNotText: id }).waitFor();
    const other = run.elites().find((elite) => elite.id !== id);
    await page.locator(`.program[data-id="${other.id}"]`).click();
    await isShown(other.id);
    assert.equal(await code(), other.code);

    await page.reload();
    await page.getByRole("group", { name: "Edits not submitted" }).getByText(id).click();
    await isShown(id);
    assert.equal(await code(), `${draft}// s`);
    await click("Discard edit");
    await sees(".cm-content", "x * 1.5");
    await editor().press("ControlOrMeta+z");
    assert.equal(await code(), `${draft}// s`);
    assert.equal(run.generation, 3);

    await run.close();
    await sees(".banner", /has ended.*Copy any edit/);
    assert.equal(await code(), `${draft}// s`);
  });

  it("steps, runs and pauses, and records each action as a cell would", async () => {
    const run = await open(await start());
    await page.keyboard.press("s");
    await sees("header", /paused\s*Generation 1/);
    await page.getByLabel("Generations to run").fill("2");
    await click("Run");
    await sees("header", /paused\s*Generation 3/);
    await page.getByLabel("Generations to run").fill("");
    await click("Run");
    await eventually(() => run.generation > 3, "the run went on");
    await click("Pause");
    await sees(".state", "paused");
    assert.equal(run.running, false);

    const [{ id }, twin, before] = [run.best(), tracked(await run.fork(`${run.dir}-twin`)), run.events().length];
    await page.locator(`.program[data-id="${id}"]`).click();
    await isShown(id);
    for (const name of ["Pin", "Unpin", "Ban"]) await click(name);
    await tab("Banned");
    await sees(".programs .pane:not(.stale)", id);
    await click("Unban");
    await click("Hints");
    await page.getByLabel("Hint", { exact: true }).fill("Try squares.");
    await click("Add hint");
    await click("Hints (1)");
    await click("Withdraw");
    await page.locator("dialog .hint").waitFor({ state: "detached" });
    await page.keyboard.press("Escape");

    for (const action of ["pin", "unpin", "ban", "unban"]) await twin[action](id);
    await twin.hint("Try squares.");
    await twin.unhint("Try squares.");
    const bare = (events) => events.map(({ seq, at, ...event }) => event);
    assert.deepEqual(bare(run.events().slice(before)), bare(twin.events().slice(-6)));

    await click("Fork");
    await page.getByLabel("Folder name").fill("../out");
    await click("Make the fork");
    await sees("dialog .bad", "A fork's name");
    await page.getByLabel("Folder name").fill("branch");
    await page.getByLabel("Generation", { exact: true }).fill("2");
    await click("Make the fork");
    await sees("dialog", "Forked at generation 2");
    assert.equal(tracked(await openRun(join(dirname(run.dir), "branch"))).generation, 2);
  });

  it("answers the manual model, and shows HTML in code, notes, hints and replies as text", async () => {
    const html = `</script></pre><img id="planted" src="x">`;
    const task = curveTask({ name: html, initial: `${programOf("x")}// ${html}\n` });
    const run = await start(task, { model: "manual", batch: 1, prompt: { operators: ["diff"] } });
    await run.hint(html);
    await open(run);
    const isText = async (selector) => {
      await sees(selector, html);
      assert.equal(await page.locator("#planted").count(), 0);
    };
    await warningsOf(async () => {
      await click("Step");
      await sees(".state", "waiting for you");
      await isText(".question pre");
      await page.getByLabel("Reply").fill(`${html}\n\n${adding("x * x")}`);
      await click("Send reply");
      await sees("header", /paused\s*Generation 1/);
    });
    assert.deepEqual([run.best().origin, run.best().code.includes("x * x + x")], ["model", true]);
    await page.locator("h1").click();
    await page.keyboard.press("b");
    await isShown(run.best().id);
    await tab("Prompts");
    await isText(".sheets details[open]");

    await write(`export function f() { throw new Error(${"`"}${html}${"`"}); }`);
    await click("Try");
    await isText("output");
    await write(`${programOf("x * x + 3")}// ${html} again\n`);
    await page.getByLabel("Note").fill(html);
    await click("Submit");
    for (const selector of ["h1", ".cm-content", ".heading .tag.human ~ .note", ".program"]) await isText(selector);
    for (const name of ["Diff from parent", "Ancestry", "Result"]) {
      await tab(name);
      await isText(".sheets .pane:not(:has(.stale))");
    }
    await click("Hints (1)");
    await isText("dialog");
  });

  it("shows the spending, the end of a budget, and what stopped a run", async () => {
    const model = scripted(undefined, { price: { input: 1000, output: 1000 } });
    await open(await start(curveTask(), { model, batch: 2, budget: { calls: 2 }, prompt: { operators: ["diff"] } }));
    await warningsOf(async () => {
      await click("Run");
      await sees(".banner.error", "The run stopped. The budget of 2 calls is spent. Reopen");
      await sees("header", "$0.22 · 220 tokens · 2 calls of 2");
      await click("Dismiss");
      await click("Run");
      await sees(".banner.error", "The run stopped.");
      await click("Dismiss");
      await click("Step");
      await sees(".banner.error", "The budget of 2 calls is spent");

      await open(await start(curveTask(), { model: scripted(() => "No."), batch: 2, patience: 2 }));
      await click("Run");
      await sees(".banner.error", "The last 2 proposals all failed");
    });
  });
});
