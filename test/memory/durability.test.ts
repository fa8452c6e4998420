import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { ids, onBothBackEnds } from "./back-ends.js";

/** A process that is ready to write, and starts when it is sent a message. */
async function writer(options, name: string, count: number) {
  const args = [JSON.stringify(options), name, String(count)];
  const child = fork(new URL("writer.js", import.meta.url), args, {
    execArgv: [],
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  const acknowledged: string[][] = [];
  const lines = createInterface({ input: child.stdout }).on("line", (line) => acknowledged.push(line.split(" ")));
  await once(child, "message");
  return { child, lines, acknowledged, ended: once(child, "close") };
}

onBothBackEnds("durability", (place) => {
  it("loses nothing when two processes create a memory and write at once, while a third reads", async () => {
    if (place.options.path) place.options = { path: `${place.options.path}.new` };
    const writers = await Promise.all(["left", "right"].map((name) => writer(place.options, name, 25)));
    for (const { child } of writers) child.send("go");
    place.memory = await place.open();
    let done = false;
    const ended = Promise.all(writers.map(({ ended }) => ended)).finally(() => (done = true));
    for (; !done; await sleep(100)) await place.memory.search("wrote");
    assert.deepEqual(
      (await ended).map(([status]) => status),
      [0, 0],
    );
    const pairs = writers.flatMap(({ acknowledged }) => acknowledged);
    assert.equal(pairs.length, 50);
    assert.deepEqual(
      ids(await place.memory.search("wrote", { limit: 500 })).sort(),
      pairs.map(([fact]) => fact).sort(),
    );
    assert.deepEqual(ids(await place.memory.traces.events("shared")).sort(), pairs.map(([, event]) => event).sort());
    assert.equal((await place.memory.graph()).entities.length, 25);
  });

  it("loses no acknowledged write to SIGKILL", async () => {
    await place.memory.close();
    for (const after of [1, 12]) {
      const { child, lines, acknowledged, ended } = await writer(place.options, "doomed", Infinity);
      lines.on("line", () => acknowledged.length === after && child.kill("SIGKILL")).resume();
      child.send("go");
      assert.deepEqual(await ended, [null, "SIGKILL"]);
      const memory = await place.open();
      const kept = new Set([...ids(await memory.facts()), ...ids(await memory.traces.events("shared"))]);
      assert.deepEqual(
        acknowledged.flat().filter((id) => !kept.has(id)),
        [],
      );
      assert.deepEqual(await memory.validate(), []);
      await memory.close();
    }
  });
});
