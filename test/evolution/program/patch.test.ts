import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { patchOf, readSaved } from "../../../lib/evolution/program/patch.js";
import { scratch } from "../../support/scratch.js";
import { write } from "../../tasks/repository/support.js";

const line = fc.constantFrom("a", "b", "", "é", "-- c", "+d", "\\ e", "@@ f");
const saved = fc
  .tuple(fc.constantFrom("", "\uFEFF"), fc.array(fc.tuple(line, fc.constantFrom("\n", "\r\n"))), line)
  .map(([bom, lines, last]) => bom + lines.flat().join("") + last);

describe("a patch", () => {
  it("is taken by git, for files with any line ends, byte order mark or name, and leaves other lines as they were", () => {
    const cases = fc.sample(fc.tuple(saved, fc.array(line)), { seed: 1, numRuns: 200 });
    const [dir, base, files, styles, raw] = [scratch(), {}, {}, {}, {}];
    for (const [i, [bytes, lines]] of cases.entries()) {
      const path = `${["a", "b c", 'd"é'][i % 3]}/${i}.txt`;
      const { text, style } = readSaved(Buffer.from(bytes))!;
      [raw[path], base[path], styles[path]] = [bytes, text, style];
      files[path] = i % 2 === 0 ? lines.join("\n") : `new\n${text}`;
      if (i % 10 === 0) files[`new/${path}`] = lines.join("\n");
    }
    write(dir, raw);
    execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: dir, input: patchOf(base, files, { styles }) });
    for (const [path, text] of Object.entries<string>(files)) {
      const now = readFileSync(join(dir, path), "utf8");
      assert.equal(now.replace("\uFEFF", "").replaceAll("\r\n", "\n"), text);
      if (text.startsWith("new\n")) assert.equal(now.replace(/new\r?\n/, ""), raw[path]);
    }
  });

  it("is not attempted for a file that is not text", () => {
    for (const bytes of [
      [0xff, 0xfe, 65, 0],
      [65, 0],
      [65, 13, 66],
    ])
      assert.equal(readSaved(Buffer.from(bytes)), null);
  });
});
