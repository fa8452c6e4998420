// Kills a run again and again, for the fault suite and for bench/kills.ts.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Random } from "../../dist/base/random.js";
import { openRun } from "../../dist/index.js";
import { connect } from "../../dist/store/database.js";

const SUBJECT = fileURLToPath(new URL("subject.js", import.meta.url));

/** The live processes that have the marker in LD_LIBRARY_PATH, the one variable that the sandbox's processes inherit. */
function marked(marker: string): number[] {
  const has = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").includes(marker);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && has(name))
    .map(Number);
}

/** Starts the subject, and hands each candidate that it acknowledges to `heard`. */
function launch(dir: string, generations: number, marker: string, heard: (candidate: any) => void) {
  const LD_LIBRARY_PATH = [process.env.LD_LIBRARY_PATH, `/${marker}`].filter(Boolean).join(":");
  const child = spawn(process.execPath, [SUBJECT, dir, String(generations)], {
    env: { ...process.env, LD_LIBRARY_PATH },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const lines = createInterface({ input: child.stdout });
  const stages = new Map<string, (value: unknown) => void>();
  const [loaded, advanced] = ["loaded", "advanced"].map((name) => new Promise((resolve) => stages.set(name, resolve)));
  lines.on("line", (line) =>
    stages.has(line) ? stages.get(line)!(line) : line.endsWith("}") && heard(JSON.parse(line)),
  );
  return { child, loaded, advanced, ended: once(child, "close") };
}

async function candidatesIn(dir: string): Promise<any[]> {
  const run = await openRun(dir);
  const candidates = run.candidates();
  await run.close();
  return candidates;
}

/** Throws if a kill loses an acknowledged candidate, changes the history or leaves a process. Returns what was checked. */
export async function killRepeatedly(folder: string, kills: number, seed: number) {
  const [dir, marker, random] = [join(folder, "killed"), `evosage-${randomUUID()}`, new Random(seed, "kills")];
  const acknowledged = new Map<string, any>();
  const heard = (candidate): void => void acknowledged.set(candidate.id, candidate);
  const counts = { kills, whileOpening: 0, processes: 0 };
  for (let kill = 0; kill < kills; kill++) {
    const { child, loaded, advanced, ended } = launch(dir, Infinity, marker, heard);
    // One kill in three falls while the run is being made or reopened.
    const early = kill % 3 === 0;
    await Promise.race([early ? loaded : advanced, ended]);
    await setTimeout(random.next() * (early ? 400 : 150));
    counts.processes += marked(marker).length - 1;
    counts.whileOpening += Number((await Promise.race([advanced, "no"])) === "no");
    child.kill("SIGKILL");
    assert.deepEqual(await ended, [null, "SIGKILL"], `the run had ended by itself before kill ${kill + 1}`);
    for (let waits = 0; waits < 600 && marked(marker).length > 0; waits++) await setTimeout(50);
    assert.deepEqual(marked(marker), [], `processes were left by kill ${kill + 1}`);
    // Reading recovers the write-ahead log, so after every other kill that is left to the run.
    if (acknowledged.size === 0 || kill % 2 === 0) continue;
    const stored = new Map((await candidatesIn(dir)).map((candidate) => [candidate.id, candidate]));
    for (const id of acknowledged.keys())
      assert.equal(stored.get(id)?.score, acknowledged.get(id).score, `${id} was lost`);
  }
  const beforeLastKill = [...acknowledged.values()];
  const generations = Math.max(0, ...beforeLastKill.map(({ generation }) => generation)) + 3;
  const calm = join(folder, "calm");
  for (const each of [dir, calm]) assert.deepEqual(await launch(each, generations, marker, () => {}).ended, [0, null]);
  const final = await candidatesIn(dir);
  assert.deepEqual(final, await candidatesIn(calm));
  const byId = new Map(final.map(({ id, generation, score, code }) => [id, { id, generation, score, code }]));
  for (const candidate of beforeLastKill) assert.deepEqual(byId.get(candidate.id), candidate);
  const database = connect(join(dir, "history.db"));
  assert.equal(database.pragma("integrity_check", { simple: true }), "ok");
  database.close();
  return { ...counts, acknowledged: beforeLastKill.length, generations, candidates: final.length };
}
