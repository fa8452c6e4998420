// Patches as `git diff --binary` writes them, after git-diff(1) and git's base85.c.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import type { StructuredPatchHunk } from "diff";
import { hunkLines, loadDiff } from "../../base/diff.js";
import { MAX_EDITS } from "./merge.js";
import { bytesOf, type Held, isFile, isLink, modeOf } from "./versions.js";

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_PER_LINE = 52;

/** Empty for what git does not keep. */
function gitMode({ version }: Held): string {
  return isLink(version) ? "120000" : isFile(version) ? (modeOf(version) & 0o100 ? "100755" : "100644") : "";
}

export function patchOf(path: string, before: Held, after: Held): string {
  const [from, to, nothing] = [gitMode(before), gitMode(after), { version: "" }];
  if (from && to && isLink(before.version) !== isLink(after.version))
    return patchOf(path, before, nothing) + patchOf(path, nothing, after);
  const [old, now, a, b] = [bytesOf(before), bytesOf(after), quoted(`a/${path}`), quoted(`b/${path}`)];
  if (from === to && old && now && old.equals(now)) return "";
  const modes = !from
    ? `new file mode ${to}\n`
    : !to
      ? `deleted file mode ${from}\n`
      : `old mode ${from}\nnew mode ${to}\n`;
  const head = `diff --git ${a} ${b}\n${from === to ? "" : modes}`;
  const [oldName, newName] = [from ? a : "/dev/null", to ? b : "/dev/null"];
  // As git does without --binary. It refuses to apply this, so that no part is missed in silence.
  if (!old || !now) return `${head}Binary files ${oldName} and ${newName} differ\n`;
  if (old.equals(now)) return head;
  if ([old, now].some((bytes) => bytes.includes(0) || !isUtf8(bytes))) {
    return `${head}index ${idOf(from, old)}..${idOf(to, now)}\nGIT binary patch\n${literal(now)}${literal(old)}`;
  }
  const end = path.includes(" ") ? "\t" : "";
  return `${head}--- ${oldName}${from && end}\n+++ ${newName}${to && end}\n${hunks(old.toString(), now.toString())}`;
}

function hunks(old: string, now: string): string {
  const patch = loadDiff().structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength: MAX_EDITS });
  return `${(patch?.hunks ?? [replacement(old, now)]).flatMap(hunkLines).join("\n")}\n`;
}

/** For a text that has changed too much to compare. */
function replacement(old: string, now: string): StructuredPatchHunk {
  const [removed, added] = [old, now].map((text): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const signed = (sign: string, lines: string[]): string[] =>
    lines.flatMap((line) =>
      line.endsWith("\n") ? sign + line.slice(0, -1) : [sign + line, "\\ No newline at end of file"],
    );
  const lines = [...signed("-", removed), ...signed("+", added)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}

function quoted(name: string): string {
  // eslint-disable-next-line no-control-regex
  const escaped = name.replace(/["\\\x00-\x1f\x7f]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === name ? name : `"${escaped}"`;
}

function idOf(mode: string, bytes: Buffer): string {
  return mode ? createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex") : "0".repeat(40);
}

function literal(bytes: Buffer): string {
  const [packed, lines] = [deflateSync(bytes), [`literal ${bytes.length}`]];
  for (let start = 0; start < packed.length; start += BYTES_PER_LINE) {
    const part = packed.subarray(start, start + BYTES_PER_LINE);
    const padded = Buffer.concat([part], Math.ceil(part.length / 4) * 4);
    // The letters A to z count the bytes.
    let line = DIGITS[9 + part.length];
    for (let at = 0; at < padded.length; at += 4)
      for (let power = 4; power >= 0; power--) line += DIGITS[Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85];
    lines.push(line);
  }
  return `${lines.join("\n")}\n\n`;
}
