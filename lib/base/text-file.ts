import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";

const MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

const decoderFor = (start: Buffer, fatal = true) =>
  new TextDecoder(MARKS[start.toString("hex", 0, 2)] ?? "utf-8", { fatal });

const notText = (path: string): Error => new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);

function checkFile(path: string, maxMegabytes: number): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new Error(`${path} is a folder, not a file.`);
  if (!stats?.isFile()) throw new Error(`There is no file ${path}.`);
  if (stats.size > maxMegabytes * 2 ** 20) throw new Error(`${path} is over the limit of ${maxMegabytes} MB.`);
}

/** A file's text with LF line ends. It may be UTF-8, or UTF-16 with a byte order mark. */
export function readTextFile(path: string, maxMegabytes: number): string {
  checkFile(path, maxMegabytes);
  return decodeText(readFileSync(path), path);
}

/** As `readTextFile`, for the bytes of the file at `path`. */
export function decodeText(bytes: Buffer, path: string): string {
  const decoder = decoderFor(bytes);
  try {
    const text = decoder.decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch {
    // Reported below, as UTF-16 without its mark is.
  }
  throw notText(path);
}

/** For showing any file: bytes that are not text become U+FFFD, and line ends stay as they are. */
export const decodeLoosely = (bytes: Buffer): string => decoderFor(bytes, false).decode(bytes);

/** The lines of a file of any size, in the same encodings. A line may keep its carriage return. */
export function* readLines(path: string): Generator<string> {
  checkFile(path, Infinity);
  const [file, piece] = [openSync(path, "r"), Buffer.alloc(2 ** 20)];
  try {
    let size = readSync(file, piece);
    const decoder = decoderFor(piece);
    let rest = "";
    for (; size > 0; size = readSync(file, piece)) {
      const lines = decoder.decode(piece.subarray(0, size), { stream: true }).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      yield* lines;
    }
    yield rest + decoder.decode();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? notText(path) : error;
  } finally {
    closeSync(file);
  }
}
