const squeeze = (line: string): string => line.replace(/\s+/g, "");
const wordsOf = (line: string): Set<string> => new Set(line.match(/\w+|\S/g));

export const numbered = (lines: readonly string[], first: number): string =>
  lines.map((line, index) => `${first + index}\t${line}`).join("\n");

/** Says why `wanted` is not in `text`, and shows the lines that are most like it. */
export function describeMiss(text: string, wanted: string): string {
  const [lines, asked] = [text.split(/\r?\n/), wanted.trim().split(/\r?\n/)];
  const [have, want] = [lines.map(wordsOf), asked.slice(0, 20).map(wordsOf)];
  const shared = (a: Set<string>, b = new Set<string>()): number =>
    a.size + b.size === 0 ? 1 : (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size);
  let [start, best] = [0, 0];
  for (let at = 0; at < lines.length; at++) {
    const score = want.reduce((sum, words, row) => sum + shared(words, have[at + row]), 0) / want.length;
    if (score > best) [start, best] = [at, score];
  }
  if (best < 0.3) return "Nothing in the file is like it. View the file again.";
  const nearest = lines.slice(start, start + asked.length);
  const row = asked.findIndex((line, index) => !squeeze(nearest[index] ?? "").includes(squeeze(line)));
  const cause =
    row < 0 ? "These lines differ from it only in white space" : `The nearest lines differ at line ${start + row + 1}`;
  return `${cause}:\n${numbered(
    nearest.slice(0, 40).map((line) => line.slice(0, 500)),
    start + 1,
  )}`;
}
