import assert from "node:assert/strict";
import fc from "fast-check";
import { applyReply } from "../../../../lib/evolution/proposers/prompting/edits.js";
import { block } from "../../../support/model-server.js";

const [START, END] = ["// EVOLVE-BLOCK-START", "// EVOLVE-BLOCK-END"];
const program = (body: string) => `const fixed = 1;\nfunction f(x) {\n  ${START}\n${body}\n  ${END}\n  return y;\n}\n`;
const BODY = "  let y = x * 1.5;\n  if (y > 10) {\n    y = 10;\n  }";

function apply(reply: string, text = program(BODY)) {
  const result = applyReply({ "main.ts": text }, reply);
  return "fault" in result ? result.fault : result.files["main.ts"];
}
const changed = (from: string, to: string) => program(BODY.split(from).join(to));

describe("applyReply", () => {
  it("reads blocks through prose, fences, CRLF, a byte order mark and loose signs", () => {
    const edit = block("    y = 10;", "    y = 9;");
    const replies = [
      `Lower the cap.\n\n\`\`\`ts\n${edit}\n\`\`\`\nDone.`,
      `\uFEFF${edit}\n`.replaceAll("\n", "\r\n"),
      block("```ts\n    y = 10;\n```", "```ts\n    y = 9;\n```"),
      edit.replace(/^/gm, "   "),
      "<<<<< search \n\ny=10 ;\n\n====\ny = 9;\n>>>>>>>>REPLACE",
      `<think>\n${block("let y", "var y")}\n</think>\n${edit}`,
    ];
    for (const reply of replies) assert.equal(apply(reply), changed("y = 10", "y = 9"), reply);
  });

  it("puts new lines in the file's indentation", () => {
    const reply = block("if (y > 10) {\n\ty = 10;\n}", "if (y > 10) {\n\ty = 10;\n\ty--;\n}\ny++;");
    assert.equal(apply(reply), changed("    y = 10;\n  }", "    y = 10;\n    y--;\n  }\n  y++;"));
  });

  it("replaces part of a line, but never part of a name or a number", () => {
    assert.equal(apply(block("1.5", "$& + $1 + $$")), changed("1.5", "$& + $1 + $$"));
    for (const search of ["x * 1", "y = 1", "et y"]) assert.equal(apply(block(search, "z")), "not-found");
  });

  it("deletes lines, fills an empty block, and lets a block build on the last", () => {
    assert.equal(apply(block("    y = 10;", "")), changed("    y = 10;\n", ""));
    assert.equal(apply(block("", "  let y;"), program("")), program("  let y;"));
    assert.equal(apply(`${block("1.5", "k")}\n${block("x * k", "x * x")}`), changed("1.5", "x"));
  });

  it("takes context outside the markers, however it is spaced, and leaves it as it was", () => {
    const context = (line: string) => `function f(x){\n${START}\n${line}`;
    assert.equal(apply(block(context("  let y = x * 1.5;"), context("  let y = x * 2;"))), changed("1.5", "2"));
    const two = (a: number, b: number, gap = "  ") =>
      `${START}\na(${a});\n${END}\n${gap}mid();\n${START}\nb(${b});\n${END}\n`;
    assert.equal(apply(block(two(1, 2, ""), two(3, 4, "")), two(1, 2)), two(3, 4));
  });

  it("chooses the copy inside the markers when another stands outside", () => {
    assert.equal(apply(block("  return y;", "  return 2;"), program("  return y;")), program("  return 2;"));
  });

  it("names each fault", () => {
    const good = block("1.5", "2");
    const cases = [
      ["Here is my idea.", "no-edit"],
      [good.replace(">>>>>>> REPLACE", ""), "unterminated"],
      [good.replace("=======\n", ""), "unterminated"],
      [`${good}\n<<<<<<< SEARCH\ny`, "unterminated"],
      [`${good}\n${good.replace("<<<<<<< SEARCH", "")}`, "unterminated"],
      [`${good}\n${block("nowhere", "x")}`, "not-found"],
      [block("10", "11"), "ambiguous"],
      [block("", "y++;"), "ambiguous"],
      [block("const fixed = 1;", "const fixed = 2;"), "outside"],
      [block(`  }\n  ${END}\n  return y;`, `  }\n  return y;\n  ${END}`), "outside"],
      [block("    y = 10;", `${END}\ny = 10;\n${START}`), "outside"],
      [block(`  ${END}`, `  ${END}\ny++;`), "outside"],
      [block("y=10;", "y=10;"), "no-change"],
      [`${good}\n${block("x * 2", "x * 1.5")}`, "no-change"],
      [Array(101).fill(good).join("\n"), "too-large"],
      [block("1.5", "1".repeat(1_000_000)), "too-large"],
    ];
    for (const [reply, fault] of cases) assert.equal(apply(reply), fault, reply.slice(0, 200));
  });

  it("shows the nearest lines to a text that is not there", () => {
    const result = applyReply({ "main.ts": program(BODY) }, block("if (y >= 12) {\n  y = 12;", "x"));
    assert.ok("reason" in result);
    assert.match(result.reason, /^Block 1 of 1: .*not found.*in main.ts, are:\n {2}if \(y > 10\) {\n {4}y = 10;$/);
  });

  it("edits several files, by name where the text alone does not decide", () => {
    const files = { "a.ts": program("  go(1);"), "lib/a.ts": program("  go(1);\n  stop();"), "fixed.ts": "keep();\n" };
    const fault = (reply: string) => (applyReply(files, reply) as any).fault;
    assert.equal(fault(block("go(1)", "go(2)")), "ambiguous");
    assert.equal(fault(block("keep();", "lose();")), "outside");
    const reply = `Both.\nFile: \`lib/a.ts\`\n${block("go(1)", "go(2)")}\n**a.ts**\n\`\`\`ts\n${block("go(1)", "go(3)")}\n\`\`\``;
    assert.deepEqual(applyReply(files, reply), {
      files: { ...files, "a.ts": program("  go(3);"), "lib/a.ts": program("  go(2);\n  stop();") },
      prose: "Both.",
    });
  });

  it("edits a program without markers anywhere, and adds none", () => {
    assert.equal(apply(block("b();", "c();"), "a();\nb();"), "a();\nc();");
    assert.equal(apply(block("b();", `${START}\nc();\n${END}`), "a();\nb();"), "outside");
  });

  const applyTo = (path: string, text: string, reply: string): string => {
    const result = applyReply({ [path]: text }, reply);
    return "fault" in result ? result.reason : result.files[path];
  };

  it("passes over comments that a model adds to its quote, but not over a division", () => {
    assert.equal(apply(block("    // the cap\n    y = 10; // ten", "    y = 9;")), changed("y = 10", "y = 9"));
    assert.equal(applyTo("a.py", "x = a\n", block("x = a  # all", "x = b")), "x = b\n");
    assert.match(applyTo("a.py", "x = a\n", block("x = a // 2", "x = b")), /not found/);
    assert.equal(apply(block("// nothing else", "y++;")), "not-found");
  });

  it("tells the divider from rules and prompts in the code", () => {
    const page = "Returns\n=======\nA sum.\n";
    const edit = (search: string, replace: string) => applyTo("a.txt", page, block(search, replace));
    assert.equal(edit(page.trim(), "Returns\n=======\nA mean."), "Returns\n=======\nA mean.\n");
    assert.equal(edit("Returns\n=======", "Results\n======="), "Results\n=======\nA sum.\n");
    assert.equal(
      edit("A sum.", "Example\n=======\n>>> replace(1)"),
      "Returns\n=======\nExample\n=======\n>>> replace(1)\n",
    );
    assert.match(edit("Returns\n=======\nA summ.", "Other."), /not found/);
    assert.match(edit("A sum.", "A mean.\n======="), /exactly one =======/);
  });

  it("keeps a fence that is added to a prompt", () => {
    assert.equal(applyTo("a.txt", "Say:\nJSON\n", block("JSON", "```json\n{}\n```")), "Say:\n```json\n{}\n```\n");
  });

  it("refuses a new file and unfinished reasoning, with the cause", () => {
    const good = block("a();", "b();");
    for (const added of [`util.ts\n${block("", "c();")}`, "New file util.ts:\n```ts\nc();\n```"]) {
      assert.match(applyTo("a.ts", "a();\n", `${good}\n${added}`), /^util.ts would be a new file/);
    }
    assert.equal(applyTo("a.ts", "a();\n", `program.ts\n\`\`\`ts\n${good}\n\`\`\``), "b();\n");
    assert.match(applyTo("a.ts", "a();\n", `<think>\n${good}`), /only reasoning/);
  });

  describe("properties", () => {
    const settings = { seed: 7, numRuns: 400 };
    const code = fc.string({ unit: fc.constantFrom(..."ab1 $&'`\\(){}.*+=<>é"), maxLength: 12 });
    const lines = (name: string) =>
      fc
        .array(fc.tuple(fc.nat(3), code), { minLength: 1, maxLength: 8 })
        .map((rows) => rows.map(([depth, text], row) => `${"  ".repeat(depth)}${name}${row}(${text});`));

    it("replacing a run of lines equals splicing the list of lines", () => {
      const property = fc.property(
        lines("old"),
        lines("new"),
        fc.nat(),
        fc.nat(),
        fc.boolean(),
        (old, fresh, a, b, crlf) => {
          const from = a % old.length;
          const to = from + 1 + (b % (old.length - from));
          const reply = `Idea.\n${block(old.slice(from, to).join("\n"), fresh.join("\n"))}\n`;
          const expected = [...old.slice(0, from), ...fresh, ...old.slice(to)];
          assert.equal(
            apply(crlf ? reply.replaceAll("\n", "\r\n") : reply, program(old.join("\n"))),
            program(expected.join("\n")),
          );
        },
      );
      fc.assert(property, settings);
    });

    it("whitespace in a SEARCH never changes which lines go", () => {
      const property = fc.property(lines("old"), fc.nat(), fc.constantFrom("", "\t", "   "), (old, a, space) => {
        const row = a % old.length;
        const result = apply(
          block(`${space}${old[row].replaceAll(" ", space)}${space}`, "fresh();"),
          program(old.join("\n")),
        );
        const flat = (text: string) => text.replace(/^\s+/gm, "");
        assert.equal(
          flat(result),
          flat(program(old.map((line, index) => (index === row ? "fresh();" : line)).join("\n"))),
        );
      });
      fc.assert(property, settings);
    });

    it("no reply changes anything outside the markers", () => {
      const all = program(BODY).split("\n");
      const [head, tail] = program("\0").split("\0");
      const extra = fc.array(fc.oneof(fc.constantFrom(...all, "=======", "```"), code), { maxLength: 2 });
      const edit = fc.tuple(fc.nat(9), fc.nat(4), fc.nat(4), fc.nat(2), extra).map(([from, length, at, cut, added]) => {
        const search = all.slice(from, from + length + 1);
        return block(search.join("\n"), [...search.slice(0, at), ...added, ...search.slice(at + cut)].join("\n"));
      });
      let applied = 0;
      const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => {
        const result = applyReply(Object.freeze({ "main.ts": program(BODY) }), edits.join("\n"));
        if ("fault" in result) return;
        applied++;
        const text = result.files["main.ts"];
        assert.ok(text.startsWith(head) && text.endsWith(tail), text);
        assert.equal(text.split("EVOLVE-BLOCK").length, 3);
      });
      fc.assert(property, { ...settings, numRuns: 1500 });
      assert.ok(applied > 100, `only ${applied} replies applied`);
    });
  });
});
