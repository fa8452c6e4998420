import assert from "node:assert/strict";
import fc from "fast-check";
import { periodsIn } from "../../lib/memory/text/dates.js";
import { Matrix } from "../../lib/memory/search/matrix.js";
import { best } from "../../lib/memory/text/postings.js";
import { words } from "../../lib/memory/text/terms.js";
import { byTopic, ids, onBothBackEnds, texts } from "./back-ends.js";

/** Texts, each with a part of it to search for. */
const AWKWARD = [
  [`She said "don't" and left'; DROP TABLE nodes; --`, `"don't`],
  ["cats AND dogs", "cats AND dogs"],
  ["cats OR dogs", "cats OR dogs"],
  ["NEAR(alpha beta, 3) col:gamma* ^start -minus", "NEAR(alpha"],
  ["NOT", "NOT"],
  ["'}) MATCH (n) DETACH DELETE n // $project `x`", "'}) MATCH (n) DETACH"],
  ["Le café de Zoë ferme à Łódź", "cafe lodz"],
  ["Straße in Malmo\u0308", "STRASSE"],
  ["An angstrom is small", "Ångström"],
  ["我们明天在北京大学讨论进化算法", "北京大学"],
  ["他家的猫很可爱，用GPU训练", "猫"],
  ["東京タワーへ行きました", "タワー"],
  ["Привет, мир", "МИР"],
  ["it gave *** and %_\\", "%_\\"],
  ["launch 🚀 now", "🚀"],
  ["nul\0byte __proto__ constructor", "constructor"],
];

onBothBackEnds("search", (place) => {
  const first = async (query, options = {}) => (await place.memory.search(query, options))[0]?.text;

  it("stores and finds quotes, operators, Cypher, accents and Chinese as text", async () => {
    const run = await place.memory.traces.start({ name: "run" });
    for (const [text] of AWKWARD) {
      await place.memory.remember({ text });
      await place.memory.traces.append(run.id, { kind: text, text });
    }
    const [reader, names] = [await place.open(), await place.open({ project: AWKWARD[5][0] + place.memory.project })];
    for (const [text, part] of AWKWARD) {
      for (const query of [text, part]) assert.equal((await reader.search(query))[0]?.text, text, query);
      assert.deepEqual(texts(await reader.traces.search(text, { kind: text })), [text]);
      const relation = { from: { type: text, name: text }, type: text, to: "end" };
      const id = await names.remember({ speaker: text, thread: text, source: text, relation });
      assert.deepEqual(ids(await names.path(text, "end", { type: text })), [id]);
      assert.deepEqual(ids(await names.facts({ speaker: text, thread: text, source: text })), [id]);
    }
    for (const query of ["", " ", "zebra", "((", "What is the zebra?"])
      assert.deepEqual(await reader.search(query), []);
  });

  it("matches other forms of a word", async () => {
    await place.memory.rememberAll([{ text: "She bought two photographs." }, { text: "The children were running." }]);
    for (const query of ["buy", "photo"]) assert.equal(await first(query), "She bought two photographs.");
    assert.equal(await first("Which child ran?"), "The children were running.");
  });

  it("finds an answer by its question, but only within a thread", async () => {
    await place.memory.rememberAll([
      { text: "Which optimiser did you settle on?", speaker: "planner", thread: "a" },
      { text: "Lunch is ready.", speaker: "coder", thread: "b" },
      { text: "Adam, in the end.", speaker: "coder", thread: "a" },
    ]);
    assert.equal(await first("What optimiser does the coder use?"), "Adam, in the end.");
    assert.deepEqual(texts(await place.memory.search("optimiser")), [
      "Which optimiser did you settle on?",
      "Adam, in the end.",
    ]);
  });

  it("lets turns with no thread order each other, but not find each other", async () => {
    await place.memory.rememberAll([
      { text: "Which optimiser did you settle on?", speaker: "planner" },
      { text: "Adam, in the end.", speaker: "coder" },
      ...["Good.", "Lunch is ready.", "So is tea."].map((text) => ({ text, speaker: "coder" })),
    ]);
    assert.equal(await first("What optimiser does the coder use?"), "Adam, in the end.");
    assert.deepEqual(texts(await place.memory.search("optimiser")), ["Which optimiser did you settle on?"]);
  });

  it("takes an accent in either normal form, and half a surrogate pair, as the same text", async () => {
    const [speaker, text] = ["Zoë", "résumé"].map((word) => word.normalize("NFD"));
    await place.memory.rememberAll([{ text, speaker }, { text: "resume" }, { text: "\ud83d" }, { text: "😀" }]);
    assert.deepEqual(texts(await place.memory.facts({ speaker: speaker.normalize() })), [text]);
    assert.equal(await first(text.normalize()), text);
    assert.deepEqual(texts(await place.memory.search("\ud83d")), ["\ufffd"]);
  });

  it("goes by the speaker and the date in a question, and by filters", async () => {
    await place.memory.rememberAll([
      { text: "I tuned the rate.", speaker: "run 1", at: "2024-03-10", thread: "x" },
      { text: "I tuned the batch.", speaker: "run 2", at: "2024-06-10" },
      { text: "I tuned the depth.", speaker: "run 3", at: "2024-09-10" },
    ]);
    assert.equal(await first("What did run 1 tune?"), "I tuned the rate.");
    assert.equal(await first("What was tuned in June 2024?"), "I tuned the batch.");
    assert.equal(await first("What was tuned on 9 March?"), "I tuned the rate.");
    assert.deepEqual(texts(await place.memory.search("tuned", { thread: "x" })), ["I tuned the rate."]);
  });

  it("follows the graph to facts that share no word with the question", async () => {
    await place.memory.rememberAll([
      { relation: { from: "DCFR", type: "extends", to: "CFR" } },
      { text: "It converges slowly.", about: ["CFR"] },
      { text: "It is a card game.", about: ["Leduc"] },
    ]);
    assert.deepEqual(texts(await place.memory.search("dcfr")), ["DCFR extends CFR", "It converges slowly."]);
  });

  it("keeps to a budget of tokens, passing over what does not fit", async () => {
    const facts = [`needle needle ${"hay ".repeat(100)}`, ...Array.from({ length: 30 }, (_, i) => `needle ${i + 10}`)];
    await place.memory.rememberAll(facts.map((text) => ({ text })));
    // Each short fact is 9 bytes, so 3 tokens.
    for (const [tokens, count] of [
      [0, 0],
      [10, 3],
      [60, 20],
      [1000, 31],
    ]) {
      assert.equal((await place.memory.search("needle", { tokens })).length, count);
    }
    assert.equal((await place.memory.search("needle")).length, 10);
  });

  it("reads more than a page of facts and vectors, and what others add later", async () => {
    const writer = await place.open({ embeddings: byTopic });
    await writer.rememberAll(Array.from({ length: 2100 }, (_, i) => ({ text: i === 2050 ? "puppy" : `car ${i}` })));
    const asked: string[] = [];
    const reader = await place.open({ embeddings: (all) => (asked.push(...all), byTopic(all)) });
    assert.deepEqual(texts(await reader.search("pet")), ["puppy"]);
    await place.memory.remember({ text: "rain" });
    assert.deepEqual(texts(await reader.search("weather")), ["rain"]);
    assert.deepEqual(asked.slice(1), ["pet", "rain", "weather"]);
    assert.equal((await reader.facts()).length, 2101);
  });

  it("detects a change of embedding model, also under the same name", async () => {
    const before = await place.open({ embeddings: byTopic });
    await before.rememberAll([{ text: "puppy" }, { text: "car" }]);
    const embeddings = (all) => byTopic(all).map((vector) => vector.reverse());
    await assert.rejects(place.open({ embeddings }), /embedding model has changed.*reembed: true/);
    assert.deepEqual(texts(await before.search("pet")), ["puppy"]);
    assert.deepEqual(texts(await (await place.open({ embeddings, reembed: true })).search("pet")), ["puppy"]);
    await assert.rejects(before.search("pet"), /embedding model has changed/);
    assert.equal(await first("puppy"), "puppy");
  });
});

