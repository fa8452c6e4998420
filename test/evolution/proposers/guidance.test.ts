import assert from "node:assert/strict";
import { applyRewrite } from "../../../lib/evolution/proposers/prompting/rewrite.js";
import { adding, numberFrom, scripted } from "../../support/scripted.js";
import { closeRuns, curveTask, programOf, start } from "../../support/tasks.js";

const fence = (code) => "```ts\n" + code + "```";

describe("steering a model (scripted)", () => {
  afterEach(closeRuns);

  it("previews the very prompt that is then sent, with hints and the user's edit", async () => {
    const model = scripted();
    const prompt = { edit: (draft, { parent }) => ({ ...draft, user: `${draft.user}\nParent: ${parent.id}` }) };
    const run = await (await start(curveTask(), { model, prompt })).step();
    await run.hint("Try squaring.");
    await run.hint("Try squaring.");
    const { system, user } = run.preview({ slot: 2 });
    assert.match(user, /Hints from the researcher\n\n- Try squaring\.\n\n#[^]*Parent: g\d/);
    await run.step();
    const { request } = run.exchanges().find(({ generation, slot }) => generation === 2 && slot === 2);
    assert.deepEqual([request.system, request.messages[0].text], [system, user]);
    await run.unhint();
    await run.step();
    assert.deepEqual(
      model.prompts.map((text) => text.includes("Try squaring")),
      [0, 1, 0].flatMap((on) => Array(6).fill(!!on)),
    );
    await assert.rejects(run.hint(" "), /must be text/);
  });

  it("asks for diffs, rewrites and crossovers, with more rewrites early than late", async () => {
    const model = scripted((text, i) => (/Answer with SEARCH/.test(text) ? adding(i + 1) : fence(programOf(i * 1000))));
    const task = curveTask({ evaluate: (program) => program.call("f", 1) });
    const run = await (await start(task, { model, batch: 150, selection: "beam" })).step();
    await (await start(task, { dir: run.dir, model, batch: 50 })).until({ generation: 2 });
    while (run.generation < 8) await run.step();
    const children = run.candidates().slice(1);
    assert.ok(children.every(({ status }) => status === "ok"));
    assert.deepEqual([...new Set(children.map(({ operator }) => operator))].sort(), ["crossover", "diff", "rewrite"]);
    const rewrites = (some) => some.filter(({ operator }) => operator === "rewrite").length;
    assert.ok(rewrites(children.slice(0, 150)) > 1.5 * rewrites(children.slice(-150)));
  });

  it("passes lessons on, and uses most the meta-prompt whose children gain, the same after a reopening", async () => {
    const reply = (text) => {
      if (!text.includes("INSTRUCTION:"))
        return adding(text.includes("Go up.") ? 1 + numberFrom(text) : -numberFrom(text));
      return `**LESSONS:**\nSigns matter.\n\n## Instruction\n${text.includes("Go down.") ? "Go up." : "Go down."}`;
    };
    const task = curveTask({ evaluate: (program) => program.call("f", 1) });
    const options = { model: scripted(reply), reflectEvery: 1, batch: 10, prompt: { attempts: 1 } };
    const run = await (await start(task, options)).until({ generation: 8 });
    assert.deepEqual(run.guidance(), { hints: [], lessons: "Signs matter.", metaPrompts: ["Go down.", "Go up."] });
    const late = run
      .exchanges()
      .filter(({ generation, slot }) => generation > 5 && slot >= 0)
      .map(({ request }) => request.messages[0].text);
    assert.ok(late.every((text) => text.includes("Signs matter.")));
    assert.ok(late.filter((text) => text.includes("Go up.")).length > 20);

    const other = await (await start(task, options)).until({ generation: 4 });
    await other.close();
    assert.deepEqual(
      (await (await start(task, { ...options, dir: other.dir })).until({ generation: 8 })).candidates(),
      run.candidates(),
    );
  });

  it("adds a judge's ratings to the metrics, and never to the score", async () => {
    const judge = {
      model: scripted(() => 'Fine. {"clear": 0.75, "error": 0, "short": 7}'),
      metrics: { clear: "?", error: "?", short: "?" },
    };
    const run = await (await start(curveTask(), { judge })).step();
    const plain = await (await start()).step();
    const child = run.candidates().findLast(({ score }) => score !== null);
    assert.deepEqual(child.metrics, { clear: 0.75, error: -plain.candidate(child.id).score });
    assert.deepEqual(
      run.candidates().map(({ score }) => score),
      plain.candidates().map(({ score }) => score),
    );
  });
});

describe("applyRewrite", () => {
  const file = (a, b) =>
    `const k = 1;\n// EVOLVE-BLOCK-START\n${a}\n// EVOLVE-BLOCK-END\nfixed();\n// EVOLVE-BLOCK-START\n${b}\n// EVOLVE-BLOCK-END\n`;
  const parent = { "main.ts": file("a", "b"), "other.ts": "same\n" };
  const apply = (reply) => applyRewrite(parent, "main.ts", reply);

  it("takes the whole file, or its blocks with or without markers", () => {
    const marked = (code) => fence(`// EVOLVE-BLOCK-START\n${code}\n// EVOLVE-BLOCK-END\n`);
    const replies = [
      fence(file("$&", "y")),
      `${fence("$&\n")}\nand\n${fence("y\n")}`,
      `main.ts, block 1\n${marked("$&")}\n${fence("aside\n")}\n${marked("y")}`,
    ];
    for (const reply of replies)
      assert.deepEqual(apply(reply.replaceAll("\n", "\r\n")).files, { ...parent, "main.ts": file("$&", "y") });
  });

  it("says why it cannot", () => {
    const cases = [
      ["No code.", "no-edit"],
      ["```ts\nx", "unterminated"],
      [fence("x\n"), "ambiguous"],
      [fence(file("a", "b")), "no-change"],
      [fence(file("x", "y").replace("k = 1", "k = 2")), "outside"],
      [`other.ts\n${fence("changed\n")}`, "outside"],
    ];
    for (const [reply, fault] of cases) assert.equal(apply(reply).fault, fault, reply);
  });
});
