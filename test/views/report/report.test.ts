import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { parseHTML } from "linkedom";
import { chromium } from "playwright-core";
import { openRun } from "../../../lib/evolution/evolve.js";
import { which } from "../../../lib/sandbox/which.js";
import { pathHider } from "../../../lib/views/report/paths.js";
import { report } from "../../../lib/views/report/report.js";
import { forged, steeredRun } from "../../support/forge.js";
import { scratch } from "../../support/scratch.js";
import { closeRuns, curveTask, fitAt, newDir, programOf, start, tracked } from "../../support/tasks.js";

describe("a report", function () {
  this.timeout(240_000);
  let made: Awaited<ReturnType<typeof steeredRun>>;
  before(async () => (made = await steeredRun()));
  afterEach(closeRuns);

  function pageOf(run) {
    const path = join(scratch(), "new", "report.html");
    assert.equal(report(run).save(relative(".", path)), path);
    const html = readFileSync(path, "utf8");
    const { document } = parseHTML(html);
    const part = (name) =>
      name === "looks"
        ? document.querySelector(".looks")
        : [...document.querySelectorAll("h2")].find((h2) => h2.textContent === name)!.parentElement;
    const rows = (name) =>
      [...part(name)!.querySelectorAll("tbody tr")].map((row) => [...row.children].map((cell) => cell.textContent));
    return { path, html, document, rows, text: (name) => part(name)!.textContent! };
  }

  it("has the best program, every action and look, the cost and the versions", async () => {
    const { rows, text, document } = pageOf(tracked(await openRun(made.dir)));
    assert.ok(text("The best program").includes(made.best.code.trim()));
    assert.match(text("Lineage"), /a square[^]*-\s+return x \* 1.5;[^]*\+\s+return x \* x \+ 3;/);
    assert.deepEqual(
      rows("Human actions").map((row) => `${row[2]}: ${row.at(-1)}`),
      ["edit: a square", "inject: the answer", "ban: too easy", "pin: keep this", "hint: Mind the constant."],
    );
    assert.equal(document.querySelector("section")!.className, "looks looked");
    assert.match(text("looks"), /^1 look at the final test, at 1 program/);
    const [[, when, ...look]] = rows("looks");
    assert.match(when!, /^\d{4}-\d\d-\d\d \d\d:\d\d UTC$/);
    assert.deepEqual(look, ["4", made.edit.id, "-0.42478", "-0.14159", "a peek"]);
    assert.deepEqual(rows("Training against held-out").at(-1), ["baseline square", "-9.4248", "-6.2832"]);
    const calls = made.model.prompts.length;
    assert.deepEqual(rows("Cost")[0].slice(2), [`${110 * calls}`, `$${(0.11 * calls).toFixed(2)}`]);
    assert.equal(Object.fromEntries(rows("Settings")).batch, "6");
    const versions = Object.fromEntries(rows("Versions and isolation"));
    assert.equal(versions.node, process.versions.node);
    assert.match(versions.isolation, /^(bubblewrap|process)$/);
  });

  it("keeps a look that a fork went back past, and shows a changed setting", async () => {
    const run = await start(curveTask({ finalTest: fitAt([6]) }));
    const { html } = pageOf(run);
    assert.ok(html.indexOf("final test") > html.indexOf("The best program") && html.includes("No look"));
    await run.step();
    const late = await run.inject(programOf("x * x"));
    await run.finalTest(late.id);
    const fork = tracked(await run.fork(newDir(), { generation: 0, batch: 3 }));
    const { text, rows } = pageOf(await fork.step());
    assert.match(text("looks"), /3 more candidates after the first look[^]*best program has not been tested/);
    assert.equal(rows("looks")[0][3], `${late.id}, in the run that this was forked from`);
    assert.equal(Object.fromEntries(rows("Settings")).batch, "6\n3 · after generation 0");
  });

  it("shows HTML as text, and no path of this machine", async () => {
    const dir = newDir();
    const evil = `</pre></td><script>alert(1)</script><img src=x> ${dir}/history.db /data/secret/x.csv`;
    const evaluate = (program) => (program.code.includes("fail") ? assert.fail(evil) : fitAt([1])(program));
    const run = await start(curveTask({ name: evil, goal: evil, options: { [evil.slice(0, 42)]: evil }, evaluate }), {
      dir,
    });
    await run.edit(run.best().id, programOf(`4 /* <script> ${homedir()}/secret/a.txt */`), { note: evil });
    await run.inject(programOf("0 /* fail */"));
    await run.hint(evil);
    const { html, document, text } = pageOf(run);
    assert.equal(document.querySelector("script, img"), null);
    assert.ok(text("Human actions").includes("<script>alert(1)</script><img src=x> …/history.db …/x.csv"));
    for (const path of [dirname(dir), "secret", process.cwd()]) assert.ok(!html.includes(path), path);
  });

  it("hides paths, and leaves arithmetic and addresses alone", () => {
    const hide = pathHider("run");
    assert.equal(
      hide("open '/data/My Files/a.csv', C:\\Users\\x\\b.txt (file:///opt/app/c.js:3) ~/notes/d"),
      "open '…/a.csv', …/b.txt (…/c.js:3) …/d",
    );
    for (const text of ["1/2 and/or a / b / c", "https://example.org/tmp/a/b"]) assert.equal(hide(text), text);
    assert.equal(hide("x /tmp + y/tmp/2; /ab/g.test(s)", true), "x /tmp + y/tmp/2; /ab/g.test(s)");
  });

  it("stays small at 50,000 candidates", async () => {
    const dir = forged(
      made.dir,
      `WITH RECURSIVE n(i) AS (SELECT 28 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
       INSERT INTO candidates SELECT i, 'c' || i, 5, i % 4, json_array(iif(i < 5000 AND i > 28, 'c' || (i - 1), id)),
         'mutator', 'mutator', 'constants', hash, NULL, NULL, 0, 9, 0, iif(i > 40000, 'error', 'ok'), 'case ' || hex(i),
         iif(i > 40000, NULL, iif(i < 5000, i, i % 997)), '{}', NULL, NULL, NULL, '[]', 0, 0
       FROM n, candidates WHERE seq = 1;
       INSERT INTO events VALUES (NULL, 5, 50000, '2026-01-01T00:00:00Z', 'generation', '{"seconds":1}')`,
    );
    const { html, text } = pageOf(tracked(await openRun(dir)));
    assert.match(text("Progress"), /50,000 candidates/);
    assert.match(text("Lineage"), /4,972 steps/);
    assert.ok(html.length < 1e6, `${html.length} characters`);
  });

  it("opens in a browser with no other request, dark on a dark screen and light on paper", async () => {
    const url = pathToFileURL(pageOf(tracked(await openRun(made.dir))).path).href;
    const executablePath = which("chromium") ?? assert.fail("chromium is not on the PATH");
    const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
    try {
      const page = await browser.newPage({ viewport: { width: 400, height: 800 } });
      const seen: string[] = [];
      page.on("request", (request) => seen.push(request.url())).on("console", (message) => seen.push(message.text()));
      await page.goto(url);
      const papers = async (media) => {
        await page.emulateMedia(media);
        const style = (selector) => `getComputedStyle(document.querySelector("${selector}"))`;
        return page.evaluate(`[${style("main")}.backgroundColor, ${style(".evosage-paper")}.fill]`);
      };
      const [white, black] = ["rgb(255, 255, 255)", "rgb(17, 17, 17)"];
      assert.deepEqual(await papers({ colorScheme: "light" }), [white, white]);
      assert.deepEqual(await papers({ colorScheme: "dark" }), [black, black]);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
      assert.deepEqual(await papers({ colorScheme: "dark", media: "print" }), [white, white]);
      assert.deepEqual(seen, [url]);
    } finally {
      await browser.close();
    }
  });
});
