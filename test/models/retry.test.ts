import assert from "node:assert/strict";
import { ModelError } from "../../lib/models/model.js";
import { isPaused, withRetries } from "../../lib/models/retry.js";
import { warningsOf } from "../support/tasks.js";

const model = { name: "retried" };

/** Throws each error in turn and then succeeds, on a clock that only takes notes. */
async function attempt(errors: Error[], attempts?: number) {
  const waits: number[] = [];
  const failures: [number, number | null][] = [];
  let calls = 0;
  const result = await withRetries(
    model,
    async () => (calls < errors.length ? Promise.reject(errors[calls++]) : "done"),
    {
      attempts,
      wait: async (seconds) => void waits.push(seconds),
      onFailure: (_, count, seconds) => failures.push([count, seconds]),
    },
  ).catch((error) => error);
  return { result, waits, failures };
}

describe("withRetries", () => {
  it("backs off from half a second to eight for failures that can pass", async () => {
    const kinds = ["server", "garbled", "connection", "timeout", "server", "server"] as const;
    const { result, waits } = await attempt(
      kinds.map((kind) => new ModelError(kind, "")),
      7,
    );
    assert.equal(result, "done");
    [0.5, 1, 2, 4, 8, 8].forEach((most, index) => assert.ok(waits[index] <= most && waits[index] >= most * 0.75));
  });

  it("waits as told, up to two minutes, and throws the last error", async () => {
    const errors = [0, 30, 9999, 1, 1].map((seconds) => new ModelError("server", "", seconds));
    const { result, failures } = await attempt(errors);
    assert.equal(result, errors[3]);
    assert.deepEqual(failures, [
      [1, 0],
      [2, 30],
      [3, 120],
      [4, null],
    ]);
  });

  it("waits out a rate limit in full, and counts no attempt for it", async () => {
    const limits = Array.from({ length: 10 }, () => new ModelError("rate-limited", "", 0));
    assert.equal((await attempt(limits)).result, "done");
    const [controller, waits] = [new AbortController(), [] as unknown[]];
    const long = withRetries({ name: "limited" }, () => Promise.reject(new ModelError("rate-limited", "", 9999)), {
      signal: controller.signal,
      onFailure: (_error, _count, seconds) => controller.abort(waits.push(seconds)),
    });
    assert.match(
      await warningsOf(() => assert.rejects(long)),
      /limited is at its rate limit, so its calls wait 9999 s/,
    );
    assert.deepEqual([waits, isPaused({ name: "limited" }), isPaused(model)], [[9999], true, false]);
  });

  it("does not repeat what cannot pass", async () => {
    const lasting = (["auth", "rejected", "too-long"] as const).map((kind) => new ModelError(kind, ""));
    for (const error of [...lasting, new TypeError("a bug")]) {
      const { result, waits } = await attempt([error]);
      assert.deepEqual([result, waits], [error, []]);
    }
  });

  it("ends a wait when the signal fires", async () => {
    const controller = new AbortController();
    const reason = new Error("interrupted");
    const waiting = withRetries(model, () => Promise.reject(new ModelError("server", "", 120)), {
      signal: controller.signal,
      onFailure: () => setTimeout(() => controller.abort(reason), 5),
    });
    await assert.rejects(waiting, (error) => error === reason);
  });
});
