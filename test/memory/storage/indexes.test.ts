import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../../lib/base/random.js";
import { openMemory } from "../../../lib/memory/memory.js";
import { connect } from "../../../lib/store/database.js";
import { scratch } from "../../support/scratch.js";
import { byTopic } from "../back-ends.js";

const WORDS = "dog puppy car vehicle rain weather regret average poker bluff north south".split(" ");
const QUERIES = ["What did Ada say of the puppy?", "rain in the north", "When was poker played?", "vehicle bluff"];

function factsOf(count, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, i) => ({
    text: `${Array.from({ length: 3 + random.int(8) }, () => random.pick(WORDS)).join(" ")} n${seed}x${i}`,
    ...{ speaker: random.pick(["Ada", "Bo"]), thread: `t${i >> 4}`, at: new Date(Date.UTC(2024, 0, 1 + i)) },
    about: i % 7 === 0 ? [{ type: "topic", name: random.pick(WORDS) }] : [],
  }));
}

function onFile(path, work) {
  const file = connect(path);
  try {
    return work(file);
  } finally {
    file.close();
  }
}
const stored = (path) => onFile(path, (file) => file.prepare("SELECT DISTINCT name FROM indexes").pluck().all());

describe("a memory's stored index", () => {
  const options = () => ({ path: join(scratch(), "memory.db"), embeddings: byTopic });
  async function using(given, work) {
    const memory = await openMemory(given);
    return work(memory).finally(() => memory.close());
  }
  const results = (memory) => Promise.all(QUERIES.map((query) => memory.search(query, { limit: 20 })));

  it("gives the results of one built anew, also for what was written and superseded since", async () => {
    const given = options();
    await using(given, (memory) => memory.rememberAll(factsOf(1200, 1)));
    assert.equal(stored(given.path).length, 2);
    const [[top]] = await using(given, results);
    await using(given, (memory) => memory.rememberAll([...factsOf(30, 2), { text: "No.", supersedes: [top.id] }]));
    const found = await using(given, results);
    assert.ok(found.every(({ length }) => length === 20) && !found[0].some(({ id }) => id === top.id));
    onFile(given.path, (file) => file.exec("DELETE FROM indexes"));
    assert.deepEqual(found, await using(given, results));
  });

  it("keeps no word of an erased fact", async () => {
    const given = options();
    await using(given, (memory) => memory.rememberAll([...factsOf(1200, 1), { text: "zyxwvut" }]));
    await using(given, async (memory) => memory.erase([(await memory.search("zyxwvut"))[0].id]));
    const bytes = readFileSync(given.path);
    assert.ok(stored(given.path).length > 0 && !bytes.includes("zyxwvut") && !bytes.includes("zyxwvut", "utf16le"));
  });
});
