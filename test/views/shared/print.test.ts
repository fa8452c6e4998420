import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { plot, saveTable } from "../../../dist/index.js";
import { needs } from "../../sandbox/needs.js";
import { scratch } from "../../support/scratch.js";

const curve = [1, 10, 100].map((iteration) => ({ iteration, exploitability: 1 / iteration }));
const chart = () => plot.exploitability({ "α <b> & 50%": { game: "a game", curve } }, { width: 480, height: 240 });

describe("figures and tables for a paper", function () {
  this.timeout(120_000);
  needs("pdflatex", "pdftotext", "pdffonts", "pdftoppm");

  it("compile with pdfLaTeX, with their text whole and every font embedded", () => {
    const cwd = scratch();
    const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd, encoding: "utf8" });
    chart().save(join(cwd, "figure.pdf"));
    chart().save(join(cwd, "picture.png"));
    const rows = [
      { rule: "[x] 5% & #2 \\input{z}", mean: 1.2345e-7, wins: 1234 },
      { rule: "*plain", mean: 0.5678, wins: 0 },
    ];
    saveTable(rows, join(cwd, "table.tex"), { booktabs: true, digits: 2 });
    assert.match(
      readFileSync(join(cwd, "table.tex"), "utf8"),
      /\\toprule[^]*\\midrule[^]*\$1\.2 \\times 10\^\{-7\}\$[^]*\\bottomrule/,
    );
    const body = String.raw`\includegraphics{figure.pdf}\par\includegraphics[width=5cm]{picture.png}\par\input{table}`;
    const head = String.raw`\documentclass{article}\usepackage{booktabs,graphicx}`;
    writeFileSync(join(cwd, "paper.tex"), `${head}\\begin{document}${body}\\end{document}`);
    run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex");
    const text = run("pdftotext", "-layout", "paper.pdf", "-");
    for (const part of ["α <b> & 50%", "Exploitability (lower is better)", "[x] 5% & #2", "1234", "0.57"]) {
      assert.ok(text.includes(part), `${part} is not in:\n${text}`);
    }
    const fonts = run("pdffonts", "figure.pdf").trim().split("\n").slice(2);
    assert.ok(fonts.length > 0 && fonts.every((line) => /DejaVu.* yes +yes /.test(line)), fonts.join("\n"));
  });

  it("are the same picture as PDF and as PNG, in black on white", () => {
    const cwd = scratch();
    const png = readFileSync(chart().save(join(cwd, "picture.png")));
    assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [1300, 650]);
    chart().save(join(cwd, "figure.pdf"));
    const page = String.raw`\pdfpagewidth=312bp\pdfpageheight=156bp\pdfhorigin=0pt\pdfvorigin=0pt\pdfximage{picture.png}`;
    writeFileSync(join(cwd, "picture.tex"), `${page}\\shipout\\hbox{\\pdfrefximage\\pdflastximage}\\end`);
    execFileSync("pdftex", ["-interaction=nonstopmode", "picture.tex"], { cwd });
    // The mean shade of each of 12 by 6 blocks.
    const [drawn, pictured] = ["figure.pdf", "picture.pdf"].map((file) => {
      const pixels = execFileSync("pdftoppm", ["-gray", "-r", "300", file], { cwd }).subarray(-1300 * 650);
      const blocks = new Float64Array(72);
      pixels.forEach(
        (shade, k) =>
          (blocks[12 * Math.floor(k / 1300 / 108.4) + Math.floor((k % 1300) / 108.4)] += shade / 108.33 ** 2),
      );
      return blocks;
    });
    assert.ok(drawn[0] < 245 && drawn[11] > 250, "there is ink in the title, and none in the far corner");
    drawn.forEach((shade, k) => assert.ok(Math.abs(shade - pictured[k]) < 6, `block ${k}: ${shade}, ${pictured[k]}`));
  });
});
