import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { openMemory } from "../../lib/memory/memory.js";
import { resolveReranker } from "../../lib/models/embeddings/reranker.js";
import { setVariables } from "../support/model-server.js";
import { skip } from "../support/skip.js";
import { texts } from "./back-ends.js";

describe("a reranker", function () {
  this.timeout(600_000);

  it("that runs here gives the scores of its model card, to within its 8-bit weights", async function () {
    const restore = setVariables({ XDG_CACHE_HOME: fileURLToPath(new URL("../../.cache", import.meta.url)) });
    const reranker = await resolveReranker("local")
      .catch((error) => (process.env.CI === "true" ? Promise.reject(error) : skip(this, error.message)))
      .finally(restore);
    // The example of cross-encoder/ms-marco-MiniLM-L6-v2 (Apache-2.0).
    const [near, far] = await reranker.score("How many people live in Berlin?", [
      "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
      "Berlin is well known for its museums.",
    ]);
    await reranker.close();
    assert.ok(Math.abs(near - 8.607) < 0.3 && Math.abs(far + 4.32) < 0.3, `${near}, ${far}`);
  });

  it("of your own reorders the results, and must score each", async () => {
    const facts = [{ text: "The oven has a fan." }, { text: "The oven is cleaned with a cloth and vinegar." }];
    const order = async (reranker) => {
      const memory = await openMemory({ path: ":memory:", reranker });
      await memory.rememberAll(facts);
      return texts(await memory.search("oven").finally(() => memory.close()));
    };
    assert.deepEqual(await order(undefined), texts(facts));
    assert.deepEqual(await order((_, all) => all.map(({ length }) => length)), texts(facts).reverse());
    await assert.rejects(
      order(() => [1]),
      /a list of 2 numbers/,
    );
  });
});
