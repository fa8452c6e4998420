import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { openRun } from "../../../lib/evolution/evolve.js";
import { ModelError } from "../../../lib/models/model.js";
import { Access } from "../../../lib/notebook/workbench/access.js";
import { callsOf } from "../../../lib/notebook/workbench/calls.js";
import { type Handlers, serve } from "../../../lib/notebook/workbench/server.js";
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

  it("acts on the selection, though it is not drawn yet, and counts what a ban takes", async () => {
    const run = await start();
    await run.until({ generation: 2 });
    await open(run);
    const [first, second] = run.elites();
    await sees(".program", second.id);
    let release;
    const held = new Promise((resolve) => (release = resolve));
    await page.route("**/api/candidate", async (route) => (await held, route.continue()));
    await page.keyboard.type("jp");
    await isShown(first.id);
    assert.ok(await page.getByRole("button", { name: "Ban", exact: true }).isDisabled());
    release();
    await sees(".said", `Pinned ${second.id}.`);
    await page.unrouteAll({ behavior: "wait" });
    assert.deepEqual([...run.population().pinned.keys()], [second.id]);

    const parent = await run.inject(programOf("x * x + 100"));
    const child = await run.edit(parent.id, programOf("x * x + 100.00001"));
    const grandchild = await run.edit(parent.id, programOf("x * x + 100.00002"));
    await run.ban(child.id);
    await tab("Yours");
    await sees(`.program[data-id="${child.id}"]`, "banned");
    assert.equal(new Set(await page.locator(".program b").allTextContents()).size, 3);
    await page.locator(`.program[data-id="${parent.id}"]`).click();
    await isShown(parent.id);
    await page.getByLabel("with descendants").check();
    await click("Ban 3");
    await sees(".said", `Banned ${parent.id} and 1 other. Banned now: 3 programs.`);
    assert.ok(run.population().banned.has(grandchild.id));
    assert.equal(await page.getByLabel("with descendants").isChecked(), false);
    await page.getByLabel("with descendants").check();
    await click("Unban");
    await sees(".said", "Banned now: 1 program.");
    assert.deepEqual([...run.population().banned], [child.id]);
  });

  it("stops an endless edit, and keeps a note that was not recorded", async () => {
    const run = await open(await start(curveTask({ limits: { seconds: 600 } })));
    await write("export function f() { for (;;); }");
    for (const action of ["Try", "Submit"]) {
      await click(action);
      await sees(".state", "scoring your edit");
      await click("Stop");
      await sees(".banner.error", "Stopped. Nothing was recorded");
      await sees(".state", "paused");
    }
    assert.equal(run.candidates().length, 1);

    const { id } = await run.edit(run.best().id, programOf("x * x"), { note: "first" });
    await write(programOf("x * x"));
    await page.getByLabel("Note").fill("second");
    await click("Submit");
    await sees("output", `Already recorded as ${id}, without this note`);
    assert.equal(await page.getByLabel("Note").inputValue(), "second");
  });

  it("keeps a reply through a hint and a pause, and says why one failed", async () => {
    await open(await start(curveTask(), { model: "manual", batch: 1, prompt: { operators: ["diff"] } }));
    const reply = page.getByLabel("Reply");
    await warningsOf(async () => {
      await click("Step");
      await reply.fill(adding("oops"));
      await click("Hints");
      await page.getByLabel("Hint", { exact: true }).fill("Try squares.");
      await click("Add hint");
      await click("Fork");
      await click("Make the fork");
      await sees("dialog", "waits for your reply");
      await click("Close");
      await click("Pause");
      await sees("header", "Hints (1)");
      await click("Step");
      await sees(".question pre", "Try squares.");
      assert.equal(await reply.inputValue(), adding("oops"));
      await click("Send reply");
      await sees(".question pre", /oops is not defined[^]*one reply to repair it/);
      await reply.fill("I give up.");
      await click("Send reply");
      await sees(".banner.error", /Your reply gave \S+, which failed \(error\): .*oops is not defined/);

      await click("Step");
      for (const text of ["One.", "Two.", "Three."]) {
        await reply.fill(text);
        await click("Send reply");
        if (text !== "Three.") await sees(".question pre", text);
      }
      await sees(".banner.error", /Generation 2: 1 candidate, 1 failed[^]*Your reply gave/);
    });
  });

  it("shows a paid model's wait for its rate limit, and its spending after that", async () => {
    let isLimited = true;
    const reply = () => {
      if (isLimited) throw new ModelError("rate-limited", "Slow down.", 4);
      return adding("x");
    };
    const model = scripted(reply, { name: "busy", price: { input: 1000, output: 1000 } });
    const run = await start(curveTask(), { model, batch: 1, budget: { usd: 5 }, prompt: { operators: ["diff"] } });
    // Under mocha, what `workbench` imports on demand is a second copy of the library, which knows of no pause.
    const access = new Access();
    const server = await serve(access, callsOf(run) as Handlers);
    await page.goto(`${server.origin}/#${access.invite()}`);
    await click("Step");
    await sees("body", /rate-limited[^]*busy is at its rate limit, so its calls wait [1-4] s/);
    isLimited = false;
    await sees("header", /paused\s*Generation 1.*\$0\.11 of \$5\.00/);
    await sees(".said", "Generation 1: 1 candidate, 0 failed.");
    assert.equal(await page.locator(".banner").count(), 0);
    server.close();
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
