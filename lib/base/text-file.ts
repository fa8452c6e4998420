import { readFileSync, statSync } from "node:fs";

const MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** A file's text with LF line ends. It may be UTF-8, or UTF-16 with a byte order mark. */
export function readTextFile(path: string, maxMegabytes: number): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new Error(`${path} is a folder, not a file.`);
  if (!stats?.isFile()) throw new Error(`There is no file ${path}.`);
  if (stats.size > maxMegabytes * 2 ** 20) throw new Error(`${path} is over the limit of ${maxMegabytes} MB.`);
  const bytes = readFileSync(path);
  const decoder = new TextDecoder(MARKS[bytes.toString("hex", 0, 2)] ?? "utf-8", { fatal: true });
  try {
    const text = decoder.decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch {
    // Reported below, as UTF-16 without its mark is.
  }
  throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
}
