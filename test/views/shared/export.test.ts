import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { from, fromCSV } from "arquero";
import fc from "fast-check";
import { saveTable, toCsv, toDanfo, toLatex } from "../../../lib/views/shared/export.js";
import { scratch } from "../../support/scratch.js";

describe("exported tables", function () {
  this.timeout(120_000);
  const read = (csv) => fromCSV(csv, { autoType: false }).objects() as any[];

  it("writes CSV that another reader reads back, with negative numbers as numbers", () => {
    const rows = [
      { id: 'a "b", c\nd', score: -1.5e-7, ok: true, list: [1] },
      { id: "é", score: -3, ok: null, late: "-2.5" },
    ];
    assert.deepEqual(read(toCsv(rows)), [
      { id: 'a "b", c\nd', score: "-1.5e-7", ok: "true", list: "[1]", late: null },
      { id: "é", score: "-3", ok: null, list: null, late: "-2.5" },
    ]);
    assert.equal(toCsv(from([{ a: 1 }]).filter("d.a > 1")), "a\r\n");
  });

  it("lets no cell or header become a formula", () => {
    const cells = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", -Infinity];
    const exported = read(toCsv(cells.map((cell) => ({ "=x": cell }))));
    assert.deepEqual(exported[0], { "'=x": "'=1+1" });
    assert.deepEqual(
      exported.map((row) => row["'=x"][0]),
      cells.map(() => "'"),
    );
    const text = fc.string({ unit: fc.constantFrom(...'=+-@;"\t\r\n a') });
    const safe = (cell) => {
      const csv = toCsv([{ id: "x", cell }]);
      // As a spreadsheet splits it where the separator is a semicolon or a tab.
      const pieces = [read(csv)[0].cell ?? "", ...csv.split(/[;\t\n]/)];
      return pieces.every((piece) => !/^ *"* *[=+\-@]/.test(piece));
    };
    fc.assert(fc.property(text, safe), { seed: 1, numRuns: 2000 });
  });

  it("escapes LaTeX", () => {
    const rows = [
      { a_b: "[x] 5% & $1 #2 {y}", n: -0.00001234 },
      { a_b: "\\input{z} ~^<>|\n\n--", n: 12 },
    ];
    assert.equal(
      toLatex(rows),
      String.raw`\begin{tabular}{lr}
\hline
a\_b & n \\
\hline
{[}x] 5\% \& \$1 \#2 \{y\} & $-1.234 \times 10^{-5}$ \\
\textbackslash{}input\{z\} \textasciitilde{}\textasciicircum{}\textless{}\textgreater{}\textbar{} {-}- & $12$ \\
\hline
\end{tabular}
`,
    );
  });

  it("saves by the file's extension", () => {
    const folder = join(scratch(), "new");
    saveTable(from([{ a: -1 }]), join(folder, "t.CSV"));
    saveTable([{ a: -1 }], join(folder, "t.tex"));
    assert.equal(readFileSync(join(folder, "t.CSV"), "utf8"), "a\r\n-1\r\n");
    assert.match(readFileSync(join(folder, "t.tex"), "utf8"), /\$-1\$/);
    assert.throws(() => saveTable([], "t.xlsx"), /saved as .csv or .tex/);
    assert.throws(() => saveTable(Promise.resolve([]) as any, "t.csv"), /Is an await missing/);
  });

  it("gives Danfo every row, with its type and all its digits", () => {
    const rows = [
      { name: "1", score: null, n: 1 },
      { name: "1", score: -Math.PI, n: 2 },
      { name: "b", score: 1, n: 3 },
    ];
    const frame = toDanfo(from(rows));
    assert.deepEqual(frame.dtypes, ["string", "float32", "int32"]);
    assert.deepEqual(frame.column("score").values, [NaN, -Math.PI, 1]);
    assert.deepEqual(frame.groupby(["name"]).col(["n"]).sum().values, [
      ["1", 3],
      ["b", 3],
    ]);
  });

  it("says how to get Danfo where it is absent", () => {
    const folder = scratch();
    for (const name of ["views", "base"])
      cpSync(new URL(`../../../dist/${name}`, import.meta.url), join(folder, name), { recursive: true });
    cpSync("node_modules/zod", join(folder, "node_modules/zod"), { recursive: true });
    writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
    const script =
      'import("./views/shared/export.js").then((m) => m.toDanfo([])).catch((error) => console.log(error.message))';
    const printed = execFileSync(process.execPath, ["-e", script], { cwd: folder, env: {}, encoding: "utf8" });
    assert.match(printed, /needs the package danfojs-node[^]*overrides[^]*npm install danfojs-node/);
  });
});
