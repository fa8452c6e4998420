import assert from "node:assert/strict";
import { setImmediate, setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { Budget, BudgetExhausted } from "../../lib/models/budget.js";
import { ModelError } from "../../lib/models/model.js";
import { costOf } from "../../lib/models/spend.js";

let budgets = 0;

function budgetOf(limits) {
  const total = { usd: 0, tokens: 0, calls: 0, seconds: 0 };
  const add = (amount) => Object.keys(total).forEach((key) => (total[key] += amount[key]));
  return new Budget({
    id: String(budgets++),
    limits: () => limits,
    total: () => ({ ...total }),
    add,
    exclusively: (work) => work(),
  });
}

const model = { name: "m", price: { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 }, maxTokens: 100 };
const request = { messages: [{ role: "user", text: "x".repeat(300) }] };
const replying = (usage) => async () => ({ outcome: "complete", message: { role: "assistant", text: "" }, usage });

describe("Budget", () => {
  it("prices plain, cached and long prompts", () => {
    // 600 × 2 + 300 × 0.2 + 100 × 2.5 + 50 × 10 = 2010 millionths of a dollar.
    assert.equal(costOf(model, { input: 1000, output: 50, cacheRead: 300, cacheWrite: 100 }).usd, 0.00201);
    assert.equal(costOf(model, { input: 1e6, output: 0 }).usd, 4);
  });

  it("reserves no time when there is no limit on it, and charges what has passed", async () => {
    const budget = budgetOf({});
    const before = performance.now();
    const stop = budget.startClock(assert.ifError);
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
            budget.call(model, request, async () => {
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
      const budget = budgetOf({});
      await budget.call(model, request, send).catch(() => {});
      return budget.spent;
    };
    const failing = (kind) => () => Promise.reject(new ModelError(kind, "no"));
    const unknown = await spentOn(replying(null));
    assert.ok(unknown.tokens > 400);
    assert.deepEqual(await spentOn(failing("connection")), unknown);
    assert.deepEqual(await spentOn(failing("rate-limited")), { usd: 0, tokens: 0, calls: 1, seconds: 0 });
  });

  it("refuses a model of unknown price under a money limit, and caps a model that has no cap", async () => {
    await assert.rejects(budgetOf({ usd: 1 }).call({ name: "new" }, request, assert.fail), /price of new is unknown/);
    let sent;
    await budgetOf({ tokens: 1e4 }).call({ name: "new" }, request, (capped) => replying(((sent = capped), null))());
    assert.equal(sent.maxTokens, 4096);
  });
});
