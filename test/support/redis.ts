import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { Redis } from "ioredis";
import { localCluster, startRedis } from "../../lib/cluster/local.js";
import { scratch } from "./scratch.js";
import { closeRuns, programOf } from "./tasks.js";

delete process.env.EVOSAGE_REDIS_PASSWORD;

const cleanUps: (() => unknown)[] = [];

/** Has `stopClusters` call this. */
export const later = (cleanUp) => void cleanUps.push(cleanUp);

export async function stopClusters() {
  await closeRuns();
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
}

/** A Redis of this test's own, on a free loopback port. */
export async function newCluster() {
  const cluster = await localCluster();
  later(() => cluster.close());
  return cluster;
}

/** A client through which a test looks at its own server. */
export function clientOf(url) {
  const client = new Redis(url).on("error", () => {});
  later(() => client.disconnect());
  return client;
}

/** A Redis that speaks only TLS, with a certificate from an authority made here. */
export async function newTlsRedis(password) {
  const folder = scratch();
  const request = (name, subject, ...more) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-days", "2", "-subj", `/CN=${subject}`, "-out", `${name}.pem`, ...more];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  };
  request("ca", "test authority");
  request("other", "another authority");
  request("redis", "redis", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1");
  const port = await getPort({ host: "127.0.0.1" });
  const files = [`tls-cert-file ${folder}/redis.pem`, `tls-key-file ${folder}/redis.key`, "tls-auth-clients no"];
  const server = await startRedis(["port 0", `tls-port ${port}`, ...files, `requirepass "${password}"`]);
  later(() => server.kill());
  return { port, ca: join(folder, "ca.pem"), otherCa: join(folder, "other.pem") };
}

/**
 * A task's module in a folder of its own. While the file `hold` lies beside it, each evaluation notes itself in `held`
 * and waits; while `fatal` does, it ends its process. `target.txt` is data that the score depends on, and that the
 * task's identity does not cover.
 */
export function taskModule({ fields = "", target = "3.14159" } = {}) {
  const folder = scratch();
  writeFileSync(join(folder, "target.txt"), target);
  writeFileSync(join(folder, "held"), "");
  writeFileSync(
    join(folder, "task.mjs"),
    `import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
const beside = (name) => new URL(name, import.meta.url);
const fitAt = (xs) => async (program) => {
  if (existsSync(beside("hold"))) appendFileSync(beside("held"), ".");
  while (existsSync(beside("hold"))) await setTimeout(10);
  if (existsSync(beside("fatal"))) process.exit(1);
  const target = Number(readFileSync(beside("target.txt"), "utf8"));
  const ys = [];
  for (const x of xs) ys.push(await program.call("f", x));
  const error = ys.reduce((sum, y, i) => sum + Math.abs(y - xs[i] ** 2 - target), 0);
  return { score: -error, metrics: { error }, feedback: "off by " + error, artifact: { ys: ys.map(String) } };
};
export default {
  name: "curve", goal: "Fit the curve.", initial: ${JSON.stringify(programOf("x * 1.5"))},
  evaluate: fitAt([1, 2, 3]), heldOut: fitAt([4]), recheck: "reopen", ${fields}
};
`,
  );
  const file = (name) => join(folder, name);
  return { path: file("task.mjs"), file, held: () => readFileSync(file("held"), "utf8").length };
}

/** All that a history says of its candidates. Only times are left out. */
export const recordOfRun = (run) =>
  run.candidates().map((candidate) => ({ ...candidate, artifact: run.artifact(candidate.id) }));
