import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import fc from "fast-check";
import { scratch } from "../support/scratch.js";
import { scripted } from "../support/scripted.js";
import { ids, onBothBackEnds, texts } from "./back-ends.js";

const year = (n) => `${2000 + n}-01-01`;
const YEARS = [0, 1, 2, 3, 4, 5, 6];

/** Where Ann lived in year `at`, by the reports up to year `asOf`: the last move wins, and then the last report. */
const believed = (reports, asOf, at) =>
  reports
    .filter((report) => report.learnt <= asOf && report.at <= at)
    .sort((a, b) => a.at - b.at || a.learnt - b.learnt)
    .slice(-1)
    .map(({ to }) => `Ann lives in ${to}`);

const report = fc.record({
  ...{ to: fc.constantFrom("Oslo", "Rome", "Lund"), source: fc.constantFrom("a", "a", "b") },
  ...{ at: fc.nat(4), learnt: fc.nat(6) },
});

onBothBackEnds("news in any order", (place) => {
  const numRuns = () => (place.options.url ? 4 : Number(process.env.RUNS ?? 200));
  const fresh = () => place.open({ project: randomUUID(), ...(place.options.path && { path: ":memory:" }) });

  it("gives what was believed at each date about each date, also once a place is erased", async () => {
    const reports = fc.uniqueArray(report, {
      maxLength: 7,
      size: "max",
      selector: ({ at, learnt }) => 10 * at + learnt,
    });
    const property = fc.asyncProperty(reports, async (all) => {
      const memory = await fresh();
      const check = async (left) => {
        for (const asOf of YEARS)
          for (const at of YEARS.slice(0, 5)) {
            const found = await memory.facts({ asOf: year(asOf), at: year(at) });
            assert.deepEqual(texts(found), believed(left, asOf, at), `as of ${asOf}, at ${at}`);
          }
        assert.deepEqual(texts(await memory.search("Ann")), believed(left, 9, 9));
      };
      for (const { to, at, learnt, source } of all) {
        const relation = { from: "Ann", type: "lives in", to, single: true };
        await memory.update({ relation, source, at: year(at), learnt: year(learnt) });
      }
      await check(all);
      await memory.erase(ids(await memory.facts({ about: "Rome", history: true })));
      await check(all.filter(({ to }) => to !== "Rome"));
      await memory.close();
    });
    await fc.assert(property, { seed: 1, numRuns: numRuns() });
  });

  it("knows a sentence from its first report on, and from the start that was known then", async () => {
    const property = fc.asyncProperty(fc.array(report, { maxLength: 5 }), async (all) => {
      const memory = await fresh();
      for (const { at, learnt, source } of all)
        await memory.update({ text: "Open.", source, at: year(at), learnt: year(learnt) });
      for (const asOf of YEARS)
        for (const at of YEARS.slice(0, 5)) {
          const found = await memory.facts({ asOf: year(asOf), at: year(at) });
          assert.equal(found.length > 0, believed(all, asOf, at).length > 0, `as of ${asOf}, at ${at}`);
        }
      assert.equal((await memory.facts()).length, Math.min(1, all.length));
      await memory.close();
    });
    await fc.assert(property, { seed: 1, numRuns: numRuns() });
  });

  it("ends a merge with what ended its part, until that is erased, also after an import", async () => {
    const [{ id }] = await place.memory.update({ text: "Open.", at: year(2), learnt: year(2) });
    const end = await place.memory.remember({ text: "Shut.", at: year(3), learnt: year(5), supersedes: [id] });
    await place.memory.update({ text: "Open.", at: year(1), learnt: year(4) });
    const [copy, file] = [await fresh(), join(scratch(), "memory.jsonl")];
    await place.memory.export(file);
    await copy.import(file);
    assert.deepEqual([await copy.facts({ asOf: year(4) }), await copy.facts()].map(texts), [["Open."], ["Shut."]]);
    await copy.erase(end);
    assert.deepEqual(texts(await copy.facts()), ["Open."]);
  });

  it("takes back or erases a relation together with its repeats", async () => {
    const { memory } = place;
    const say = async (from, at) =>
      (await memory.update({ relation: { from, type: "in", to: "Oslo", single: true }, at }))[0];
    const [ann, bo] = [await say("Ann", year(1)), await say("Bo", year(1))];
    for (const from of ["Ann", "Bo"]) assert.equal((await say(from, year(2))).action, "unchanged");
    assert.deepEqual(ids(await memory.facts({ history: true })), [ann.id, bo.id]);
    await memory.remember({ text: "Never so.", at: year(1), supersedes: [ann.id] });
    await memory.erase(bo.id);
    assert.deepEqual(texts(await memory.facts()), ["Never so."]);
    await assert.rejects(memory.neighbourhood("Bo"), /no entity/);
  });
});

