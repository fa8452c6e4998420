import { findBlocks } from "../../evolution/program/blocks.js";

const MARKER = /^[^\w\n"'`]*EVOLVE[-_ ]BLOCK[-_ ](START|END)\b/i;

/** A program whose markers pair up: of nested blocks only the outermost stays, and a marker without a partner goes. */
export function withPlainMarkers(code: string): string {
  try {
    findBlocks(code);
    return code;
  } catch {
    const lines = code.split("\n");
    const open: number[] = [];
    let pairs: [start: number, end: number][] = [];
    for (const [i, line] of lines.entries()) {
      const word = MARKER.exec(line)?.[1].toUpperCase();
      if (word === "START") open.push(i);
      const start = word === "END" ? open.pop() : undefined;
      if (start !== undefined) pairs = [...pairs.filter(([inner]) => inner < start), [start, i]];
    }
    const kept = new Set(pairs.flat());
    return lines.filter((line, i) => kept.has(i) || !MARKER.test(line)).join("\n");
  }
}
