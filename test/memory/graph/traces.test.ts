import assert from "node:assert/strict";
import { ids, onBothBackEnds, texts } from "../back-ends.js";

onBothBackEnds("traces", (place) => {
  it("keeps runs, events and links for another reader, in the order of the calls", async () => {
    const { traces } = place.memory;
    const run = await traces.start({ name: "lead", data: { goal: "fix" } });
    const data = { input: ["\ud800", "\0", null, 1.5] };
    const call = await traces.append(run.id, { kind: "call", text: "delegate", data });
    const child = await traces.start({ name: "reader", parent: run.id, parentEvent: call.id });
    const links = [
      { type: "answers", to: call.id },
      { type: "came-from", to: child.id },
    ];
    await Promise.all(["a", "b", "c"].map((text) => traces.append(run.id, { kind: "result", text, links })));

    const other = (await place.open()).traces;
    const events = await other.events(run.id);
    assert.deepEqual(texts(events), ["delegate", "a", "b", "c"]);
    assert.deepEqual([events[0], events[0].data, events[1].links], [call, data, links]);
    assert.deepEqual(texts(await other.events(run.id, { after: events[1].seq })), ["b", "c"]);
    assert.deepEqual(await other.runs(), [run, child]);
    assert.deepEqual(await other.children(run.id), [{ ...child, parent: run.id, parentEvent: call.id }]);
    assert.deepEqual([await other.event(call.id), await other.event(run.id)], [call, undefined]);
    assert.deepEqual(await other.start({ id: run.id, name: "again" }), run);
  });

  it("searches a run with those below it, and still finds what a summary replaces", async () => {
    const { traces } = place.memory;
    const [first, second] = [await traces.start({ name: "a" }), await traces.start({ name: "b" })];
    const child = await traces.start({ name: "c", parent: first.id });
    const original = await traces.append(child.id, { kind: "result", text: "segfault in parseHeader" });
    assert.deepEqual(ids(await traces.search("header")), [original.id]);
    await traces.append(child.id, {
      kind: "summary",
      text: "It crashed.",
      links: [{ type: "replaces", to: original.id }],
    });
    await traces.append(second.id, { kind: "message", text: "no segfault here" });
    assert.equal((await traces.search("segfaults")).length, 2);
    assert.deepEqual(ids(await traces.search("segfault", { run: first.id })), [original.id]);
    assert.deepEqual(texts(await traces.search("segfault", { kind: "message" })), ["no segfault here"]);
  });

  it("refuses what would leave the graph broken, and writes nothing", async () => {
    const { traces } = place.memory;
    const { id } = await traces.start({ name: "a" });
    await assert.rejects(traces.append("nope", { kind: "x" }), /no run with the id "nope"/);
    await assert.rejects(traces.start({ name: "b", parent: "nope" }), /no run with the id/);
    await assert.rejects(traces.append(id, { kind: "x", links: [{ type: "answers", to: "nope" }] }), /no item/);
    await assert.rejects(traces.append(id, { kind: "x", links: [{ type: "in", to: id }] }), /reserved/);
    await assert.rejects(traces.append(id, { kind: "x", data: 1n }), /cannot be stored as JSON/);
    assert.deepEqual(await traces.events(id), []);
  });
});
