// From a fresh clone to the first notebook, served: `npm start` with an empty npm cache, for each revision in turn.
//   npm run bench -- start 1d0743b HEAD
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { attempt } from "../lib/base/values.js";

/** The CPU seconds of a group of processes, with those that they have waited for. */
function cpuOf(group: number): number {
  const ticks = readdirSync("/proc").flatMap((pid) => {
    const fields = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" "));
    return /^\d+$/.test(pid) && Number(fields?.[2]) === group ? fields!.slice(11, 15).map(Number) : [];
  });
  return ticks.reduce((sum, each) => sum + each, 0) / 100;
}

async function measure(revision: string, folder: string) {
  const [clone, port] = [join(folder, "clone"), await getPort({ host: "127.0.0.1" })];
  execFileSync("git", ["clone", "--quiet", "--no-checkout", ".", clone]);
  const commit = execFileSync("git", ["rev-parse", revision], { encoding: "utf8" }).trim();
  execFileSync("git", ["checkout", "--quiet", commit], { cwd: clone });
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local)|EVOSAGE_)/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    npm_config_cache: join(folder, "cache"),
    JUPYTER_TOKEN: crypto.randomUUID(),
  };
  const began = performance.now();
  const seconds = () => Math.round((performance.now() - began) / 1000);
  const npm = spawn("npm", ["start", "--", "--no-browser", `--port=${port}`], { cwd: clone, env, detached: true });
  const closed = once(npm, "close");
  for (const stream of [npm.stdout, npm.stderr]) {
    stream.on("data", (text) => process.stderr.write(String(text).replace(/^(?=.)/gm, `${seconds()} s: `)));
  }
  const notebook = `http://localhost:${port}/api/contents/notebooks/01-first-evolution.ipynb?token=${env.JUPYTER_TOKEN}`;
  const loads: number[] = [];
  while (!(await fetch(notebook).catch(() => undefined))?.ok) {
    if (npm.exitCode !== null) throw new Error(`npm start failed at ${revision}.`);
    loads.push(loadavg()[0]);
    await sleep(500);
  }
  const times = { seconds: seconds(), "CPU seconds": Math.round(cpuOf(npm.pid!)) };
  process.kill(-npm.pid!, "SIGTERM");
  await closed;
  const MB = parseInt(execFileSync("du", ["-sm", "--exclude=.git", clone], { encoding: "utf8" }));
  return { revision, ...times, MB, load: Number((loads.reduce((a, b) => a + b) / loads.length).toFixed(1)) };
}

const rows = [];
for (const revision of process.argv.length > 2 ? process.argv.slice(2) : ["HEAD"]) {
  const folder = mkdtempSync(join(tmpdir(), "evosage-start-"));
  try {
    rows.push(await measure(revision, folder));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
console.table(rows);
