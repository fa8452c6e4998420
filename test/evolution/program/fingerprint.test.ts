import assert from "node:assert/strict";
import { fingerprint } from "../../../lib/evolution/program/fingerprint.js";
import { block } from "../../support/model-server.js";
import { scripted } from "../../support/scripted.js";
import { closeRuns, curveTask, start, warningsOf } from "../../support/tasks.js";

const alike = (a, b, path = "main.ts") => fingerprint({ [path]: a }) === fingerprint({ [path]: b });

describe("near-duplicates", () => {
  afterEach(closeRuns);

  it("differ only in comments, layout, spelling of numbers or local names", () => {
    assert.ok(alike("const a = x * 1.50; return a;", "/* new */ const total=x*1.5;\n  return total; // why"));
    assert.ok(alike("a = 1\n\nb = 2  \n", "a = 1\nb = 2\n", "main.py"));
  });

  it("are not programs that behave differently", () => {
    const pairs = [
      ["const a = 1, c = 3; const b = 2; f(a - b)", "const a = 1, c = 3; const b = 2; f(b - a)"],
      ['f("a  b")', 'f("a b")'],
      ['f("//x")', 'f("//y")'],
      ["s.split(/a b/)", "s.split(/ab/)"],
      ["const max = 1; Math.max(max, 2)", "const min = 1; Math.min(min, 2)"],
      ["const a = 1; return { a }", "const b = 1; return { b }"],
      ["export const a = 1", "export const b = 1"],
      ["a + ++b", "a++ + b"],
      ["x * 1e-3", "x * 1e3"],
    ];
    for (const [a, b] of pairs) assert.ok(!alike(a, b), a);
    assert.ok(!alike("if a:\n  b\n  c", "if a:\n  b\nc", "main.py"));
  });

  it("cost no evaluation unless asked, and a person may still add one", async () => {
    const model = scripted((_, i) => block("1.5;", `1.50; // take ${i}`));
    let evaluations = 0;
    const task = curveTask({ evaluate: ({ code }) => (evaluations++, code.length), recheck: "reopen" });
    const run = await start(task, { model });
    await warningsOf(() => run.step());
    const [initial, twin] = run.candidates();
    assert.deepEqual([evaluations, twin.status, twin.reason.includes(initial.id)], [2, "near-duplicate", true]);
    assert.equal((await run.inject(twin.code)).id, run.best().id);
    await (await start(task, { model, rejectSimilar: false })).step();
    assert.equal(evaluations, 2 + 1 + 2 + 6 + 1);
  });
});