onBothBackEnds("input as it comes", (place) => {
  it("takes names, types and speakers in any letter case, from any writer", async () => {
    const [memory, other] = [place.memory, await place.open()];
    const spellings = [
      ["person", "Ines McStraße"],
      ["PERSON", "INES MCSTRASSE"],
      ["Person", "ines mcstraße"],
    ];
    await Promise.all(
      spellings.map(([type, name], i) =>
        [memory, other][i % 2].update({
          relation: { from: { type, name }, type: "Lives in", to: `Town ${i}`, single: true },
          at: year(i),
          speaker: "Clerk",
        }),
      ),
    );
    await memory.rememberAll([
      { text: "One.", about: ["Oboe"] },
      { text: "Two.", about: ["OBOE"] },
    ]);
    assert.equal((await memory.graph({ history: true })).entities.length, 5);
    const now = await other.facts({ about: "ines MCstrasse", speaker: "CLERK" });
    assert.deepEqual(
      now.map(({ relation }) => relation!.to.name),
      ["Town 2"],
    );
    assert.deepEqual(await memory.path("INES MCSTRAßE", "town 2", { type: "lives in" }), now);
  });

  it("finds a word without the marks that writers leave out, and keeps apart words that marks tell apart", async () => {
    const same = {
      Ἀθῆναις: "ΑΘΗΝΑΙΣ",
      שָׁלוֹם: "שלום",
      مُحَمَّـد: "محمد",
      أَحْمَد: "احمد",
      Đường: "duong",
      Ёлка: "елка",
      ज़मीन: "जमीन",
      "sof\u00adtly": "softly",
    };
    const apart = ["कल", "काल", "कुल", "か", "が", "பல்", "பால்"];
    await place.memory.rememberAll([...Object.keys(same), ...apart].map((text) => ({ text })));
    for (const [text, query] of [...Object.entries(same), ...apart.map((word) => [word, word])])
      assert.deepEqual(texts(await place.memory.search(query)), [text]);
  });

  it("keeps all that can be used of a scripted model's facts", async () => {
    await place.memory.remember({ text: "Two.", about: ["city", "person"].map((type) => ({ type, name: "Paris" })) });
    const facts = [
      ...[{ text: "A.", at: "2022-05" }, { text: "B.", at: 2021 }, { text: "C.", at: "last spring" }, {}, null, "D."],
      { text: "E.", relation: { from: "Ann" }, about: ["Paris", "Ann"], supersedes: "none" },
      { relation: { from: "Ann", type: "likes", to: "Paris", single: null } },
    ];
    const model = scripted(() => `<think>{"facts": []}</think>${JSON.stringify({ facts })}`);
    await place.memory.update({ text: "A note.", at: "2023-02-03" }, { model });
    const found = (await place.memory.facts())
      .slice(2)
      .map(({ text, at }) => `${text} ${at.toISOString().slice(0, 10)}`);
    const undated = ["C.", "D.", "E.", "Ann likes Paris"].map((text) => `${text} 2023-02-03`);
    assert.deepEqual(found, ["A. 2022-05-01", "B. 2021-01-01", ...undated]);
  });

  it("imports lines that are longer than a piece of the file", async () => {
    const [file, text] = [join(scratch(), "memory.jsonl"), "北京é".repeat(400_000)];
    const run = await place.memory.traces.start({ name: "run" });
    const { id } = await place.memory.traces.append(run.id, { kind: "result", text });
    await place.memory.export(file);
    const copy = await place.open({ project: randomUUID() });
    await copy.import(file);
    assert.ok((await copy.traces.event(id))!.text === text);
  });
});
