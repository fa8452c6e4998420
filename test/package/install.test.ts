import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../lib/base/package.js";
import { evosage } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { gitUrl, install, type Project, tarball } from "../support/install.js";
import { scratch } from "../support/scratch.js";

const JOB = ["run", "cfr", "--generations", "2", "--batch", "4", "--seed", "1", "--json"];
const notebooksIn = (folder: string) => readdirSync(join(folder, "notebooks")).filter((name) => /\.ipynb$/.test(name));

function notebookOf(...sources: string[]) {
  const cells = sources.map((source, i) => ({
    id: `cell-${i}`,
    cell_type: "code",
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  }));
  return JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata: {}, cells });
}

for (const [name, source] of Object.entries({ "a tarball": tarball, "a git URL": gitUrl })) {
  describe(`the package, installed from ${name}`, function () {
    this.timeout(900_000);
    let project: Project;
    before(async () => (project = await install(await source())));

    it("runs the main job, with the checkout's result", async () => {
      const installed = JSON.parse((await project.evosage(...JOB, "--dir", "runs/cfr")).stdout);
      const own = JSON.parse((await evosage([...JOB, "--dir", scratch()])).stdout);
      assert.equal(installed.candidates, 9);
      assert.deepEqual(installed.best, own.best);
    });

    it("copies the notebooks, and serves them in JupyterLab", async () => {
      const main = join(project.folder, "node_modules/.bin/evosage");
      const server = spawn(main, ["lab", "--no-browser"], { cwd: project.folder, env: project.env });
      const exited = once(server, "exit");
      let log = "";
      server.stderr.on("data", (text) => (log += text));
      try {
        const found = () => /(http:\/\/127\.0\.0\.1:\d+)\/\S*(token=\w+)/.exec(log);
        await eventually(() => found() || server.exitCode !== null, "JupyterLab started");
        const [, address, token] = found() ?? assert.fail(log);
        const listing = `${address}/api/contents/notebooks?${token}`;
        await eventually(() => fetch(listing).catch(() => false), "JupyterLab answered");
        const { content } = await (await fetch(listing)).json();
        assert.deepEqual(content.map(({ name }: any) => name).sort(), notebooksIn(PACKAGE_ROOT));
      } finally {
        server.kill();
        await exited;
      }
    });

    if (source !== tarball) return;

    it("loads every module with its declared dependencies alone", async () => {
      const dist = join(project.folder, "node_modules/evosage/dist");
      const needed = readdirSync(dist, { recursive: true, encoding: "utf8" })
        .filter((path) => path.endsWith(".js") && !path.includes("workbench/page"))
        .flatMap((path) => [
          ...readFileSync(join(dist, path), "utf8").matchAll(/(?:^import .*|import\()"([@\w][^"]*)"/gm),
        ])
        .map(([, module]) => /^(@[^/]+\/)?[^/]+/.exec(module)![0])
        .filter((module) => !module.startsWith("node:"));
      const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(dist, "../package.json"), "utf8"));
      assert.ok(needed.includes("zod"));
      const undeclared = needed.filter((module) => !(module in { ...dependencies, ...peerDependencies, evosage: "" }));
      assert.deepEqual([...new Set(undeclared)], []);
    });

    it("has types that an editor resolves", async () => {
      const code = `import { evolve, openMemory, tasks } from "evosage";
        export const score: number | null = (await evolve(tasks.cfr(), { dir: "x" })).best().score;
        export const text: number = (await (await openMemory({ path: "x" })).search("x"))[0].text;`;
      writeFileSync(join(project.folder, "study.ts"), code);
      const { stdout } = await project.run(
        process.execPath,
        join(PACKAGE_ROOT, "test/package/type-errors.js"),
        "study.ts",
      );
      assert.match(stdout, /^study\.ts\(3,\d+\): error TS2322: Type 'string' is not assignable to type 'number'\.\n$/);
    });

    it("has types that cells resolve", async () => {
      const cells = [
        'import { solve } from "evosage";\nconst kuhn = await solve("kuhn_poker", { rule: "cfr+", iterations: 10 });',
        "const wrong: string = kuhn.nodes;",
      ];
      writeFileSync(join(project.folder, "study.ipynb"), notebookOf(...cells));
      await assert.rejects(
        project.evosage("lab", "study.ipynb", "--headless"),
        /'number' is not assignable to type 'string'/,
      );
    });
  });
}
