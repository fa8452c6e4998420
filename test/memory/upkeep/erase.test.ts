import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "../../../lib/memory/memory.js";
import { connect } from "../../../lib/store/database.js";
import { scratch } from "../../support/scratch.js";
import { byTopic, ids, onBothBackEnds, texts } from "../back-ends.js";

onBothBackEnds("erase", (place) => {
  it("takes derived facts, summaries and lone entities with it, for other readers too", async () => {
    const memory = await place.open({ embeddings: byTopic });
    const run = await memory.traces.start({ name: "chat" });
    const event = await memory.traces.append(run.id, { kind: "message", text: "my puppy is xyzzy" });
    const summary = await memory.compress({ run: run.id });
    const reply = await memory.traces.append(run.id, {
      kind: "message",
      text: "noted",
      links: [{ type: "answers", to: event.id }],
    });
    const fact = await memory.remember({ text: "The puppy is xyzzy.", cites: [event.id], about: ["xyzzy", "home"] });
    const kept = await memory.remember({ text: "The car is red.", about: ["home"] });
    const digest = await memory.compress({ facts: [fact, kept] });
    assert.deepEqual(ids(await place.memory.search("xyzzy", { limit: 2 })), [fact, digest.id]);
    assert.deepEqual(ids(await place.memory.traces.search("xyzzy")), [event.id, summary.id]);
    const lone = (await memory.get(fact)).about[0].id;

    assert.deepEqual((await memory.erase(event.id)).sort(), [event.id, summary.id, fact, digest.id, lone].sort());
    for (const reader of [memory, place.memory]) {
      assert.deepEqual(await reader.search("xyzzy pet", { history: true }), []);
      assert.deepEqual(await reader.traces.search("xyzzy"), []);
      assert.deepEqual(await reader.traces.events(run.id), [{ ...reply, links: [] }]);
    }
    assert.deepEqual(ids(await memory.search("vehicle")), [kept]);
    assert.deepEqual(await memory.validate(), []);
    assert.equal((await memory.store.vectors(0, 10)).length, 1);
  });

  it("takes a run's events and children, an entity's facts, and a merged fact's parts", async () => {
    const { memory } = place;
    const run = await memory.traces.start({ name: "a" });
    const child = await memory.traces.start({ name: "b", parent: run.id });
    await memory.traces.append(child.id, { kind: "x" });
    assert.equal((await memory.erase(run.id)).length, 3);
    await memory.update({ text: "twice", source: "a" });
    const [{ id }] = await memory.update({ text: "twice", source: "b" });
    const related = await memory.remember({ relation: { from: "a", type: "likes", to: "b" } });
    await memory.erase([id, (await memory.get(related)).relation.to.id]);
    assert.deepEqual(await memory.facts({ history: true }), []);
  });

  it("also takes what another writer derives meanwhile, and spares an entity that has come into use", async () => {
    const [{ memory }, other] = [place, await place.open()];
    const secret = await memory.remember({ text: "xyzzy", about: ["home"] });
    const remove = memory.store.remove.bind(memory.store);
    memory.store.remove = async (...given) => {
      memory.store.remove = remove;
      await other.rememberAll([
        { text: "xyzzy again", cites: [secret] },
        { relation: { from: "I", type: "go", to: "home" } },
      ]);
      return remove(...given);
    };
    await memory.erase(secret);
    assert.deepEqual(
      (await other.facts()).map(({ relation }) => relation?.to.name),
      ["home"],
    );
  });

  it("refuses a write whose source is erased just before it lands", async () => {
    const [{ memory }, other] = [place, await place.open()];
    const secret = await memory.remember({ text: "xyzzy" });
    const append = memory.store.append.bind(memory.store);
    memory.store.append = async (...given) => (await other.erase(secret), append(...given));
    await assert.rejects(memory.compress({ facts: [secret] }), /no item with the id/);
    assert.deepEqual(await other.facts(), []);
  });

  it("leaves a successor standing, and restores what an erased fact superseded", async () => {
    const { memory } = place;
    const a = await memory.remember({ text: "a" });
    const b = await memory.remember({ text: "b", supersedes: [a] });
    const c = await memory.remember({ text: "c", supersedes: [b] });
    await memory.erase(b);
    assert.deepEqual([texts(await memory.facts()), (await memory.get(c)).supersedes], [["a", "c"], []]);
  });
});

describe("erase, in the bytes of a SQLite file", () => {
  const bytesIn = (dir) => Buffer.concat(readdirSync(dir).map((file) => readFileSync(join(dir, file))));

  it("leaves neither text nor vector in the file or its log, while others have it open", async () => {
    const dir = scratch();
    const vector = Float32Array.of(0.36, 0.48, 0.8);
    const embeddings = (all) => all.map((text) => (text.includes("xyzzy") ? vector : [1, 0, 0]));
    const [memory, other] = [
      await openMemory({ path: join(dir, "m.db"), embeddings }),
      await openMemory({ path: join(dir, "m.db") }),
    ];
    const secrets = [];
    for (let i = 0; i < 600; i++) {
      if (i % 100 !== 50) await memory.remember({ text: `filler ${i} ${"x".repeat(i)}`, about: [`e${i}`] });
      else
        secrets.push(
          await memory.remember({
            text: "xyzzy ".repeat(i * 5),
            speaker: "plugh",
            about: [`frobozz${i}`],
            data: "quux",
          }),
        );
    }
    await memory.compress({ facts: secrets });
    await other.search("xyzzy");
    const { values } = (await memory.store.vectors(50, 1))[0];
    const traces = ["xyzzy", "plugh", "frobozz", "quux", secrets[0], Buffer.from(values.buffer)];
    assert.deepEqual(
      traces.filter((trace) => bytesIn(dir).includes(trace)),
      traces,
    );
    await memory.erase(secrets);
    assert.deepEqual(
      traces.filter((trace) => bytesIn(dir).includes(trace)),
      [],
    );
    assert.equal((await other.facts()).length, 594);
    await Promise.all([memory.close(), other.close()]);
  });

  it("waits for another process's checkpoint", async () => {
    const dir = scratch();
    const memory = await openMemory({ path: join(dir, "m.db") });
    const checkpoints = `const database = new (require("better-sqlite3"))(process.argv[1]);
      console.log("ready");
      for (const parent = process.ppid; process.ppid === parent; ) database.pragma("wal_checkpoint(PASSIVE)");`;
    await memory.rememberAll(Array(50).fill({ text: "hay ".repeat(10_000) }));
    const child = spawn(process.execPath, ["-e", checkpoints, join(dir, "m.db")], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    try {
      await once(child.stdout, "data");
      for (let i = 0; i < 8; i++) await memory.erase(await memory.remember({ text: "xyzzy" }));
      assert.ok(!bytesIn(dir).includes("xyzzy"));
    } finally {
      child.kill();
      await memory.close();
    }
  });

  it("finishes, at the next opening, an erasure that was cut short", async () => {
    const path = join(scratch(), "m.db");
    const memory = await openMemory({ path });
    await memory.remember({ text: "xyzzy ".repeat(5000) });
    await memory.close();
    connect(path).exec("DELETE FROM nodes; UPDATE projects SET unscrubbed = 1").close();
    assert.ok(readFileSync(path).includes("xyzzy"));
    await (await openMemory({ path })).close();
    assert.ok(!readFileSync(path).includes("xyzzy"));
  });
});
