// Runs in a mount namespace of its own: node on-a-small-disk.js <full | read-only> <empty folder> <roomy folder>
// It mounts a tmpfs of 4 MB on the empty folder, and throws if a run does not come through as it should.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evolve, openRun } from "../../dist/index.js";
import { options, task } from "./subject.js";

const [scenario, disk, roomy] = process.argv.slice(2);
execFileSync("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]);
const free = () => statfsSync(disk).bavail * statfsSync(disk).bsize;
assert.ok(free() <= 4 * 2 ** 20, "this is not the small disk");

const filler = join(disk, "filler");
const leaveFree = (bytes) => (rmSync(filler, { force: true }), writeFileSync(filler, Buffer.alloc(free() - bytes)));
const dir = join(disk, "run");
const open = (more) => evolve(task, { ...options, workers: 1, dir, ...more });
const FULL = /\/run\b.*: the disk is full.*Make room/;

async function read(folder) {
  const reader = await openRun(folder);
  const candidates = reader.candidates();
  await reader.close();
  return candidates;
}

async function checkAgainstCalm(run) {
  const calm = await (await open({ dir: join(roomy, "calm") })).until({ generation: run.generation });
  assert.deepEqual(run.candidates(), calm.candidates());
  await Promise.all([run.close(), calm.close()]);
}

async function full() {
  for (const room of [0, 4096, 40_960]) {
    leaveFree(room);
    await assert.rejects(open(), FULL);
  }
  rmSync(filler);
  let run = await open();
  for (const [round, room] of [0, 8192, 50_000, 150_000, 0].entries()) {
    await run.step();
    leaveFree(room);
    let acknowledged;
    const evolving = async () => {
      for (;;) {
        acknowledged = run.candidates();
        await run.step();
      }
    };
    await assert.rejects(evolving(), FULL);
    assert.equal(run.running, false);
    assert.deepEqual((await read(dir)).slice(0, acknowledged.length), acknowledged);
    // Some rounds go on in the same object. The others close it, and read and reopen it while the disk is still full.
    if (round % 2 === 0) {
      await run.close();
      leaveFree(0);
      assert.deepEqual((await read(dir)).slice(0, acknowledged.length), acknowledged);
      await assert.rejects(
        open().then((reopened) => reopened.step()),
        FULL,
      );
    }
    rmSync(filler);
    if (round % 2 === 0) run = await open();
  }
  await checkAgainstCalm(await run.step());
}

async function readOnly() {
  const run = await (await open({ dir: join(roomy, "source"), budget: { seconds: 1e6 } })).step();
  const [before, after] = [run.candidates(), []];
  cpSync(join(run.dir, "history.db"), join(dir, "history.db"));
  cpSync(new URL("../fixtures/formats/history-1", import.meta.url), join(disk, "old"), { recursive: true });
  // Copies of a run that was killed: its last generation is only in the write-ahead log.
  const stop = run.on("change", () => {
    if (run.generation < 2) return;
    stop();
    execFileSync("cp", ["-r", run.dir, join(disk, "killed")]);
    execFileSync("cp", ["-r", run.dir, join(disk, "no-index")]);
    after.push(...run.candidates());
  });
  await (await run.step()).close();
  rmSync(join(disk, "no-index/history.db-shm"));
  execFileSync("mount", ["--options-mode", "ignore", "-o", "remount,bind,ro", disk]);
  assert.throws(() => writeFileSync(filler, ""), /EROFS/);

  for (const [name, expected] of Object.entries({ run: before, killed: after, "no-index": after })) {
    assert.deepEqual(await read(join(disk, name)), expected, name);
    await assert.rejects(open({ dir: join(disk, name) }), /read-only.*openRun.*fork/);
  }
  assert.ok((await read(join(disk, "old"))).length > 0);
  await assert.rejects(open({ dir: join(disk, "new") }), /new: it or its folder is read-only/);
  assert.deepEqual(readdirSync(dir), ["history.db"]);

  // A fork keeps its own account, since it cannot charge its parent's.
  const fork = async () => (await openRun(dir)).fork(join(roomy, "fork"), { task });
  const first = await (await fork()).until({ generation: 3 });
  const { seconds } = first.spent;
  await first.close();
  const again = await fork();
  assert.equal(again.spent.seconds, seconds);
  await checkAgainstCalm(again);
}

await { full, "read-only": readOnly }[scenario]();
console.log("passed");
