import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { defineTask } from "../../../lib/evolution/define-task.js";
import { objectView } from "../../../lib/views/objects.js";
import { report } from "../../../lib/views/report/report.js";
import { scripted } from "../../support/scripted.js";
import { closeRuns, start } from "../../support/tasks.js";

describe("the values of a task's env (scripted model)", () => {
  afterEach(closeRuns);

  it("reach its programs, but no prompt, history, view or report", async () => {
    const value = `mulberry ${"and more ".repeat(10)}end`;
    const program = (body) => `import os\n\ndef f():\n    ${body}\n`;
    const task = defineTask({
      ...{ name: "env", goal: "", language: "python", env: { PHRASE: value } },
      initial: program('return [os.environ["PHRASE"]]'),
      async evaluate(candidate) {
        const result: any = await candidate.call("f");
        if (!Array.isArray(result)) return result;
        return { score: result[0].length, feedback: `got ${result}`, metrics: { [result[0]]: 1 }, artifact: result };
      },
    });
    const model = scripted(() => "No idea.");
    const run = await start(task, { model, batch: 1 });
    const raised = await run.inject(program('raise ValueError(os.environ["PHRASE"])'));
    const returned = await run.inject(program('return os.environ["PHRASE"]'));
    await run.step();
    assert.deepEqual([run.best().score, run.best().feedback, run.artifact()], [value.length, "got [env]", ["[env]"]]);
    for (const { reason } of [raised, returned]) assert.match(reason, /\[env\]/);
    const shown = [JSON.stringify(model.prompts), report(run).markup, objectView(task).markup, inspect(task)];
    assert.match(shown[0], /got \[env\]/);
    await run.close();
    const stored = readdirSync(run.dir).map((name) => readFileSync(join(run.dir, name), "latin1"));
    for (const text of [...shown, ...stored]) assert.ok(!text.includes("mulberry"));
  });
});
