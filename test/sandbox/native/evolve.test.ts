import assert from "node:assert/strict";
import { join } from "node:path";
import { findBlocks } from "../../../lib/evolution/program/blocks.js";
import { evolve } from "../../../lib/evolution/evolve.js";
import { fingerprint } from "../../../lib/evolution/program/fingerprint.js";
import { applyReply } from "../../../lib/evolution/proposers/prompting/edits.js";
import { applyRewrite } from "../../../lib/evolution/proposers/prompting/rewrite.js";
import { checkSyntax } from "../../../lib/evolution/proposers/prompting/syntax.js";
import { defineTask } from "../../../lib/evolution/define-task.js";
import { osIsolation } from "../../../lib/sandbox/backends/levels.js";
import { ProgramError } from "../../../lib/sandbox/program.js";
import { replay } from "../../../lib/tasks/restore.js";
import { code } from "../../../lib/views/shared/code.js";
import { block } from "../../support/model-server.js";
import { scratch } from "../../support/scratch.js";
import { scripted } from "../../support/scripted.js";
import { needs } from "../needs.js";

const PYTHON = "def f(x):\n    # EVOLVE-BLOCK-START\n    y = x * 1.5\n    # EVOLVE-BLOCK-END\n    return y\n";
const C =
  '#include <stdio.h>\n/* EVOLVE-BLOCK-START */\nint y = 4;\n/* EVOLVE-BLOCK-END */\nint main() { printf("%d", y); }';

const inPython = () =>
  defineTask({
    name: "square",
    goal: "Make f(x) equal x squared.",
    language: "python",
    initial: PYTHON,
    evaluate: async (program) => -Math.abs((await program.call<number>("f", 3)) - 9),
  });
const inC = (level = "-O0") =>
  defineTask({
    name: "nine",
    goal: "Print 9.",
    language: "c",
    initial: C,
    commands: { build: ["cc", level, "main.c"], run: ["./a.out"] },
    evaluate: async (program) => -Math.abs(Number((await program.run()).stdout) - 9),
  });

