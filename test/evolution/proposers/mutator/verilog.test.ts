import assert from "node:assert/strict";
import fc from "fast-check";
import { assignedTerms, type Term } from "../../../../lib/evolution/proposers/mutator/verilog/terms.js";
import { block, children } from "./support.js";

async function offspring(text: string, count = 150): Promise<string[]> {
  const proposals = await children({ "main.v": text }, count);
  return [...new Set(proposals.flatMap(({ files }) => files?.["main.v"] ?? []))];
}

describe("the mutator, on Verilog", () => {
  it("groups operators as JavaScript does, which has the same precedence for these", () => {
    const { term } = fc.letrec<{ term: string }>((tie) => ({
      term: fc.oneof(
        { maxDepth: 4 },
        fc.integer({ min: 1, max: 9 }).map(String),
        fc
          .tuple(tie("term"), fc.constantFrom(..."+ - * & | ^ << < == && ||".split(" ")), tie("term"))
          .map((parts) => parts.join(" ")),
        fc.tuple(tie("term"), tie("term"), tie("term")).map(([a, b, c]) => `${a} ? ${b} : ${c}`),
        tie("term").map((inner) => `~(${inner})`),
      ),
    }));
    fc.assert(
      fc.property(term, (text) => {
        const source = `assign y = /* = ; */ ${text};`;
        const print = ({ op, args, start, end }: Term): string => {
          const [a, b, c] = args.map(print);
          return `(${[source.slice(start, end), `${op}${a}`, `${a} ${op} ${b}`, `${a} ? ${b} : ${c}`][args.length]})`;
        };
        assert.equal(eval(print(assignedTerms(source)[0])), eval(text));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("reads any text without an error", () => {
    const text = fc.array(fc.constantFrom(..."= ( ) [ ] { } ? : , ; a 4'b1 + ~ /* //".split(" ")), { size: "medium" });
    fc.assert(
      fc.property(text, (tokens) => assignedTerms(tokens.join(" ")).every(({ start, end }) => start < end)),
      { seed: 1, numRuns: 500 },
    );
    assert.deepEqual(assignedTerms(`assign y = ${"(".repeat(50_000)}a;`), []);
  });

  for (const [before, after] of [
    ["assign y = s ? a + b : c + d;", "assign y = (s ? a : c) + (s ? b : d);"],
    ["assign y = s ? a * b : c * a;", "assign y = a * (s ? b : c);"],
    ["assign y = {1'b0, a[3:0] * b - c * a[3:0]};", "assign y = {1'b0, (a[3:0] * (b - c))};"],
    ["assign y = a + b + c;", "assign y = a + (b + c);"],
    ["assign y = a * 8'd14;", "assign y = (a << 4) - (a << 1);"],
    ["assign y = a + b;", "assign y = a | b;"],
  ]) {
    it(`can turn ${before} into ${after}`, async () => assert.ok((await offspring(before)).includes(after)));
  }

  it("keeps the ports, and all that lies outside the markers", async () => {
    const [ports, fixed] = ["module m(input [3:0] a, output [3:0] y);\n", "wire [7:0] u = a * 3;\n"];
    for (const child of await offspring(`${ports}assign y = a + 4'd2;`)) assert.ok(child.startsWith(ports), child);
    const marked = await offspring(ports + fixed + block("wire [7:0] t = u + a + 1;"));
    for (const child of marked) assert.ok(child.startsWith(ports + fixed), child);
    assert.ok(marked.some((child) => child.includes("wire [5:0] t")));
  });
});
