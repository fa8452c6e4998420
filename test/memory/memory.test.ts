import assert from "node:assert/strict";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { ids, onBothBackEnds, texts } from "./back-ends.js";

const day = (n: number) => new Date(Date.UTC(2024, 0, n));

onBothBackEnds("facts", (place) => {
  it("cite a source or are marked as inferred", async () => {
    const { memory } = place;
    const seen = await memory.remember({ text: "The test fails.", source: "ci.log", data: { line: 3 } });
    const [derived, guess] = await memory.rememberAll([
      { text: "The build is red.", cites: [seen] },
      { text: "It is the cache.", inferred: false },
    ]);
    const facts = await (await place.open()).facts();
    assert.deepEqual(
      facts.map(({ id, inferred, source, cites, data }) => [id, inferred, source, cites, data]),
      [
        [seen, false, "ci.log", [], { line: 3 }],
        [derived, false, undefined, [seen], undefined],
        [guess, true, undefined, [], undefined],
      ],
    );
  });

  it("tell what was believed at a date from what held then", async () => {
    const { memory } = place;
    const old = await memory.remember({ text: "The office is in Oslo.", at: "2024-01-01", learnt: "2024-01-05" });
    await memory.remember({
      text: "The office is in Lima.",
      at: "2024-03-01",
      learnt: "2024-04-01",
      supersedes: [old],
    });
    const where = async (when) =>
      texts(await memory.search("office", when))
        .map((text) => text.slice(-5, -1))
        .sort()
        .join();
    assert.equal(await where({}), "Lima");
    assert.equal(await where({ asOf: "2024-01-02" }), "");
    assert.equal(await where({ asOf: "2024-03-15" }), "Oslo");
    assert.equal(await where({ at: "2024-03-15" }), "Lima");
    assert.equal(await where({ at: "2024-02-15", asOf: "2024-05-01" }), "Oslo");
    assert.equal(await where({ history: true }), "Lima,Oslo");
    assert.deepEqual((await memory.get(old)).until, new Date("2024-03-01"));
    const [then] = await memory.facts({ asOf: "2024-03-15" });
    assert.deepEqual([then.until, then.supersededBy], [undefined, []]);
  });

  it("hold at any two dates exactly when a replay of the history says so", async () => {
    const when = fc.integer({ min: 1, max: 8 });
    const rows = fc.sample(fc.record({ at: when, learnt: when, lasts: when, over: fc.nat(60) }), {
      seed: 1,
      numRuns: 30,
    });
    const written: string[] = [];
    for (const { at, learnt, lasts, over } of rows) {
      const times = { at: day(at), learnt: day(learnt), until: day(at + lasts) };
      written.push(await place.memory.remember({ text: "x", ...times, supersedes: written.slice(over, over + 1) }));
    }
    for (let known = 1; known <= 8; known++) {
      for (let t = 1; t <= 9; t += 2) {
        const believed = new Set<number>();
        rows.forEach(({ at, learnt, lasts, over }, i) => {
          if (learnt > known || at > t) return;
          believed.delete(over);
          if (t < at + lasts) believed.add(i);
        });
        const found = await place.memory.facts({ asOf: day(known), at: day(t) });
        assert.deepEqual(
          ids(found),
          [...believed].map((i) => written[i]),
        );
      }
    }
  });

  it("belong to one project", async () => {
    const name = `${place.memory.project}"} other`;
    const other = await place.open({ project: name });
    const id = await other.remember({ text: "secret plan", about: ["plan"] });
    await place.memory.remember({ text: "open day", about: ["plan"] });
    assert.deepEqual([await place.memory.search("secret"), await place.memory.get(id)], [[], undefined]);
    await assert.rejects(place.memory.erase(id), /no item/);
    await place.memory.erase((await place.memory.graph()).entities[0].id);
    assert.equal((await other.get(id)).about[0].name, "plan");
    assert.ok((await place.memory.projects()).includes(name));
  });

  it("form paths and neighbourhoods", async () => {
    const { memory } = place;
    const fn = (name) => ({ type: "function", name });
    const calls = ["main parse", "parse lex", "lex read", "main log", "read main", "lone lone"].map((pair) =>
      pair.split(" "),
    );
    const written = await memory.rememberAll(
      calls.map(([a, b]) => ({ relation: { from: fn(a), type: "calls", to: fn(b) }, at: day(1) })),
    );
    await memory.remember({ text: "It is slow.", about: ["parse"] });
    assert.deepEqual(texts(await memory.path("main", "read")), ["read calls main"]);
    assert.deepEqual(ids(await memory.path("main", fn("read"), { direction: "out" })), written.slice(0, 3));
    for (const options of [{ direction: "out", depth: 2 }, { type: "tests" }, { at: day(0) }] as const) {
      assert.equal(await memory.path("main", "read", options), undefined);
    }
    assert.deepEqual([await memory.path("main", "lone"), await memory.path("MAIN", "main")], [undefined, []]);
    const near = await memory.neighbourhood("main", { direction: "out" });
    assert.deepEqual(
      near.entities.map(({ name }) => name),
      ["main", "parse", "log"],
    );
    assert.deepEqual(texts(near.facts), ["main calls parse", "main calls log", "It is slow."]);
    assert.equal((await memory.neighbourhood("log", { depth: 2 })).entities.length, 4);
    await assert.rejects(memory.neighbourhood("nope"), /no entity "nope"/);
    await memory.remember({ text: "A file.", about: [{ type: "file", name: "main" }] });
    await assert.rejects(
      memory.remember({ text: "Which?", about: ["main"] }),
      /Several entities.*function main, file main/,
    );
  });

  it("are refused with the cause, and a batch whole", async () => {
    const { memory } = place;
    await assert.rejects(memory.remember({ text: " " }), /text: must not be blank/);
    await assert.rejects(memory.remember({}), /needs text or a relation/);
    await assert.rejects(memory.remember({ text: "a", when: 1 } as never), /unknown option when/);
    for (const at of ["01/02/2024", "2024-02-30", new Date(NaN)])
      await assert.rejects(memory.remember({ text: "a", at }), /at: must be a valid Date/);
    await assert.rejects(memory.remember({ text: "a", at: day(2), until: day(1) }), /must be after/);
    await assert.rejects(memory.rememberAll([{ text: "a" }, { text: "b", cites: ["nope"] }]), /id "nope"/);
    await assert.rejects(memory.search("a", { limit: 0 }), /limit/);
    assert.deepEqual(await memory.facts({ history: true }), []);
    const id = await memory.remember({ text: "a", at: runInNewContext("new Date(5)") });
    assert.equal(+(await memory.get(id)).at, 5);
  });

  it("are written before close resolves, and not after", async () => {
    const pending = place.memory.remember({ text: "last words" });
    const updating = place.memory.update({ text: "and more" });
    await place.memory.close();
    await assert.rejects(place.memory.search("a"), /closed/);
    await assert.rejects(place.memory.update({ text: "a" }), /closed/);
    await assert.rejects(place.memory.traces.runs(), /closed/);
    assert.deepEqual(ids(await (await place.open()).facts()), [await pending, ...ids(await updating)]);
  });
});
