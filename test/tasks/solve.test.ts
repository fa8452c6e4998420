import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { rules } from "../../lib/solver/rules.js";
import { solve } from "../../lib/tasks/solve.js";
import { assertClose } from "../solver/support.js";

describe("solve", () => {
  it("finds Kuhn's known equilibrium", async () => {
    const solution = await solve("kuhn_poker", { iterations: 5000 });
    const { game, rule, nodes, infosets, curve, values, policy } = solution;
    assert.deepEqual([game, rule, nodes, infosets, curve], ["kuhn_poker(players=2)", "cfr+", 58, [6, 6], []]);
    assertClose(values[0], -1 / 18, 1e-5);
    assertClose(policy["P1 Q bet"].bet, 1 / 3, 1e-2);
    assertClose(policy["P0 K"].bet, 3 * policy["P0 J"].bet, 1e-2);
    assert.ok(!("policy" in JSON.parse(JSON.stringify(solution))));
  });

  it("gives one curve for a rule's name, its text and a candidate", async () => {
    const run = (rule: any) => solve("leduc_poker", { rule, iterations: 50, curve: true, parameters: { gamma: 3 } });
    const named = await run("DCFR");
    assert.deepEqual(
      named.curve.map((point) => point.iteration),
      [1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50],
    );
    assertClose(named.curve[0].exploitability, 4.74722222222222 / 2, 1e-12);
    const code = rules.source("dcfr");
    for (const rule of [`\uFEFF${code.replaceAll("\n", "\r\n")}`, { code, id: "c1" }]) {
      const custom = await run(rule);
      assert.equal(custom.rule, "custom");
      assert.deepEqual(custom.curve, named.curve);
    }
  });

  it("runs a rule's text on a game too large for one message to the sandbox", async function () {
    this.timeout(300_000);
    const run = (rule: string) => solve("leduc_poker(players=3)", { rule, iterations: 4 });
    assert.equal((await run(rules.source("cfr+"))).nashConv, (await run("cfr+")).nashConv);
  });

  it("names a mistake", async () => {
    await assert.rejects(solve("kuhn_poker", { rule: "best" }), /Unknown rule "best". The rules are cfr, cfr\+, lcfr/);
    await assert.rejects(solve("kuhn_poker", { iterations: 1.5 }), /iterations/);
    await assert.rejects(solve("kuhn_poker", { rule: "dcfr", parameters: { alfa: 1 } }), /no parameter 'alfa'/);
    await assert.rejects(solve("kuhn_poker", { rule: "export function (" }), /The rule failed \(syntax\)/);
    await assert.rejects(solve("go"), /Unknown game/);
  });

  it("leaves the caller's thread free, and stops on SIGINT", async () => {
    // The child can signal itself only if its thread is free, and can end only if the endless solves have stopped.
    const script = `
      import { solve } from ${JSON.stringify(new URL("../../dist/tasks/solve.js", import.meta.url))};
      for (const rule of ["cfr", ${JSON.stringify(rules.source("cfr"))}]) {
        setTimeout(() => process.kill(process.pid, "SIGINT"), 1000);
        await solve("kuhn_poker", { rule, iterations: 1e10 }).catch((error) => console.log(error.name));
      }`;
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
      timeout: 50_000,
    });
    assert.equal(stdout, "Interrupted\nInterrupted\n");
  });
});
