import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { longSearch } from "../../../lib/tasks/gallery/records/long-search.js";
import { scratch } from "../../support/scratch.js";

const lists = (input = {}) => ({
  module: "test/tasks/gallery/fixtures/attempts.js",
  input,
  lag: 3,
  cost: (list: number[]) => -list.length,
  isEnough: (list: number[]) => list.length === 5,
});
const EXPECTED = { best: [1, 4, 7, 10, 13], attempts: 14, work: 91 };
const counts = ({ best, attempts, work }) => ({ best, attempts, work });

describe("a long search", () => {
  it("gives the same result on any number of threads", async () => {
    for (const workers of [1, 3]) assert.deepEqual(counts(await longSearch(lists(), { workers })), EXPECTED);
  });

  it("goes on from its checkpoint, as if it had never stopped", async () => {
    const checkpoint = join(scratch(), "deep", "state");
    const first = await longSearch(lists(), { checkpoint, attempts: 6 });
    const seen: number[] = [];
    const rest = await longSearch(lists(), { checkpoint, onProgress: ({ attempts }) => seen.push(attempts) });
    assert.deepEqual([counts(rest), seen[0]], [EXPECTED, 7]);
    assert.ok(rest.seconds > first.seconds && rest.cpuSeconds > first.cpuSeconds);
  });

  it("goes on from a checkpoint of version 1, and refuses any other file", async () => {
    const checkpoint = join(scratch(), "state");
    copyFileSync("test/fixtures/formats/checkpoint-1.json", checkpoint);
    const text = readFileSync(checkpoint, "utf8");
    assert.deepEqual(counts(await longSearch(lists(), { checkpoint })), EXPECTED);
    await assert.rejects(longSearch(lists({ seed: 2 }), { checkpoint }), /checkpoint of another search/);
    for (const [changed, cause] of [
      [text.slice(0, 40), /not the checkpoint of a search/],
      ["null", /not the checkpoint of a search/],
      [text.replace("[1,4]", "[1,3]"), /has been changed/],
      [text.replace('"version":1', '"version":2'), /a later evosage/],
    ] as const) {
      writeFileSync(checkpoint, changed);
      await assert.rejects(longSearch(lists(), { checkpoint }), cause);
      assert.equal(readFileSync(checkpoint, "utf8"), changed);
    }
  });

  it("cuts an attempt off at its time, and passes an attempt's error on", async () => {
    assert.equal((await longSearch(lists({ hangAt: 0 }), { seconds: 0.2 })).attempts, 0);
    await assert.rejects(longSearch(lists({ failAt: 2 })), /attempt 2 failed/);
  });
});
