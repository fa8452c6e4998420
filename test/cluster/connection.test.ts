import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { inspect } from "node:util";
import { parseAddress } from "../../lib/cluster/address.js";
import { importTask } from "../../lib/evolution/task-module.js";
import { evosage, launch } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { later, newCluster, newTlsRedis, stopClusters, taskModule } from "../support/redis.js";
import { newDir, start } from "../support/tasks.js";

const PASSWORD = "s3cret/p@ss#word";
const hides = (value) => assert.doesNotMatch(inspect(value, { depth: 9, showHidden: true }), /s3cret/);
const refusal = (pattern) => (error) => (hides(error), assert.match(error.message, pattern), true);

describe("the way to Redis", function () {
  this.timeout(120_000);
  afterEach(stopClusters);

  it("reads a URL, and quotes nothing of a bad one", () => {
    const { label, options } = parseAddress(` redis://me:${encodeURIComponent(PASSWORD)}@[::1]:7/3\r\n`);
    assert.equal(label, "[::1]:7");
    assert.deepEqual(options, { host: "::1", port: 7, db: 3, username: "me", password: PASSWORD, tls: undefined });
    const bad = [
      "",
      "s3cret",
      `redis://:${PASSWORD}@h`,
      "redis://me:12#s3cret@h",
      "redis://me:12?s3cret@h",
      "http://:s3cret@h",
    ];
    for (const url of bad) assert.throws(() => parseAddress(url), refusal(/Expected a Redis URL/));
    assert.throws(() => parseAddress("redis://:s3cret%@h"), refusal(/%25/));
    assert.throws(() => parseAddress("redis://h?password=s3cret"), refusal(/takes only ca, cert, key/));
    assert.throws(() => parseAddress("redis://h?ca=ca.pem"), /needs rediss/);
    assert.throws(() => parseAddress("rediss://h?ca=missing.pem"), /Cannot read the ca file.*ENOENT/);
  });

  it("names a wrong password, a missing one and an absent server, and makes no folder", async () => {
    const cluster = await newCluster();
    const [{ host }, task, dir] = [new URL(cluster.url), await importTask(taskModule().path), newDir()];
    const wrong = `redis://:s3cret@${host}`;
    await assert.rejects(start(task, { dir, redis: wrong }), refusal(/refused the password/));
    await assert.rejects(start(task, { dir, redis: `redis://${host}` }), /wants a password/);
    const { status, stderr } = await evosage(["worker", "--redis", wrong]);
    assert.deepEqual([status, stderr], [1, `evosage: Cannot use Redis at ${host}: it refused the password.\n`]);
    hides(cluster);
    await cluster.close();
    await assert.rejects(start(task, { dir, redis: wrong }), refusal(/nothing listens there/));
    assert.ok(!existsSync(dir));
  });

  it("works over TLS with one's own authority, and trusts no other", async () => {
    const { port, ca, otherCa } = await newTlsRedis(PASSWORD);
    const { path } = taskModule();
    const [task, base] = [await importTask(path), `:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`];
    for (const query of ["", `?ca=${otherCa}`])
      await assert.rejects(start(task, { redis: `rediss://${base}${query}` }), refusal(/certificate.*\?ca=ca.pem/));
    await assert.rejects(start(task, { redis: `redis://${base}` }), refusal(/use rediss:/));

    const worker = launch(["worker", "--redis", `rediss://${base}?ca=${ca}`, "--slots", "1", path], { stdio: "pipe" });
    later(() => worker.kill("SIGKILL"));
    let log = "";
    worker.stderr.on("data", (text) => (log += text));
    await eventually(() => /has joined/.test(log));
    // The command ends by itself, with its password taken from the environment.
    const redis = `rediss://127.0.0.1:${port}?ca=${ca}`;
    const args = ["run", path, "--dir", newDir(), "--generations", "1", "--json", "--redis", redis];
    const result = await evosage(args, { env: { ...process.env, EVOSAGE_REDIS_PASSWORD: PASSWORD } });
    assert.equal(JSON.parse(result.stdout).candidates, 21);
    hides([result, log, process.platform === "linux" && readFileSync(`/proc/${worker.pid}/cmdline`, "utf8")]);
    worker.kill("SIGTERM");
    assert.deepEqual(await once(worker, "exit"), [0, null]);
  });
});