describe("a run in another language", () => {
  needs("python3", "cc");

  for (const [task, fence, search, replace] of [
    [inPython(), "py", "y = x * 1.5", "y = x\ny *= x"],
    [inC(), "c", "int y = 4;", "int y = 9;"],
  ] as const) {
    it(`takes a scripted model's edit in ${task.language}, and is forked and replayed`, async () => {
      const model = scripted(() => block(search, replace));
      const run = await evolve(task, { dir: scratch(), model, batch: 1, prompt: { operators: ["diff"] } });
      await run.step();
      assert.deepEqual([run.best().origin, run.best().score], ["model", 0]);
      assert.match(model.prompts[0], new RegExp(`^main\\.${fence}\n\`\`\`${fence}\n`, "m"));
      assert.equal(run.history.last("environment")!.environment.isolation, osIsolation());
      const branch = await run.fork(join(scratch(), "b"), { generation: 0, model: "mutator" });
      await branch.step();
      assert.equal(branch.candidates().at(-1)!.status, "ok");
      await Promise.all([run.close(), branch.close()]);
      assert.equal((await replay(run.dir, { task })).ok, true);
    });
  }

  it("records that it had no sandbox, and refuses other commands", async () => {
    const run = await evolve(inC(), { dir: scratch(), isolation: "none" });
    assert.equal(run.history.last("environment")!.environment.isolation, "none");
    await run.close();
    await assert.rejects(evolve(inC("-O2"), { dir: run.dir }), /The task's commands changed/);
    await assert.rejects(evolve(inC(), { dir: scratch(), isolation: "process" }), /isolation is one of/);
  });

  it("lets an evaluator read the files alone, and set the status", async () => {
    const task = defineTask({
      ...{ name: "own", goal: "", language: "Rust", initial: "fn main() {}" },
      evaluate({ files }, { isolation, signal }) {
        throw new ProgramError("timeout", `${Object.keys(files)} ${isolation} ${signal.aborted}`);
      },
    });
    const { status, reason } = await task.try("", { isolation: "none" });
    assert.deepEqual([status, reason], ["timeout", "main.rs none false"]);
  });

  it("refuses fields that its language has no use for", () => {
    const task = { name: "x", goal: "", initial: "", evaluate: () => 0 };
    assert.throws(() => defineTask({ ...task, commands: { run: ["x"] } }), /commands is not for TypeScript/);
    assert.throws(() => defineTask({ ...task, language: "c", harness: "" }), /a harness is for TypeScript and Python/);
    assert.throws(() => defineTask({ ...task, language: "c", commands: { run: "./a" as never } }), /a list of words/);
    assert.equal(defineTask({ ...task, initial: { "pack.py": "" } }).language, "python");
  });
});

describe("the text of a program in another language", () => {
  it("has markers after any comment sign", () => {
    for (const [open, close] of [["#"], ["--"], ["%"], [";;"], ["!"], ["/*", "*/"], ["(*", "*)"], ["<!--", "-->"]]) {
      const text = `a\n  ${open} EVOLVE-BLOCK-START ${close ?? ""}\nb\n${open} EVOLVE-BLOCK-END ${close ?? ""}\n`;
      assert.deepEqual(
        findBlocks(text).map(({ start, end }) => text.slice(start, end)),
        ["b\n"],
      );
    }
  });

  it("keeps Python's indentation through an edit or a rewrite at the margin", () => {
    const parent = { "main.py": PYTHON };
    const expected = { "main.py": PYTHON.replace("y = x * 1.5", "y = 0\n    if x:\n        y = x") };
    const change = "y = 0\nif x:\n    y = x";
    assert.deepEqual(applyReply(parent, block("y = x * 1.5", change)).files, expected);
    assert.deepEqual(applyRewrite(parent, "main.py", `\`\`\`python\n${change}\n\`\`\``).files, expected);
  });

  it("does not drop in silence a header that a rewrite adds outside the markers", () => {
    const reply = `\`\`\`c\n#include <math.h>\n${C.replace("4", "5")}\n\`\`\``;
    assert.equal(applyRewrite({ "main.c": C }, "main.c", reply).fault, "outside");
  });

  it("tells a model which line of Python does not parse", async () => {
    const broken = await checkSyntax({ "main.py": PYTHON }, { "main.py": PYTHON.replace("1.5", "* 2") });
    assert.match(broken!.reason, /main\.py does not parse[^]*y = x \* \* 2/);
    assert.equal(await checkSyntax({ "main.py": PYTHON }, { "main.py": PYTHON.replace("1.5", "2.") }), null);
  });

  it("is a duplicate if only comments and layout differ, and indentation is not layout in Python", () => {
    const same = (path: string, a: string, b: string) => fingerprint({ [path]: a }) === fingerprint({ [path]: b });
    assert.ok(same("a.py", "if a:\n  f(1, 2)\ng()", "# why\nif a :  # so\n\n  f(1,\n      2)\n   # end\ng()\n"));
    for (const [a, b] of [
      ["if a:\n  f()\ng()", "if a:\n  f()\n  g()"],
      ["x = 1", "x = 1.0"],
      ["x = a // 2", "x = a // 3"],
      ["x = '#a'", "x = '#b'"],
      ['x = """a\n\n#b"""', 'x = """a\n#b"""'],
    ]) {
      assert.ok(!same("a.py", a, b), b);
    }
    assert.ok(same("a.c", "int a = 1;\nint b;", "/* x\n */\n  int  a = 1; // y\nint b;"));
    assert.ok(!same("a.c", 'f("a  //b");', 'f("a  //c");') && !same("a.c", "#define A 1\nb", "#define A 1 b"));
  });

  it("is highlighted in its own language, though none is named", () => {
    assert.match(code(PYTHON).markup, /">def<\/span>/);
    assert.match(code(C).markup, /">int<\/span>/);
  });
});
