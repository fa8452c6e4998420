/** Room for what a result says besides its lines, in characters. */
const MARGIN = 200;

/** The first lines that fit in a result of `maxResult` characters, and at least one. */
export function fitting(lines: readonly string[], maxResult: number): readonly string[] {
  let room = maxResult - MARGIN;
  const end = lines.findIndex((line, index) => (room -= line.length + 1) < 0 && index > 0);
  return end < 0 ? lines : lines.slice(0, end);
}

/** Whole lines of a text, starting at line `from`, and how to get the next ones. */
export function pageOf(text: string, from: number, maxResult: number): string {
  const lines = text.split("\n");
  if (from > lines.length) throw new Error(`It has lines 1 to ${lines.length}, not ${from}.`);
  const shown = fitting(lines.slice(from - 1), maxResult);
  const next = from + shown.length;
  const isLast = !lines.slice(next - 1).some(Boolean);
  return shown.join("\n") + (isLast ? "" : `\n(It has ${lines.length} lines. Go on with from: ${next}.)`);
}
