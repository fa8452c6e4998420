import assert from "node:assert/strict";
import { setImmediate, setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { Budget, BudgetExhausted } from "../../../lib/models/budget/budget.js";
import { startClock } from "../../../lib/models/budget/clock.js";
import { Ledger } from "../../../lib/models/budget/ledger.js";
import { ask } from "../../../lib/models/budget/meter.js";
import { ModelError } from "../../../lib/models/model.js";
import { costOf } from "../../../lib/models/budget/spend.js";
import { ledgerFile } from "../../../lib/store/ledger.js";

function budgetOf(limits, ledger?) {
  const budget = new Budget(ledger);
  budget.admit([], limits);
  return budget;
}

const call = (budget, model, request, complete) => ask({ ...model, complete }, request, { budget });

const model = { name: "m", price: { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 }, maxTokens: 100 };
const request = { messages: [{ role: "user", text: "x".repeat(300) }] };
const replying = (usage) => async () => ({ outcome: "complete", message: { role: "assistant", text: "" }, usage });

describe("Budget", () => {
  it("prices plain, cached and long prompts", () => {
    // 600 × 2 + 300 × 0.2 + 100 × 2.5 + 50 × 10 = 2010 millionths of a dollar.
    assert.equal(costOf(model, { input: 1000, output: 50, cacheRead: 300, cacheWrite: 100 }).usd, 0.00201);
    assert.equal(costOf(model, { input: 1e6, output: 0 }).usd, 2);
  });

  it("reserves no time when there is no limit on it, and charges what has passed", async () => {
    const budget = budgetOf({});
    const before = performance.now();
    const stop = startClock(budget, assert.ifError);
    assert.ok(budget.spent.seconds <= (performance.now() - before) / 1000);
    await setTimeout(30);
    stop();
    assert.ok(budget.spent.seconds > 0.02 && budget.spent.seconds <= (performance.now() - before) / 1000);
  });

  it("is never passed by calls in flight together, and stops only when the next could not fit", async () => {
    const usages = fc.array(fc.record({ input: fc.nat(300), output: fc.nat(100), turns: fc.nat(3) }), {
      minLength: 16,
      maxLength: 40,
    });
    await fc.assert(
      fc.asyncProperty(usages, fc.nat(8000), async (calls, tokens) => {
        const budget = budgetOf({ tokens });
        let billed = 0;
        const results = await Promise.allSettled(
          calls.map(({ turns, ...usage }) =>
            call(budget, model, request, async () => {
              billed += usage.input + usage.output;
              assert.ok(billed <= budget.spent.tokens && budget.spent.tokens <= tokens);
              for (let turn = 0; turn < turns; turn++) await setImmediate();
              return replying(usage)();
            }),
          ),
        );
        assert.equal(budget.spent.tokens, billed);
        for (const result of results.filter(({ status }) => status === "rejected")) {
          assert.ok(result.reason instanceof BudgetExhausted && tokens - billed < 700, result.reason);
        }
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("counts the worst case when the bill is unknown, and no tokens when the provider turned the call away", async () => {
    const spentOn = async (send) => {
      const budget = budgetOf({ calls: 1 });
      await call(budget, model, request, send).catch(() => {});
      return budget.spent;
    };
    const failing = (kind) => () => Promise.reject(new ModelError(kind, "no", 0));
    const unknown = await spentOn(replying(null));
    assert.ok(unknown.tokens > 400);
    assert.deepEqual(await spentOn(failing("connection")), unknown);
    assert.deepEqual(await spentOn(replying({ input: 5 })), unknown);
    assert.deepEqual(await spentOn(failing("rate-limited")), { usd: 0, tokens: 0, calls: 1, seconds: 0 });
  });

  it("refuses a model of unknown price under a money limit, and caps a model that has no cap", async () => {
    await assert.rejects(call(budgetOf({ usd: 1 }), { name: "new" }, request, assert.fail), /price of new is unknown/);
    let sent;
    await call(budgetOf({ tokens: 1e4 }), { name: "new" }, request, (capped) => replying(((sent = capped), null))());
    assert.equal(sent.maxTokens, 4096);
  });

  it("is never passed by a conversation, however dense its new text, and uses nearly all", async () => {
    const turns = fc.array(fc.record({ length: fc.nat(500), density: fc.constantFrom(0.2, 1), output: fc.nat(3000) }), {
      minLength: 60,
      maxLength: 60,
    });
    await fc.assert(
      fc.asyncProperty(turns, fc.integer({ min: 2000, max: 50_000 }), async (all, tokens) => {
        const [budget, messages] = [budgetOf({ tokens }), [] as object[]];
        let [input, billed] = [20, 0];
        const talk = async () => {
          for (const { length, density, output } of all) {
            messages.push({ role: "user", text: "x".repeat(length) });
            input += Math.floor(length * density) + 4;
            const { message, usage } = await call(budget, { name: "m", maxTokens: 3000 }, { messages }, (capped) => {
              const counts = { input, output: Math.min(output, capped.maxTokens ?? 3000) };
              billed += counts.input + counts.output;
              return replying(counts)();
            });
            // The reply's reasoning goes back with it.
            messages.push(message);
            input += usage!.output;
          }
        };
        await assert.rejects(talk, BudgetExhausted);
        assert.ok(billed <= tokens && tokens - billed < input + 1024 + 800, `${billed} of ${tokens}`);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("waits for the reservations of another connection, but not for those that a killed process left", async () => {
    const files = [ledgerFile("shared"), ledgerFile("shared")];
    const [one, other] = files.map((file) => budgetOf({ tokens: 1000 }, new Ledger("shared", file)));
    const usage = { input: 10, output: 10 };
    await Promise.all([
      call(one, model, request, () => setTimeout(50).then(replying(usage))),
      call(other, model, request, replying(usage)),
    ]);
    assert.equal(other.spent.tokens, 40);
    one.charge(({ reservations }) => {
      const amount = { usd: 0, tokens: 900, calls: 1, seconds: 0 };
      return (reservations.lost = { amount, until: Date.now() + 100 }).amount;
    });
    await assert.rejects(call(other, model, request, assert.fail), /940 used/);
    for (const file of files) file.close();
  });
});
