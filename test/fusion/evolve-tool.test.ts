import assert from "node:assert/strict";
import { signTest } from "../../lib/agent-eval/sign-test.js";
import { openRun } from "../../lib/evolution/evolve.js";
import { evolveTool } from "../../lib/fusion/evolve-tool.js";
import { contestOf, recordLook } from "../../lib/fusion/promotion.js";
import { reviewTools } from "../../lib/fusion/review-tools.js";
import { call, opener, resultOf, script } from "../support/agents.js";
import { block } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";
import { scripted } from "../support/scripted.js";
import { codeOf, failures, isOldRight, libraries, OLD, parcels, RIGHT } from "./parcels.js";

const heldOut = parcels("held out", 30);
const options = (more = {}) => ({ dir: scratch(), heldOut, workers: 1, ...more });
const proposing = (expression) => ({ model: scripted(() => block(OLD, expression)), batch: 1, generations: 1 });
const table = JSON.stringify(Object.fromEntries(failures.map(({ input, output }) => [input.litres, output])));

describe("evolveTool", function () {
  this.timeout(300_000);
  const [library, open] = [libraries(), opener()];

  it("gains on held-out cases with the built-in mutator, and an open agent's next call uses the new version", async () => {
    const skills = await library();
    const { input, output } = failures[0];
    const ask = call("call_tool", { name: "billed", input });
    const agent = await open({ skills, model: script({ main: [ask, "Done.", ask, "Done."] }) });
    await agent.run("Before.");

    const given = options();
    const result = await evolveTool(skills, "billed", given);
    assert.ok(result.promoted, result.reason);
    assert.equal(result.heldOut!.before, heldOut.filter(isOldRight).length);
    const { origin, tool } = skills.get("billed", 2);
    const evolved = new Function(tool!.code.replace("export", "return").replaceAll(": number", ""))();
    const right = heldOut.filter(({ input, output }) => evolved(input.kg, input.litres) === output).length;
    assert.equal(result.heldOut!.after, right);
    assert.ok(right > result.heldOut!.before);

    await agent.run("After.");
    assert.notEqual(resultOf(agent, "main.1.1"), String(output));
    assert.equal(resultOf(agent, "main.3.1"), String(output));
    const run = await openRun(result.dir);
    assert.equal(run.candidate(origin.candidate as string).origin, "mutator");
    assert.ok(run.candidates().every((candidate) => candidate.heldOut === null));
    await run.close();
    assert.match((await evolveTool(skills, "billed", given)).reason, /passes all 5 known cases already/);
    assert.equal(skills.versions("billed").length, 2);
  });

  it("promotes neither a version that overfits nor one that ties, and counts each new look", async () => {
    const skills = await library();
    const given = options(proposing(`${table}[litres] ?? 8`));
    const overfit = await evolveTool(skills, "billed", given);
    assert.ok(overfit.heldOut!.after < overfit.heldOut!.before, overfit.reason);
    assert.deepEqual(await evolveTool(skills, "billed", given), overfit);
    const prompts = (given as any).model.prompts.join();
    assert.ok(prompts.includes(JSON.stringify(failures[0].input)));
    assert.ok(heldOut.every(({ input }) => !prompts.includes(JSON.stringify(input))));

    const others = heldOut.filter(({ input }) => !failures.some((seen) => seen.input.litres === input.litres));
    const tie = await evolveTool(
      skills,
      "billed",
      options({ ...proposing(`${table}[litres] ?? ${OLD}`), heldOut: others }),
    );
    assert.deepEqual([tie.heldOut!.wins, tie.heldOut!.losses, tie.heldOut!.p, tie.heldOut!.look], [0, 0, 1, 2]);
    assert.deepEqual([overfit.promoted, tie.promoted, skills.versions("billed").length], [false, false, 1]);
  });

  it("judges the current version by real calls, which have more than a run's sandbox", async () => {
    const code = codeOf(`kg > 9 ? Math.ceil(kg) + new URL("a:b").hash.length : ${OLD}`);
    const skills = await library({ code, reported: false });
    skills.report("billed", { input: { kg: 1, litres: 30 }, expected: 6 });
    const heavy = Array.from({ length: 12 }, (_, i) => ({ input: { kg: 10 + i, litres: 1 }, output: 10 + i }));
    // It is wrong on the last case, and the current version on none.
    const model = scripted(() => block(code.split("\n")[2], `  return kg > 20 ? 0 : ${RIGHT};`));
    const result = await evolveTool(skills, "billed", options({ model, batch: 1, generations: 1, heldOut: heavy }));
    assert.deepEqual([result.promoted, result.heldOut!.before, result.heldOut!.after], [false, 12, 11]);
    assert.deepEqual([skills.usage("billed").length, skills.failures("billed").length], [0, 1]);
  });

  it("spends nothing on cases that contradict each other, or on a tool that does not work in a run", async () => {
    const given: any = options(proposing(RIGHT));
    const torn = await library();
    torn.report("billed", { input: { kg: 7.2, litres: 10 }, expected: 9 });
    assert.match((await evolveTool(torn, "billed", given)).reason, /Two examples .* expect 8 and 9/);
    const needy = await library({ code: codeOf(`${OLD} + new URL("a:b").hash.length`) });
    assert.match((await evolveTool(needy, "billed", given)).reason, /a run lacks.*URL/);
    assert.equal(given.model.prompts.length, 0);
  });

  for (const moment of ["the search", "admission"]) {
    it(`leaves in place a version that was added during ${moment}`, async () => {
      const skills = await library();
      const add = skills.add.bind(skills);
      const byHand = () => add({ ...skills.draft("billed"), code: codeOf(`0 + ${RIGHT}`) });
      const model = scripted(() => block(OLD, RIGHT));
      const { complete } = model;
      if (moment === "admission") skills.add = (...args) => byHand().then(() => add(...args));
      else model.complete = (...args) => byHand().then(() => complete(...args));
      const few = heldOut.filter((parcel) => !isOldRight(parcel)).slice(0, 6);
      const result = await evolveTool(skills, "billed", options({ model, batch: 1, generations: 1, heldOut: few }));
      assert.deepEqual([result.promoted, result.version, skills.get("billed").origin.by], [false, 2, "human"]);
      assert.match(result.reason, /meanwhile/);
    });
  }

  it("does not look at held-out cases for a program that fails a known one", async () => {
    const result = await evolveTool(await library(), "billed", options(proposing("Math.ceil(kg)")));
    assert.deepEqual([result.promoted, result.heldOut], [false, null]);
    assert.match(result.reason, /still fails 4 of 5/);
  });

  it("evolves a Python tool, and keeps an example that must fail", async () => {
    const code =
      "import math\ndef run(kg, litres):\n    assert kg > 0, 'no weight'\n    return math.ceil(max(kg, litres / 6))\n";
    const examples = [
      { input: { kg: 2, litres: 1 }, output: 2 },
      { input: { kg: 0, litres: 1 }, error: "no weight" },
    ];
    const skills = await library({ language: "python", code, examples });
    const model = scripted(() => block("litres / 6", "litres / 5"));
    const few = heldOut.filter((parcel) => !isOldRight(parcel)).slice(0, 6);
    const result = await evolveTool(skills, "billed", options({ model, batch: 1, generations: 1, heldOut: few }));
    assert.ok(result.promoted, result.reason);
  });

  it("refuses held-out cases that are repeats or training cases, and a tool with state", async () => {
    const skills = await library();
    const stale = [...failures, ...Array(10).fill(heldOut[0])];
    await assert.rejects(evolveTool(skills, "billed", options({ heldOut: stale })), /at least 6 .* but has 1/);
    await assert.rejects(evolveTool(skills, "billed", { dir: scratch() } as any), /heldOut is missing/);
    await assert.rejects(evolveTool(await library({ profile: { state: true } }), "billed", options()), /or state/);
  });

  it("is proposed when a tool degrades, and started only where allowed", async () => {
    const skills = await library({ reported: false, parameters: { type: "object" } });
    for (const input of [1, 2, 3]) await assert.rejects(skills.call("billed", input));
    for (const { input } of failures) await skills.call("billed", input);
    assert.deepEqual(await reviewTools(skills), []);
    for (const { input, output } of failures) skills.report("billed", { input, expected: output });

    const [proposed] = await reviewTools(skills);
    assert.match(proposed.proposal, /wrong in 4 of its last 4 calls\. Evolve it/);
    assert.deepEqual([proposed.evolution, skills.get("billed").version], [null, 1]);
    await assert.rejects(reviewTools(skills, { allow: { biled: options() } }), /no skill "biled"/);
    const [started] = await reviewTools(skills, { allow: { billed: options(proposing(RIGHT)) } });
    assert.deepEqual([started.evolution!.promoted, skills.get("billed").version], [true, 2]);
    assert.deepEqual(await reviewTools(skills), []);
  });

  it("does not call a tool degraded that was as bad before", async () => {
    const skills = await library();
    for (const { input } of [...failures.slice(0, 3), ...failures.slice(0, 3)]) await skills.call("billed", input);
    assert.deepEqual(await reviewTools(skills, { window: 3 }), []);
  });

  it("tests signs as counting does, and spends at most 5% over all looks", () => {
    for (let wins = 0; wins <= 10; wins++) {
      const asGood = Array.from({ length: 1024 }, (_, i) => i.toString(2).replaceAll("0", "").length >= wins);
      assert.ok(Math.abs(signTest(wins, 10 - wins) - asGood.filter(Boolean).length / 1024) < 1e-12);
    }
    assert.ok(Math.abs(signTest(2501, 2500) - 0.5) < 1e-6);
    const thresholds = Array.from({ length: 1000 }, (_, i) => contestOf([], [], i + 1).threshold);
    assert.ok(thresholds.reduce((sum, each) => sum + each) <= 0.05);
    const path = `${scratch()}/looks.db`;
    const looks = [
      ["a", "xy"],
      ["b", "yz"],
      ["a", "xy"],
      ["c", "uv"],
    ];
    assert.deepEqual(
      looks.map(([contest, cases]) => recordLook(path, "t", contest, [...cases])),
      [1, 2, 1, 1],
    );
  });
});