describe("parts of ranking", () => {
  it("picks the best as a sort does", () => {
    const check = (values: number[], limit: number) => {
      const sorted = [...values.keys()].filter((i) => values[i] > 0).sort((a, b) => values[b] - values[a] || b - a);
      assert.deepEqual(best(Float32Array.from(values), limit), sorted.slice(0, limit));
    };
    fc.assert(fc.property(fc.array(fc.nat(9), { size: "medium" }), fc.integer({ min: 1, max: 9 }), check), { seed: 1 });
  });

  it("scans vectors of any size as plain arithmetic does", async () => {
    for (const size of [1, 9, 384, 3072]) {
      const unit = (seed: number) => {
        const values = Float32Array.from({ length: size }, (_, i) => Math.sin(seed * (i + 1)));
        const length = Math.hypot(...values);
        return values.map((value) => value / length);
      };
      const [matrix, query] = [await Matrix.create(size), unit(1)];
      for (let i = 1; i < 40; i++) matrix.set(i, unit(i));
      const [absent, ...cosines] = matrix.cosines(query, new Uint8Array(40).fill(1));
      assert.equal(absent, NaN);
      cosines.forEach((cosine, i) => {
        assert.ok(Math.abs(cosine - unit(i + 1).reduce((sum, value, j) => sum + value * query[j], 0)) < 1e-4);
      });
    }
  });

  it("reads a word as long as an event may be", () => {
    assert.deepEqual(words(`北 needle ${"a".repeat(15e6)}`).slice(0, 2), ["北", "needle"]);
  });

  it("reads dates", () => {
    const read = (text) =>
      periodsIn(text)
        .map(({ year, month, day }) => [year, month, day].join("/"))
        .join(" ");
    for (const text of ["on 3 May, 2023", "May 3rd 2023", "the 3rd of may 2023", "2023-05-03"])
      assert.equal(read(text), "2023/5/3");
    assert.equal(read("in Sept. 2021 or in 2019, or in June"), "2021/9/ 2019// /6/");
    assert.equal(read("June may march to the market"), "");
  });
});
