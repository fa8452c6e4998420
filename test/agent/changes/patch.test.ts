import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { patchOf } from "../../../lib/agent/changes/patch.js";
import { versionAt } from "../../../lib/agent/changes/versions.js";
import { Random } from "../../../lib/base/random.js";
import { bash, bytesIn } from "../../support/git.js";
import { scratch } from "../../support/scratch.js";

const NAMES = ["plain", "a space", 'a"quote', "a\ttab", "a\nline", "back\\slash", "née", "end "];
const PIECES = ["a\n", "b\n", "c\n", "\n", "d\r\n", "é", "\r", "-- x\n", "\\ y\n", "@@\n", "\uFEFF", "\u2028"];

function make(place: string, random: Random): void {
  const [length, mode] = [random.pick([0, 1, 5, 40]), random.chance(0.2) ? 0o755 : 0o644];
  const kind = random.pick(["none", "link", "binary", "text", "text", "text", "text"]);
  if (kind === "link") symlinkSync(random.pick(["here", "../there"]), place);
  if (kind === "binary")
    writeFileSync(place, Buffer.from(Array.from({ length: 3 * length }, () => random.int(256))), { mode });
  if (kind === "text") writeFileSync(place, Array.from({ length }, () => random.pick(PIECES)).join(""), { mode });
}

function assertApplies(before: string, after: string, names: string[]): void {
  const held = (file: string) => ({ version: versionAt(file), file });
  const patch = names.map((name) => patchOf(name, held(join(before, name)), held(join(after, name)))).join("");
  const start = bytesIn(before);
  bash(before, "git apply", patch);
  assert.equal(bytesIn(before), bytesIn(after));
  // Git itself cannot reverse the change of a link into a file, or bring back a deleted file's mode.
  if (names.length > 1) return;
  bash(before, "git apply -R", patch);
  assert.equal(bytesIn(before), start);
}

describe("a patch", () => {
  it("is applied by git, for 400 seeded pairs of texts, binary files, links and modes under awkward names", () => {
    const [random, before, after] = [new Random("patch"), scratch(), scratch()];
    const names = Array.from({ length: 400 }, (_, index) => `${index}${random.pick(NAMES)}`);
    for (const name of names) for (const folder of [before, after]) make(join(folder, name), random);
    assertApplies(before, after, names);
  });

  it("replaces a file whole when too many lines differ to compare them", () => {
    const [before, after] = [scratch(), scratch()];
    for (const folder of [before, after]) {
      mkdirSync(join(folder, "sub"));
      writeFileSync(join(folder, "sub/long"), Array.from({ length: 2100 }, (_, i) => folder.slice(-6) + i).join("\n"));
    }
    assertApplies(before, after, ["sub/long"]);
  });
});
