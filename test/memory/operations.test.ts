import assert from "node:assert/strict";
import { z } from "zod";
import { scripted } from "../support/scripted.js";
import { ids, onBothBackEnds, texts } from "./back-ends.js";

onBothBackEnds("the four operations", (place) => {
  const action = async (input) => (await place.memory.update(input))[0].action;
  const best = (to, at) => ({ relation: { from: "Leduc", type: "best rule", to, single: true }, at, source: "log" });

  it("update adds, leaves a repeat alone, and merges a new source", async () => {
    const fact = { text: "DCFR wins.", source: "a.log", at: "2024-01-01", about: ["DCFR"] };
    assert.deepEqual(await Promise.all([action(fact), action(fact)]), ["added", "unchanged"]);
    assert.equal(await action({ text: " dcfr  wins" }), "unchanged");
    const [old] = await place.memory.facts();
    assert.equal(await action({ text: "DCFR wins.", source: "b.log" }), "merged");
    assert.equal(await action(fact), "unchanged");
    const [now, ...rest] = await place.memory.facts();
    assert.deepEqual([now.source, now.cites, now.at, now.about, rest], ["b.log", [old.id], old.at, old.about, []]);
    assert.equal(await action({ text: "Discounted CFR is best.", merges: [now.id] }), "merged");
    assert.deepEqual(texts(await place.memory.facts({ at: "2024-02-01" })), ["Discounted CFR is best."]);
    assert.deepEqual(await place.memory.validate(), []);
  });

  it("update supersedes a single relation, in whatever order the news comes", async () => {
    const news = [
      best("CFR", "2024-01-01"),
      best("DCFR", "2024-03-01"),
      best("CFR+", "2024-02-01"),
      best("CFR", "2024-04-01"),
    ];
    for (const expected of [["added", "superseded", "superseded", "superseded"], Array(4).fill("unchanged")]) {
      assert.deepEqual(await Promise.all(news.map(action)), expected);
    }
    for (const { at, relation } of news)
      assert.deepEqual(texts(await place.memory.facts({ at })), [`Leduc best rule ${relation.to}`]);
  });

  it("update lets one of two writers see the other", async () => {
    const other = await place.open();
    await action(best("CFR", "2024-01-01"));
    const both = async (mine, theirs) =>
      (await Promise.all([place.memory.update(mine), other.update(theirs)])).map(([{ action }]) => action).sort();
    assert.deepEqual(await both(best("CFR+", undefined), best("DCFR", undefined)), ["superseded", "superseded"]);
    assert.deepEqual(await both({ text: "Done." }, { text: "done" }), ["added", "unchanged"]);
    assert.equal((await other.facts()).length, 2);
  });

  it("update gives the last word to the last call of one date, and settles a contradiction", async () => {
    for (const to of ["CFR", "DCFR", "CFR"]) await action(best(to, "2024-01-01"));
    assert.deepEqual(texts(await place.memory.facts()), ["Leduc best rule CFR"]);
    await place.memory.remember(best("DCFR", "2024-02-01"));
    await action(best("DCFR", "2024-03-01"));
    assert.deepEqual(texts(await place.memory.facts()), ["Leduc best rule DCFR"]);
  });

  it("update merges each source once, and joins earlier news to the next stretch alone", async () => {
    const actions = await Promise.all([..."abab"].map((source) => action({ text: "Done.", source })));
    assert.deepEqual(actions, ["added", "merged", "unchanged", "unchanged"]);
    await place.memory.rememberAll([
      { text: "Open.", at: "2024-03-01", until: "2024-04-01" },
      { text: "Open.", at: "2024-06-01" },
    ]);
    assert.equal(await action({ text: "Open.", at: "2024-01-01" }), "merged");
    const held = await Promise.all(["02", "03", "05", "07"].map((m) => place.memory.facts({ at: `2024-${m}-15` })));
    assert.deepEqual(held.map(texts), [["Open."], ["Open."], [], ["Open."]]);
  });

  it("update stores what a scripted model extracts, citing the text, and asks only once", async () => {
    const old = await place.memory.remember({ text: "The batch size is 20." });
    const unseen = await place.memory.remember({ text: "Lunch at noon." });
    const facts = [{ text: "The batch size is 40.", at: null, about: ["batch"], supersedes: [old, unseen] }];
    const model = scripted(() => `Here:\n\`\`\`json\n${JSON.stringify({ facts })}\n\`\`\``);
    const memory = await place.open({ model });
    const [note, found] = await memory.update({ text: "We doubled the batch size.", speaker: "run 2" });
    assert.deepEqual([note.action, found.action, found.replaced], ["added", "superseded", [old]]);
    assert.ok(model.prompts[0].includes(old));
    const { cites, inferred } = await memory.get(found.id);
    assert.deepEqual([cites, inferred], [[note.id], true]);
    await memory.update({ text: "We doubled the batch size.", speaker: "run 2" });
    assert.equal(model.prompts.length, 1);
    await assert.rejects(
      memory.update({ text: "Kept anyway." }, { model: scripted(() => "Sorry.") }),
      /stored as fact-.*not JSON/,
    );
    assert.equal((await memory.search("kept")).length, 1);
  });

  it("compress summarises facts within a budget, with or without a model, and keeps them", async () => {
    const lines = ["Hello.", "The cache breaks the build.", "The build breaks.", "Clearing the cache fixes the tests."];
    const originals = await place.memory.rememberAll(lines.map((text) => ({ text, thread: "t" })));
    const summary = await place.memory.compress({ thread: "t", tokens: 22 });
    assert.deepEqual(
      [summary.text, (await place.memory.get(summary.id)).cites],
      [`${lines[1]}\n${lines[3]}`, originals],
    );
    const model = scripted(() => "好".repeat(100));
    assert.equal((await place.memory.compress({ facts: originals, tokens: 10 }, { model })).text, `${"好".repeat(9)}…`);
    assert.ok(lines.every((line) => model.prompts[0].includes(line)));
    assert.equal((await place.memory.search("hello"))[0].id, originals[0]);
    await assert.rejects(place.memory.compress({ thread: "none" }), /nothing to summarise/);
    await assert.rejects(place.memory.compress({}), /give one of/);
  });

  it("compress never parts a call from its result, nor replaces an event twice", async () => {
    const { traces } = place.memory;
    const { id: run } = await traces.start({ name: "a" });
    const task = await traces.append(run, { kind: "task", text: "Fix it." });
    const call = await traces.append(run, { kind: "call", text: "make" });
    const result = await traces.append(run, { kind: "result", text: "ok", links: [{ type: "answers", to: call.id }] });
    const first = await place.memory.compress({ run, keep: 1 });
    assert.deepEqual((await traces.event(first.id)).links, [{ type: "replaces", to: task.id }]);
    assert.deepEqual((await place.memory.compress({ run })).originals, [call.id, result.id, first.id]);
  });

  it("validate finds contradictions and stale facts, and nothing else", async () => {
    const { memory } = place;
    const clashes = [
      [best("CFR", "2024-01-01"), best("DCFR", "2024-02-01")],
      [{ text: "Momentum helps on Kuhn." }, { text: "Momentum doesn't help on Kuhn." }],
      [{ text: "The limit is 1,000." }, { text: "The limit is 20" }],
    ];
    const expected = [];
    for (const pair of clashes) expected.push(["contradiction", await memory.rememberAll(pair)]);
    await memory.rememberAll([
      ...["Run 1 passed.", "Run 2 passed."].map((text) => ({ text })),
      { text: "I am ready.", speaker: "a" },
      { text: "I am not ready.", speaker: "b" },
      ...["x", "y"].map((to) => ({ relation: { from: "main", type: "calls", to } })),
    ]);
    const source = await memory.remember({ text: "It is on." });
    const derived = await memory.remember({ text: "So it hums.", cites: [source] });
    await memory.remember({ text: "It is not on.", supersedes: [source] });
    const aged = await memory.remember({ text: "Old news.", learnt: "2020-01-01" });
    expected.push(["stale", [derived, source]]);
    const found = async (input?) => (await memory.validate(input)).map(({ kind, ids }) => [kind, ids]);
    assert.deepEqual(await found(), expected);
    assert.deepEqual(await found({ staleAfterDays: 30 }), [...expected, ["stale", [aged]]]);
  });

  it("work as tools, from JSON to JSON", async () => {
    const [search, update, compress, validate] = place.memory.operations();
    for (const { schema } of [search, update, compress, validate]) {
      for (const io of ["input", "output"] as const) assert.equal(z.toJSONSchema(schema, { io }).type, "object");
    }
    assert.equal((z.toJSONSchema(search.schema, { io: "input" }).properties.asOf as { type: string }).type, "string");
    const changes = await update.run(update.schema.parse({ text: "DCFR wins.", source: "log", at: "2024-01-01" }));
    const [id] = ids(changes as never);
    assert.deepEqual(JSON.parse(JSON.stringify(await search.run({ query: "winner wins" }))), [
      { id, text: "DCFR wins.", source: "log", at: "2024-01-01T00:00:00.000Z" },
    ]);
    assert.deepEqual(await validate.run({}), []);
    assert.deepEqual(((await compress.run({ facts: [id] })) as { originals }).originals, [id]);
    await assert.rejects(search.run({}), /search_memory: query is missing/);
  });
});
