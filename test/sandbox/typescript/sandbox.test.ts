import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { frame } from "../../../lib/sandbox/protocol.js";
import { killGroup, launch } from "../../../lib/sandbox/typescript/launch.js";
import { Sandbox, type SandboxOptions } from "../../../lib/sandbox/typescript/sandbox.js";
import { scratch } from "../../support/scratch.js";
import { atEachLevel, gone, groupsOf, source } from "../levels.js";

const job = {
  source: source("export const f = () => 1; export function spin() { for (;;); }"),
  limits: { seconds: 1 },
};
const patient = { ...job, limits: { seconds: 600 } };
const never = new Promise<never>(() => {});

/** Runs `code` in a new Node process that has imported the sandbox. */
function script(code: string, env = process.env) {
  const module = JSON.stringify(new URL("../../../lib/sandbox/typescript/sandbox.ts", import.meta.url));
  const args = [
    "--import=tsx",
    "--input-type=module",
    "-e",
    `import { Sandbox, detectIsolation } from ${module};${code}`,
  ];
  return spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
}

atEachLevel("the pool", ({ isolation }) => {
  let sandbox: Sandbox;
  let others: number[];
  const open = (options: SandboxOptions = {}) => (sandbox = new Sandbox({ workers: 1, isolation, ...options }));
  /** The process groups of this test's own workers. */
  const workers = () => groupsOf().filter((group) => !others.includes(group));
  beforeEach(() => void ((others = groupsOf()), open()));
  afterEach(() => sandbox.close());

  it("serves jobs in order, in one warm process of its own group", async () => {
    const order: number[] = [];
    const groups = await Promise.all([0, 1, 2].map((i) => sandbox.run(job, async () => (order.push(i), workers()))));
    assert.deepEqual(order, [0, 1, 2]);
    assert.deepEqual(groups.flat(), Array(3).fill(groups[0][0]));
  });

  it("runs as many jobs at once as it has workers", async () => {
    open({ workers: 2 });
    let started = 0;
    const use = async () => {
      for (started++; started < 2;) await sleep(10);
      return workers().length;
    };
    assert.deepEqual(await Promise.all([0, 1, 2, 3].map(() => sandbox.run(job, use))), [2, 2, 2, 2]);
  });

  it("aborts a running job, its pending evaluator and the queue, then goes on", async () => {
    const controller = new AbortController();
    let groups: number[] = [];
    const running = sandbox.run(
      patient,
      (program) => {
        groups = workers();
        void program.call("spin");
        setTimeout(() => controller.abort("stop"), 50);
        return never;
      },
      controller.signal,
    );
    const queued = sandbox.run(job, async () => assert.fail("It started."), controller.signal);
    await Promise.all([running, queued].map((run) => assert.rejects(run, (reason) => reason === "stop")));
    await gone(groups);
    assert.deepEqual(workers(), []);
    await assert.rejects(
      sandbox.run(job, () => never, controller.signal),
      (reason) => reason === "stop",
    );
    assert.equal(await sandbox.run(job, (program) => program.call("f")), 1);
  });

  it("retries a job whose worker is killed from outside, and never blames the program", async () => {
    const killing = (times: number) =>
      sandbox.run(job, async (program) => {
        if (times-- > 0) for (const group of workers()) process.kill(-group, "SIGKILL");
        return program.call("f");
      });
    assert.equal(await killing(2), 1);
    await assert.rejects(killing(Infinity), { name: "Error", message: /lost 5 workers in a row.*SIGKILL/ });
  });

  it("does not count the time for which a worker is suspended", async () => {
    let tries = 0;
    const result = await sandbox.run({ ...job, limits: { seconds: 0.3 } }, (program) => {
      tries++;
      const [group] = workers();
      process.kill(-group, "SIGSTOP");
      setTimeout(() => process.kill(-group, "SIGCONT"), 600);
      return program.call("f");
    });
    assert.deepEqual([result, tries], [1, 1]);
  });

  it("ends idle workers", async () => {
    await gone(await open({ idleSeconds: 0.05 }).run(job, async () => workers()));
    assert.equal(await sandbox.run(job, (program) => program.call("f")), 1);
  });

  it("rejects its jobs and leaves no worker when it is closed", async () => {
    const groups = await sandbox.run(job, async () => workers());
    const rejected = assert.rejects(
      sandbox.run(patient, (program) => program.call("spin")),
      /was closed/,
    );
    await sandbox.close();
    assert.deepEqual(workers(), []);
    await Promise.all([
      rejected,
      gone(groups),
      assert.rejects(
        sandbox.run(job, () => never),
        /is closed/,
      ),
    ]);
  });

  const running = (use: string) =>
    script(`console.log(await new Sandbox({ isolation: "${isolation}" }).run(${JSON.stringify(patient)}, ${use}));`);

  it("lets Node end without being closed", async () => {
    const parent = running(`(program) => program.call("f")`);
    assert.deepEqual(await Promise.all([text(parent.stdout), once(parent, "exit")]), ["1\n", [0, null]]);
  });

  it("leaves no process when its parent is killed while a program spins", async () => {
    const parent = running(`(program) => (setTimeout(console.log, 200), program.call("spin"))`);
    await once(parent.stdout, "data");
    const groups = groupsOf(parent.pid);
    parent.kill("SIGKILL");
    await gone(groups);
  });

  it("gives a worker's process no files, processes or variables, and in bubblewrap no network", async () => {
    const file = join(scratch(), "private.txt");
    writeFileSync(file, "private");
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(server, "listening");
    const probe = `
      const attempt = (action) => { try { action(); } catch (error) { return error.code; } };
      const report = (network) => process.stdout.write(JSON.stringify({
        read: attempt(() => require("fs").readFileSync(${JSON.stringify(file)})),
        write: attempt(() => require("fs").writeFileSync(${JSON.stringify(file)}, "")),
        spawn: attempt(() => require("child_process").execFileSync(process.execPath, ["-v"])),
        path: process.env.PATH ?? null,
        network,
      }), () => process.exit());
      require("net").connect(${(server.address() as AddressInfo).port}, "127.0.0.1", () => report(true))
        .on("error", () => report(false));`;
    const child = launch(isolation, 64);
    child.stdin!.write(frame(Buffer.from(probe)));
    const report = await text(child.stdout!).finally(() => (killGroup(child), server.close()));
    const denied = "ERR_ACCESS_DENIED";
    const network = isolation === "process" && !process.allowedNodeEnvironmentFlags.has("--allow-net");
    assert.deepEqual(JSON.parse(report), { read: denied, write: denied, spawn: denied, path: null, network });
  });
});

describe("choosing the isolation", () => {
  it("falls back without bubblewrap, unless it was asked for", async () => {
    const code = `console.log(detectIsolation());
      for (const name of ["bubblewrap", "jail"]) {
        process.env.EVOSAGE_ISOLATION = name;
        try { new Sandbox(); } catch (error) { console.log(error.message); }
      }`;
    const lines = (await text(script(code, { PATH: scratch() }).stdout)).split("\n");
    assert.equal(lines[0], "process");
    assert.match(lines[1], /bwrap is not on the PATH.*apt install bubblewrap/);
    assert.match(lines[2], /^EVOSAGE_ISOLATION must be one of "bubblewrap", "process", .*, not "jail"/);
  });
});
