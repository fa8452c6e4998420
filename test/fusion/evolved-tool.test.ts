import assert from "node:assert/strict";
import { openSkills } from "../../lib/agent/skills/open.js";
import { addEvolvedTool } from "../../lib/fusion/evolved-tool.js";
import { scratch } from "../support/scratch.js";
import { closeRuns, curveTask, programOf, start } from "../support/tasks.js";

const draft = { name: "curve", description: "The curve.", examples: [{ input: 0, output: 0, tolerance: 100 }] };

describe("addEvolvedTool", function () {
  this.timeout(120_000);
  let skills;
  beforeEach(async () => (skills = await openSkills(scratch())));
  afterEach(() => (skills.close(), closeRuns()));

  it("makes a version of each program, once, that computes what the run scored", async () => {
    const run = await start();
    await addEvolvedTool(skills, run, draft);
    await run.until({ generation: 3 });
    const { version, origin } = await addEvolvedTool(skills, run, draft);
    assert.deepEqual(
      [version, origin.by, origin.run, origin.candidate],
      [2, "evolution", run.history.runId, run.best().id],
    );
    assert.equal((await addEvolvedTool(skills, run, draft)).version, 2);
    let error = 0;
    for (const x of [1, 2, 3]) error += Math.abs((await skills.call("curve", x)) - (x * x + Math.PI));
    assert.equal(-error, run.best().score);
  });

  it("takes a Python program", async () => {
    const run = await start(curveTask({ language: "python", initial: "def f(x):\n    return 7 * x\n" }));
    await addEvolvedTool(skills, run, {
      ...draft,
      adapter: "from evolved.main import f\ndef run(x):\n    return -f(x)\n",
    });
    assert.equal(await skills.call("curve", 2), -14);
  });

  it("goes through admission, and takes no failed candidate", async () => {
    const run = await start();
    const examples = [{ input: 2, output: 4 }];
    await assert.rejects(addEvolvedTool(skills, run, { ...draft, examples }), /should be 4, but is 3/);
    const { id } = await run.inject(programOf("y"));
    await assert.rejects(addEvolvedTool(skills, run, { ...draft, candidate: id }), /failed \(error\)/);
    await assert.rejects(addEvolvedTool(run as any, skills, draft), /expected skills/);
    assert.deepEqual(skills.list(), []);
  });

  it("takes a program of several files, directly or through an adapter", async () => {
    const initial = {
      "src/f.ts": `import { k } from "./k.js";\n${programOf("k * x")}`,
      "src/k.ts": "export const k = 7;",
    };
    const run = await start(curveTask({ initial }));
    await addEvolvedTool(skills, run, draft);
    assert.equal(await skills.call("curve", 2), 14);
    const adapter = 'import { f } from "./evolved/src/f.js";\nexport const run = (x) => -f(x);';
    await addEvolvedTool(skills, run, { ...draft, adapter });
    assert.equal(await skills.call("curve", 2), -14);
  });
});
