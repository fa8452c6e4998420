// The workbench on a real JupyterHub on loopback: one user does its main jobs, and another cannot reach her panel.
//   npm run bench -- hub                  in Chromium and in Firefox
//   npm run bench -- hub firefox-esr      in one of them
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { type BrowserType, chromium, type Page } from "playwright-core";
import { openRun } from "../lib/evolution/evolve.js";
import { which } from "../lib/sandbox/which.js";
import { type Hub, installed, startHub } from "./support/hub.js";

const programOf = (formula: string) => `export const f = (x: number) => ${formula};`;
const CELL = `import { defineTask, evolve, workbench } from "evosage";
const evaluate = async (program) => -Math.abs((await program.call("f", 3)) - 9 - Math.PI);
const task = defineTask({ name: "curve", goal: "Fit it.", initial: "${programOf("x * 1.5")}", evaluate });
const run = await evolve(task, { dir: "runs/curve", batch: 6, workers: 1 });
workbench(run);`;

const BROWSERS = {
  chromium: (executablePath: string) =>
    chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update"] }),
  "firefox-esr": (executablePath: string) => {
    // The tests' own Playwright sends commands that this Firefox does not know yet.
    const firefox: BrowserType = createRequire(import.meta.url)(installed("playwright-core", "1.59")).firefox;
    // This channel drives an ordinary Firefox, through WebDriver BiDi.
    return firefox.launch({ executablePath, channel: "moz-firefox" });
  },
};

/** Steps, edits, pins, runs and forks, and then finds each in the run's history. */
async function doTheJobs(page: Page, dir: string): Promise<void> {
  await page.bringToFront();
  await page.locator(".jp-CodeCell .cm-content").first().click();
  await page.getByText("TypeScript | Idle").waitFor();
  await page.keyboard.press("Control+Enter");
  const panel = page.frameLocator("iframe[title='evosage workbench']");
  const click = (name: string) => panel.getByRole("button", { name, exact: true }).click();
  const sees = (selector: string, hasText: string | RegExp) => panel.locator(selector, { hasText }).waitFor();
  await click("Step");
  await sees("header", /paused\s*Generation 1/);
  await panel.locator(".overview svg").first().waitFor();

  const history = await openRun(dir);
  const elite = history.best();
  await panel.locator(`.program[data-id="${elite.id}"]`).click();
  await sees(".heading h2", elite.id);
  for (const key of ["p", "e", "Control+a"]) await page.keyboard.press(key);
  await page.keyboard.type(programOf("x * x + 3"));
  await page.keyboard.press("Shift+Enter");
  await sees("output", "Tried, not recorded: -0.14159");
  await panel.getByLabel("Note").fill("square it");
  await page.keyboard.press("Control+Shift+Enter");
  await sees("output", "Recorded as");
  await panel.getByLabel("Generations to run").fill("2");
  await click("Run");
  await sees("header", /paused\s*Generation 3/);
  await click("Fork");
  await click("Make the fork");
  await sees("dialog pre", `run.fork("runs/curve-b")`);
  await click("Close");

  const edits = history.candidates().filter(({ origin }) => origin === "human");
  assert.deepEqual(
    edits.map(({ parents, code, note }) => [parents, code, note]),
    [[[elite.id], programOf("x * x + 3"), "square it"]],
  );
  assert.ok(history.candidates().some(({ parents }) => parents[0] === edits[0].id));
  assert.ok(history.events().some((event) => event.kind === "pin" && event.ids[0] === elite.id));
  await history.close();
}

/** Asks for a panel's status as its own page does, from whoever is logged in on `page`. */
function askPanel(page: Page, address: string, panel: string): Promise<string> {
  const header = { msg_id: "1", msg_type: "evosage_request", session: "1", version: "5.3" };
  const content = { panel, name: "status", input: {} };
  const message = JSON.stringify({ channel: "shell", header, parent_header: {}, metadata: {}, content });
  return page.evaluate(`new Promise((resolve) => {
    const socket = new WebSocket(${JSON.stringify(address)});
    socket.onopen = () => socket.send(${JSON.stringify(message)});
    socket.onmessage = ({ data }) => data.includes("evosage_reply") && resolve(JSON.parse(data).content.value.task);
    socket.onclose = () => resolve("refused");
  })`);
}

async function check(hub: Hub, name: keyof typeof BROWSERS): Promise<void> {
  const browser = await BROWSERS[name](which(name) ?? assert.fail(`Install the Debian package ${name}.`));
  try {
    const open = async () => {
      const page = await (await browser.newContext({ viewport: { width: 1280, height: 1000 } })).newPage();
      page.setDefaultTimeout(300_000);
      return page;
    };
    const [owner, other] = [await open(), await open()];
    const hosts = new Set<string>();
    for (const event of ["request", "websocket"]) {
      owner.on(event as "request", (each) => /^(http|ws)/.test(each.url()) && hosts.add(new URL(each.url()).host));
    }
    await hub.logIn(owner, "first", `/lab/workspaces/${name}/tree/${name}/bench.ipynb`);
    await doTheJobs(owner, join(hub.homeOf("first"), name, "runs/curve"));
    assert.deepEqual([...hosts], [new URL(hub.url).host]);

    const script = await owner.locator(".jp-OutputArea script").first().textContent();
    const { kernel, panel } = JSON.parse(/\(({"kernel".*})\)$/.exec(script!)![1]);
    const line = (user: string) => `${hub.url.replace("http", "ws")}/user/${user}/api/kernels/${kernel}/channels`;
    await hub.logIn(other, "second", "/lab");
    await other.locator(".jp-Launcher").waitFor();
    assert.equal(await askPanel(owner, line("first"), panel), "curve");
    for (const user of ["first", "second"]) assert.equal(await askPanel(other, line(user), panel), "refused");
    await other.goto(`${hub.url}/user/first/lab`);
    await other.getByText("You do not have permission to access").waitFor();
    console.log(`${name} ${browser.version()}: the first user did every job, and the second was refused.`);
  } finally {
    await browser.close();
  }
}

const names = (process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BROWSERS)) as (keyof typeof BROWSERS)[];
const hub = await startHub(Object.fromEntries(names.map((name) => [`${name}/bench.ipynb`, CELL])));
try {
  for (const name of names) await check(hub, name);
} finally {
  await hub.close();
}
