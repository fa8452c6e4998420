import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { evolve, tasks } from "../../../lib/index.js";
import { screen } from "../../../lib/tasks/verilog/screen.js";
import { withYosys } from "../../../lib/tasks/verilog/yosys.js";
import { scratch } from "../../support/scratch.js";
import { scripted } from "../../support/scripted.js";

function saved(text: string, name = "m.v"): string {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

const moduleOf = (body: string) => `module m(input [11:0] a, b, input s, output [11:0] y);\n${body}\nendmodule\n`;
const RIGHT = "assign y = s ? a + b : 0;";

describe("tasks.verilog", () => {
  let task: ReturnType<typeof tasks.verilog>;
  before(() => {
    task = tasks.verilog({ file: saved(`\ufeff${moduleOf(RIGHT).replaceAll("\n", "\r\n")}`), seconds: 600 });
  });

  it("finds the one input in 33 million on which a rewrite is wrong", async () => {
    const { status, reason } = await task.try(moduleOf("assign y = s ? a + b + (a == 1234 && b == 567) : 0;"));
    assert.equal(status, "invalid");
    assert.equal(
      reason,
      "counterexample: for a = 1234, b = 567, s = 1 it gives y = 1802, but the original gives y = 1801",
    );
  });

  it("proves a rewrite with macros, a submodule, wildcards and a vector that feeds itself", async () => {
    const body = `\`define TOP 11 // the highest bit
      wire [\`TOP:0] sum; reg [11:0] r; add u(a, b, sum); assign y = r;
      always @(*) casez ({s, a[0]}) 2'b1?: r = sum; 2'b00, 2'b0z: r = 0; endcase`;
    const add = `module add(input [11:0] a, b, output [11:0] y);
      wire [12:0] c = {a & b | (a ^ b) & c[11:0], 1'b0}; assign y = a ^ b ^ c[11:0]; endmodule`;
    assert.match((await task.try(moduleOf(body) + add)).feedback!, /^Proved equal/);
  });

  for (const [what, text, reason] of [
    ["an undriven wire", moduleOf("wire [11:0] u; assign y = s ? a + b : u;"), /wire u has no driver/],
    ["a driven input", moduleOf("assign s = 1; assign y = a + b;"), /wire s has more than one driver/],
    ["a latch", moduleOf("reg [11:0] r; always @* if (s) r = a + b; assign y = r;"), /wire r is a latch/],
    ["a loop", moduleOf("wire [11:0] u = s ? a + b : u; assign y = u;"), /is part of a loop/],
    ["an x from an index", moduleOf("assign y = s ? a + b : {12{a[20]}};"), /s = 0 an output is x/],
    ["an empty module", `${moduleOf("box u(y);")} module box(output [11:0] y); endmodule`, /has no driver/],
    ["an unknown module", moduleOf("box u(y);"), /box' referenced in module/],
    ["a narrower port", moduleOf(RIGHT).replace("output [11:0]", "output [0:0]"), /ports must stay \(input \[11:0\] a/],
    ["bad syntax", moduleOf("assign y = ;"), /main.v:2: syntax error/],
  ] as const) {
    it(`refuses ${what}`, async () => assert.match((await task.try(text)).reason!, reason));
  }

  it("counts gates and levels, and gives a model the counterexample (scripted, so plumbing only)", async () => {
    const xor = (sum: string) =>
      `module m(input logic a, b, c, d, output logic y);\n  always_comb y = ${sum};\nendmodule\n`;
    const small = tasks.verilog({ file: saved(xor("a ^ b ^ c ^ d"), "m.sv"), score: "depth", seconds: 600 });
    const model = scripted((_, i) => `\`\`\`sv\n${xor(i === 0 ? "a ^ b ^ c" : "(a ^ b) ^ (c ^ d)")}\`\`\``);
    const run = await evolve(small, { dir: scratch(), model, batch: 1, workers: 1 });
    const [child] = await run.step().then(() => run.candidates().slice(1));
    assert.deepEqual([child.score, child.metrics], [-2, { cells: 3, depth: 2 }]);
    assert.match(model.prompts[1], /counterexample: for a = \d, b = \d, c = \d, d = 1 it gives/);
    await run.close();
  });

  it("names the cause when the original is malformed or too large", async () => {
    assert.throws(() => tasks.verilog({ file: saved("hello") }), /m.v: it holds no Verilog module/);
    assert.throws(() => tasks.verilog({ file: saved(" ".repeat(100_001)) }), /limit of 100000 characters/);
    for (const [text, cause] of [
      ["module m(input a output y); endmodule", /m.v: Yosys stopped: main.v:1: syntax error/],
      ["module m(input [4999:0] a, output y); endmodule", /5001 bits, and the limit is 4096/],
      ["module m(input [255:0] a, b, output [255:0] y); assign y = a * b; endmodule", /the limit is 50000/],
    ] as const) {
      await assert.rejects(tasks.verilog({ file: saved(text), seconds: 600 }).try(text), cause);
    }
  });

  it("asks which module to keep equal when none holds all the others", () => {
    const other = "module n(input a, output y); /* m */ assign y = a; endmodule : n\n";
    const file = saved(moduleOf(RIGHT) + other, "m.sv");
    assert.throws(() => tasks.verilog({ file }), /m.sv has several top modules: m, n\. Name one with the option top/);
    assert.equal(tasks.verilog({ file, top: "n" }).name, "verilog");
    assert.equal(tasks.verilog({ file: saved(moduleOf("n u(s, y);") + other, "m.sv") }).name, "verilog");
  });

  it("gives Yosys no real file to read or write", async () => {
    const [secret, target] = [saved(moduleOf(RIGHT)), join(scratch(), "out.v")];
    await withYosys(600, new AbortController().signal, async (yosys) => {
      await assert.rejects(yosys([`read_verilog ${secret}`], {}), /not found|Can't open/);
      await yosys([`write_verilog ${target}`], {});
    });
    assert.ok(!existsSync(target));
  });

  it("ends a Yosys that does not finish", async () => {
    const files = { "m.v": moduleOf("integer i; reg r; always @* for (i = 0; i >= 0; i = i) r = s;") };
    const endless = withYosys(0.2, new AbortController().signal, (yosys) => yosys(["read_verilog m.v"], files));
    await assert.rejects(endless, { status: "timeout" });
  });
});

describe("the screening of Verilog", () => {
  const FORBIDDEN = [
    '`include "other.v"',
    "`ifdef SYNTHESIS",
    "`define F(a) a",
    "initial r = 0;",
    "always @* $readmemh(f, memory);",
    "always @* f = $fopen(name);",
    "assign y = s ? 1'bx : a;",
    "assign y = {a, 4'h z};",
    "assign y = 'x;",
    "`define Q 1'b\n`define X x\nassign y = `Q`X;",
    "(* blackbox *)",
    "// synopsys full_case",
    "always @(posedge s) r <= a;",
    "always @* assume(s);",
    "wor w;",
    "\\$_AND_ u(a, b, y);",
  ];

  it("refuses what is forbidden, among any harmless text, and names its line", () => {
    const harmless = fc.array(
      fc.constantFrom(RIGHT, "// $fopen 'bx", "/* `include\n(* */", "always @(*) r = a;", "wire \\a[0] ;"),
    );
    fc.assert(
      fc.property(harmless, fc.constantFrom(...FORBIDDEN), harmless, (before, bad, after) => {
        const clean = moduleOf([...before, ...after].join("\n"));
        assert.equal(screen(clean, true).split("\n").length, clean.split("\n").length);
        const line = 1 + [...before, bad].join("\n").split("\n").length;
        const text = moduleOf([...before, bad, ...after].join("\n"));
        assert.throws(() => screen(text, true), RegExp(`line ${line}: .* is not allowed`));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it("says how to mend a ? that touches a number", () => {
    assert.throws(() => screen(moduleOf("assign y = a == 2'd1?b:0;"), false), /put a space before it/);
  });

  it("stops macros that multiply", () => {
    const doubling = Array.from({ length: 60 }, (_, i) => `\`define M${i + 1} \`M${i} \`M${i}`);
    assert.throws(() => screen(["`define M0 a", ...doubling].join("\n"), false), /limit of 100000 characters/);
  });
});
