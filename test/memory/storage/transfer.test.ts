import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "../../../lib/memory/memory.js";
import { scratch } from "../../support/scratch.js";
import { onBothBackEnds } from "../back-ends.js";

onBothBackEnds("export and import", (place) => {
  let lines: string[];
  let source;
  const save = (content: string | Buffer) => {
    const path = join(scratch(), "memory.jsonl");
    writeFileSync(path, content);
    return path;
  };
  before(async () => {
    source = await openMemory({ path: ":memory:" });
    const run = await source.traces.start({ name: "run", data: [1] });
    const event = await source.traces.append(run.id, { kind: "result", text: "DCFR: 0.001\r\n北京" });
    const relation = { from: "Leduc", type: "best rule", single: true };
    await source.update({ relation: { ...relation, to: "CFR" }, at: "2024-01-01", thread: "t", speaker: "run 1" });
    await source.update({
      relation: { ...relation, to: "DCFR" },
      text: "DCFR is best.",
      thread: "t",
      cites: [event.id],
    });
    const path = save("");
    assert.equal(await source.export(path), 7);
    lines = readFileSync(path, "utf8").trimEnd().split("\n");
  });
  after(() => source?.close());

  it("carry everything from SQLite, with the same answers and the same export", async () => {
    const path = save(lines.join("\n"));
    assert.deepEqual([await place.memory.import(path), await place.memory.import(path)], [7, 0]);
    const ask = (memory) => memory.search("best rule for Leduc", { history: true });
    assert.equal((await ask(source)).length, 2);
    assert.deepEqual(await ask(place.memory), await ask(source));
    await place.memory.export(path);
    assert.equal(readFileSync(path, "utf8"), `${lines.join("\n")}\n`);
  });

  it("read a file with a byte order mark, CRLF and blank lines", async () => {
    assert.equal(await place.memory.import(save(Buffer.from(`\ufeff\r\n${lines.join("\r\n\r\n")}`, "utf16le"))), 7);
  });

  it("leave a link dangling until its target arrives", async () => {
    const header = '{"format":"evosage-memory","version":1}';
    await place.memory.import(save([header, ...lines.slice(3)].join("\n")));
    const [event, fact] = [lines[2], lines[7]].map((line) => JSON.parse(line).id);
    assert.deepEqual(
      (await place.memory.validate()).map(({ kind, ids }) => [kind, ids]),
      [["dangling", [fact, event]]],
    );
    assert.equal(await place.memory.import(save(lines.join("\n"))), 2);
    assert.deepEqual(await place.memory.validate(), []);
    assert.ok((await place.memory.erase(event)).includes(fact));
  });

  it("refuse a faulty file whole", async () => {
    const whole = lines.join("\n");
    for (const [content, message] of [
      ["", /not an exported memory/],
      [whole.replace('"version":2', '"version":3'), /version 3.*upgrade evosage/],
      [whole.slice(0, -5), /line 8 is not JSON/],
      [lines.slice(0, -1).join("\n"), /cut short: it has 6 of 7/],
      [whole.replace("2024-01-01T", "soon"), /line 6: fields.at: must be a valid Date/],
    ] as const) {
      await assert.rejects(place.memory.import(save(content)), message);
    }
    assert.deepEqual(await place.memory.traces.runs(), []);
  });
});
