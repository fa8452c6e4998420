import assert from "node:assert/strict";
import { simplification } from "../../../../lib/views/run/simplification.js";
import { closeRuns, curveTask, newDir, programOf, start, tracked } from "../../../support/tasks.js";

const BLOATED = `// EVOLVE-BLOCK-START
export function f(x: number) {
  const unused = 4 * x;
  let ripple = 0;
  ripple += 0 * Math.sin(x);
  if (x > 100) return 0;
  return 1 * x * x + ripple + 3 + 0.125;
}
// EVOLVE-BLOCK-END
`;

/** Minus the distance of f from x² + 3.125 at one point. */
const missAt = (x) => async (program) => -Math.abs((await program.call("f", x)) - (x * x + 3.125));

async function begin(initial, fields = {}, options = {}) {
  const run = await start(curveTask({ initial, evaluate: missAt(3), ...fields }), options);
  return { run, id: run.best().id };
}

describe("run.simplify", function () {
  this.timeout(300_000);
  afterEach(closeRuns);

  it("removes what does not pay, says what the rest is worth, and records a child", async () => {
    const { run, id } = await begin(BLOATED);
    const result = await run.simplify(id);
    const { candidate, parts, complete } = result;
    assert.equal(candidate.code, programOf("x * x + 3 + 0.125"));
    assert.deepEqual(Object.fromEntries(parts.map(({ text, worth }) => [text, worth])), {
      "x * x": 9,
      x: 6,
      3: 3,
      0.125: 0.125,
    });
    assert.deepEqual([candidate.parents, candidate.origin, candidate.score, complete], [[id], "simplifier", 0, true]);
    assert.deepEqual([run.best().id, run.summary().stall, run.candidates().length], [candidate.id, 0, 2]);
    assert.match(String(simplification(result)), /^Removed \d parts[^]*- {2}const unused[^]*\n +9 +term +x \* x +3\n/);

    const again = await run.simplify(candidate.id);
    assert.deepEqual([again.candidate.id, again.removed, run.candidates().length], [candidate.id, [], 2]);
    const fork = await tracked(await run.fork(newDir())).step();
    assert.deepEqual(fork.candidates(), (await run.step()).candidates());
  });

  it("gives the same after an interrupt, with other workers, and on a repeat, which evaluates nothing", async () => {
    const seen = [];
    const evaluate = (program) => {
      if (seen.push(program.code) === 6) process.emit("SIGINT");
      return missAt(3)(program);
    };
    const { run, id } = await begin(BLOATED, { evaluate, recheck: "reopen" });
    // Mocha aborts its run on SIGINT.
    const listeners = process.listeners("SIGINT");
    process.removeAllListeners("SIGINT");
    await assert
      .rejects(run.simplify(id), /Interrupted/)
      .finally(() => listeners.forEach((each) => process.on("SIGINT", each)));
    assert.deepEqual([seen.length, run.candidates().length], [6, 1]);

    const result = await run.simplify(id);
    // Beside those tried: the initial program twice, and the one that was interrupted.
    assert.equal(seen.length, result.evaluations + 3);
    assert.deepEqual(await run.simplify(id), result);
    assert.deepEqual([seen.length, run.candidates().length], [result.evaluations + 3, 2]);
    assert.deepEqual(await (await begin(BLOATED, {}, { workers: 3 })).run.simplify(id), result);
  });

  it("counts the tolerance in all, and keeps one of two parts that stand in for each other", async () => {
    const { run, id } = await begin(programOf("Math.max(x * x, x * x) + 2.75 + 0.125 + 0.25"));
    assert.equal((await run.simplify(id, { tolerance: 0.3 })).candidate.code, programOf("x * x + 2.75 + 0.25"));
    const twice = await begin(
      "export function f(x: number) {\n  let y = 0;\n  y = 12.125;\n  y = 12.125;\n  return y;\n}\n",
    );
    assert.equal((await twice.run.simplify(twice.id)).candidate.code.match(/12\.125/g).length, 1);
  });

  it("goes by training scores alone, and shows what that cost on the held-out cases", async () => {
    const { run, id } = await begin(programOf("x > 5 ? x * x + 3.125 : 12.125"), { heldOut: missAt(10) });
    const { original, candidate } = await run.simplify(id);
    assert.deepEqual([original.heldOut.score, candidate.score], [0, 0]);
    assert.deepEqual([candidate.code, candidate.heldOut.score], [programOf("12.125"), -91]);
  });

  it("keeps to its limit on evaluations, and says so", async () => {
    let calls = 0;
    const evaluate = (program) => (calls++, missAt(3)(program));
    const { run, id } = await begin(BLOATED, { evaluate, recheck: "reopen" });
    const result = await run.simplify(id, { evaluations: 4 });
    assert.deepEqual([calls, result.evaluations, result.complete, result.candidate.score], [6, 4, false, 0]);
    assert.match(String(simplification(result)), /more might go[^]*unmeasured/);
  });

  it("names what it cannot do", async () => {
    const { run, id } = await begin(BLOATED);
    await assert.rejects(run.simplify(id, { tolerance: -1 }), /simplify: tolerance/);
    await assert.rejects(run.simplify(run.best() as any), /Expected a candidate's id/);
    await assert.rejects(run.simplify((await run.inject("(")).id), /failed \(syntax\)/);
    const long = await run.inject(`${BLOATED}// ${"x".repeat(100_000)}`);
    await assert.rejects(run.simplify(long.id), /cannot be simplified: .* the limit is 100000/);
  });
});
