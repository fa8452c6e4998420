import assert from "node:assert/strict";
import fc from "fast-check";
import { fenced } from "../../../../lib/evolution/proposers/prompting/listing.js";
import { applyRewrite } from "../../../../lib/evolution/proposers/prompting/rewrite.js";
import { programOf } from "../../../support/tasks.js";

describe("a rewrite, as small models write it", () => {
  const apply = (...bodies): any =>
    applyRewrite(
      { "main.ts": programOf("x") },
      "main.ts",
      bodies.map((body) => `Code:\n\`\`\`ts\n${programOf(body)}\`\`\``).join("\n"),
    );

  it("passes over listings that repeat the current code or the new", () => {
    assert.equal(apply("x", "x + 1").files["main.ts"], programOf("x + 1"));
    assert.equal(apply("x + 1", "x", "x + 1").files["main.ts"], programOf("x + 1"));
    assert.equal(apply("x", "x").fault, "no-change");
  });

  it("needs no fence if it begins with a marker", () => {
    const read = (reply): any => applyRewrite({ "main.ts": programOf("x") }, "main.ts", reply);
    for (const reply of [programOf("x * x"), `${programOf("x * x").replace("//", "#")}\`\`\`\nDone.`]) {
      assert.equal(read(reply).files["main.ts"], programOf("x * x"));
    }
    assert.equal(read(`${programOf("k")}const k = 2;`).fault, "outside");
    assert.equal(read(programOf("x * x").slice(0, 50)).fault, "outside");
  });

  it("does not choose between two new versions", () => {
    assert.equal(apply("x", "x + 1", "x + 2").fault, "ambiguous");
  });
});

describe("the fences of a rewrite", () => {
  const fence = (code: string, label = "python") => `\`\`\`${label}\n${code}\`\`\`\n`;
  const python = (body: string) =>
    `import os\nBASE = [1]\n# EVOLVE-BLOCK-START\n${body}# EVOLVE-BLOCK-END\n# Fixed.\nBASE.append(f())\n`;
  const [OLD, NEW] = ["def f():\n    return 1\n", "def f():\n    return 2\n"];
  const read = (reply: string, path = "main.py", text = python(OLD)): string => {
    const result = applyRewrite({ [path]: text }, path, reply);
    return "fault" in result ? result.reason : result.files[path];
  };

  it("may hold other fences", () => {
    const documented = 'def f():\n    """\n    ```\n    f()\n    ```\n    """\n    return 2\n';
    assert.equal(read(fence(documented)), python(documented));
    const prompt = `Answer so:\n${fence("{}\n", "json")}Be brief.\n`;
    assert.equal(read(fence(prompt, "text"), "main.txt", "Answer.\n"), prompt);
    assert.match(read(fence(prompt.replace("json", ""), "text"), "main.txt", "Answer.\n"), /needs a longer one/);
    assert.match(read(`\`\`\`text\n${prompt}`, "main.txt", "Answer.\n"), /not closed/);
  });

  it("may stand beside commands and output, open after a sentence, or close askew", () => {
    assert.equal(
      read(`${fence(NEW)}Run it:\n${fence("python main.py\n", "bash")}${fence("2\n", "text")}`),
      python(NEW),
    );
    assert.equal(read(`Here it is: ${fence(NEW)}`), python(NEW));
    assert.equal(read(`\`\`\`python\n${NEW}  \`\`\`\nDone.`), python(NEW));
  });

  it("are not read in reasoning that never ends", () => {
    assert.match(read(`<think>\n${fence(NEW)}No, wait`), /no fenced code/);
  });

  it("may hold the whole file without its markers, if the fixed code is unchanged", () => {
    const bare = python(NEW).replace(/^# EVOLVE.*\n/gm, "\n");
    assert.equal(read(fence(bare)), python(NEW));
    assert.match(read(fence(bare.replace("[1]", "[7]"))), /lacks the EVOLVE-BLOCK markers.*: BASE.append/);
  });

  it("cannot add a file", () => {
    const helper = "def g():\n    return 2\n";
    const replies = [`**util.py**\n${fence(helper)}`, fence(`# util.py\n${helper}`), fence(helper, "python util.py")];
    for (const added of [...replies, `Create a new file \`util.py\` with this:\n\n${fence(helper)}`]) {
      assert.match(read(fence(python(NEW)) + added), /^util.py would be a new file.* into main.py/, added);
    }
    assert.equal(read(`solution.py\n${fence(NEW)}`), python(NEW));
  });

  it("give back any text that stands in a longer fence", () => {
    const line = fc.constantFrom("```", "```json", "  ```", "~~~", "=======", "a.py", "word", "");
    const property = fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      const text = `Begin.\n${lines.join("\n")}\nEnd.\n`;
      assert.equal(read(`Idea.\n${fenced(text, "main.txt")}\nDone.`, "main.txt", "Old.\n"), text);
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
});
