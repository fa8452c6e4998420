import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { compare } from "../../lib/analysis/compare.js";
import { openRun } from "../../lib/evolution/evolve.js";
import { scripted } from "../support/scripted.js";
import { closeRuns, curveTask, fitAt, newDir, programOf, start, tracked, warningsOf } from "../support/tasks.js";

const small = { batch: 4, workers: 1 };
const pair = { plain: {}, greedy: { selection: "hill-climbing" } } as const;
const withoutPlaces = ({ variants }) =>
  variants.map((each) => ({ ...each, runs: each.runs.map(({ dir, ...run }) => run) }));

describe("compare", function () {
  this.timeout(300_000);
  afterEach(closeRuns);

  it("runs the two baselines by default, and counts only the candidates up to the goal", async () => {
    const task = curveTask({ heldOut: fitAt([5]) });
    const result = await compare(task, { dir: newDir(), seeds: [3, 7], until: { candidates: 10 }, ...small });
    const selections = { evolution: "power-law", "hill-climbing": "hill-climbing", independent: "independent" };
    assert.deepEqual(
      result.variants.map(({ name }) => name),
      Object.keys(selections),
    );
    for (const { name, runs, curve, score } of result.variants) {
      for (const { seed, dir, id, score, heldOut } of runs) {
        const run = tracked(await openRun(dir));
        assert.deepEqual([run.settings.seed, run.settings.selection], [seed, selections[name]]);
        const all = run.candidates();
        assert.equal(all.length, 13);
        assert.equal(score, Math.max(...all.slice(0, 10).map((each) => each.score ?? -Infinity)));
        assert.deepEqual([score, heldOut], [run.candidate(id).score, run.candidate(id).heldOut.score]);
      }
      assert.ok(Math.abs(score.mean - (runs[0].score + runs[1].score) / 2) < 1e-12);
      const initial = (await task.try(programOf("x * 1.5"))).score;
      assert.deepEqual(curve[0], { candidates: 1, mean: initial, low: initial, high: initial });
      assert.deepEqual(curve.at(-1), { candidates: 10, ...score });
    }
    assert.equal(result.conclusion, "Two seeds cannot show a difference: use 3 or more.");
  });

  it("tells a real difference from none (scripted models)", async () => {
    const giving = (name, base) =>
      scripted((_, i) => `\`\`\`ts\n${programOf(`${base} + ${i} / 1000`)}\`\`\``, { name });
    const task = curveTask({
      evaluate: (program) => program.call("f", 0),
      heldOut: async (program) => ((await program.call("f", 0)) > 15 ? NaN : 1),
    });
    const variants = { a: {}, same: { model: giving("b", 10) }, high: { model: giving("c", 20) } };
    const options = { seeds: 3, until: { generation: 1 }, model: giving("a", 10), variants, ...small };
    const { conclusion } = await compare(task, { dir: newDir(), ...options });
    assert.match(
      conclusion,
      /^In training, "high" did better than "a"; 3 seeds show no difference between "a" and "same"\./,
    );
    assert.match(
      conclusion,
      /held-out cases, 3 seeds show no difference between "a" and "same"\. For "high", the best .* failed/,
    );
  });

  it("stops at an interrupt, and goes on to the result of an unbroken comparison", async () => {
    let calls = 0;
    const evaluate = (program) => {
      if (++calls === 14) process.emit("SIGINT");
      return fitAt([1, 2, 3])(program);
    };
    const options = { dir: newDir(), seeds: 1, variants: pair, until: { generation: 2 }, ...small };
    // Mocha aborts its run on SIGINT.
    const listeners = process.listeners("SIGINT");
    process.removeAllListeners("SIGINT");
    await assert
      .rejects(compare(curveTask({ evaluate }), options), /Interrupted/)
      .finally(() => listeners.forEach((each) => process.on("SIGINT", each)));
    assert.equal(calls, 14);
    const resumed = await compare(curveTask(), { ...options, until: { generation: 3 } });
    const unbroken = await compare(curveTask(), { ...options, until: { generation: 3 }, dir: newDir() });
    assert.deepEqual(withoutPlaces(resumed), withoutPlaces(unbroken));

    const changed = { ...pair, greedy: { selection: "beam" } } as const;
    await assert.rejects(
      compare(curveTask(), { ...options, variants: changed }),
      /"greedy" was run with selection "hill/,
    );
    await (await start(curveTask(), { dir: resumed.variants[0].runs[0].dir, ...small })).inject(programOf("x * x"));
    await assert.rejects(compare(curveTask(), { ...options, until: { generation: 4 } }), /steered by hand \(inject\)/);
    assert.deepEqual((await compare(curveTask(), { ...options, until: { generation: 3 } })).variants, resumed.variants);
  });

  it("holds all its runs to one budget, whatever variants come later (scripted model)", async () => {
    const model = scripted();
    const options = { dir: newDir(), seeds: 3, variants: pair, until: { generation: 1 }, model, ...small };
    await warningsOf(async () => {
      const result = await compare(curveTask(), { ...options, budget: { calls: 10 } });
      assert.deepEqual([model.prompts.length, result.spent.calls, result.seeds], [10, 10, [1]]);
      assert.match(result.conclusion, /^The budget ran out after 1 of 3 seeds/);
      const more = compare(curveTask(), { ...options, variants: { fresh: {}, ...pair } });
      await assert.rejects(more, /budget ran out before every variant/);
    });
    assert.equal(model.prompts.length, 10);
    const raised = await compare(curveTask(), { ...options, seeds: 2, budget: { calls: 30 } });
    assert.deepEqual([raised.seeds, raised.spent.calls], [[1, 2], model.prompts.length]);
  });

  it("refuses bad options before it writes anything", async () => {
    const dir = newDir();
    for (const [options, message] of [
      [{ until: undefined }, /until is missing/],
      [{ until: { seconds: 5 } }, /unknown option seconds in until/],
      [{ until: { candidates: 1 } }, /no room for a proposal/],
      [{ until: { generation: 2 }, variants: { a: {}, b: { batch: 3 } } }, /batches differ/],
      [{ seeds: [1, 1] }, /a seed is given twice/],
      [{ seeds: 0 }, /seeds/],
      [{ seed: 1 }, /give seeds, not seed/],
      [{ budget: { dollars: 1 } }, /unknown option dollars in budget/],
      [{ variants: { a: {} } }, /at least two/],
      [{ variants: { a: {}, b: { island: 1 } } }, /variant "b": unknown option island/],
      [{ variants: { a: {}, b: { budget: { usd: 1 } } } }, /budget is set for the whole comparison/],
      [{ variants: { "a b": {}, "A/B": {} } }, /also gives the folder a-b/],
    ] as [object, RegExp][]) {
      await assert.rejects(compare(curveTask(), { dir, until: { candidates: 9 }, ...options }), message);
    }
    assert.ok(!existsSync(dir));
  });
});
