import assert from "node:assert/strict";
import { codeIn } from "../../lib/agent/skills/synthesis.js";
import { readRatings } from "../../lib/evolution/proposers/prompting/judge.js";
import { pathIn } from "../../lib/models/fences.js";

describe("the readers of replies", () => {
  it("take a tool's code, and not a longer draft or sample of output", () => {
    const [code, long] = ['def run(x):\n    """\n    ```\n    run(1)\n    ```\n    """\n', "1\n".repeat(99)];
    const fence = (label: string, text: string) => `\`\`\`${label}\n${text}\`\`\`\n`;
    assert.equal(
      codeIn(`<think>\n${fence("python", long)}</think>\n${fence("python", code)}${fence("json", long)}`),
      code,
    );
    assert.equal(codeIn(`<think>\n${fence("python", code)}`).trim(), "");
  });

  it("take a judge's ratings among braces, in any letter case and in quotation marks", () => {
    const questions = { clear: "?", short: "?" };
    const reply = '{"Clear": "0.5", "short": 1, "why": "f() {}"} It ends with {}.';
    assert.deepEqual(readRatings(questions, reply), { clear: 0.5, short: 1 });
    assert.deepEqual(readRatings(questions, `<think>${reply}`), {});
  });

  it("take a file's name in any letter case, and prefer its own", () => {
    assert.equal(pathIn("File: `Main.PY`", ["main.py"]), "main.py");
    assert.equal(pathIn("A.py", ["a.py", "A.py"]), "A.py");
  });
});
