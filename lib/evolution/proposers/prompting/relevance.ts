// Which parts of a large program a model should read, going by what the goal and the evaluator's feedback name.
import type { Files } from "../../../sandbox/program.js";

/** A line that begins a function, a method or a type, in most languages. */
const DEFINITION =
  /^\s{0,8}(?:(?:export|default|pub(?:\(\w+\))?|async|static|const|unsafe)\s+)*(?:def|class|function\*?|fn|func|struct|enum|trait|impl|interface|mod)\s+(?:\([^)]*\) )?(\w+)|^\s{0,4}(?:[\w.]+\.|(?:export )?(?:const|let|var) )(\w+) = (?:async )?(?:function|\(.*=>)|^(?: {2}|\w[\w *&]* \**)(?!(?:if|for|while|switch|catch)\b)(\w+) ?\([^;]*\{$/;

const nameIn = (line: string): string | undefined =>
  line.length > 300 ? undefined : DEFINITION.exec(line)?.slice(1).find(Boolean);

const wordsOf = (text: string): Set<string> => new Set(text.match(/\w{3,}/g));

const namesIn = (text: string): string[] => text.split("\n").flatMap((line) => nameIn(line) ?? []);

/** The paths, most relevant first: files that the clues name, or that define what they name, and then what those use. */
export function byRelevance(files: Files, clues: string): string[] {
  const paths = Object.keys(files).sort();
  const names = new Map(paths.map((path) => [path, [...new Set(namesIn(files[path]))]]));
  const homes = new Map<string, number>();
  for (const name of [...names.values()].flat()) homes.set(name, (homes.get(name) ?? 0) + 1);
  // A name that many files define says little of any.
  const used = (path: string, words: ReadonlySet<string>): number =>
    names.get(path)!.reduce((sum, name) => sum + (words.has(name) ? 1 / homes.get(name)! ** 2 : 0), 0);
  const words = wordsOf(clues);
  // A profile names the busiest file first, and may name it only once.
  const named = paths.filter((path) => clues.includes(path)).sort((a, b) => clues.indexOf(b) - clues.indexOf(a));
  const direct = new Map(paths.map((path) => [path, 10 * (named.indexOf(path) + 1) + Math.min(9, used(path, words))]));
  const near = wordsOf(paths.map((path) => (direct.get(path)! >= 1 ? files[path] : "")).join("\n"));
  const score = new Map(paths.map((path) => [path, direct.get(path)! + Math.min(0.9, used(path, near) / 10)]));
  return paths.sort((a, b) => score.get(b)! - score.get(a)!);
}

/** A file in about `room` characters: the definitions that the clues name, then those that they use, and of others the first line. */
export function excerpt(text: string, clues: string, room: number): string {
  const sections: { name?: string; lines: string[] }[] = [{ lines: [] }];
  for (const line of text.split("\n")) {
    const name = nameIn(line);
    if (name) sections.push({ name, lines: [] });
    sections.at(-1)!.lines.push(line);
  }
  const whole = new Set<(typeof sections)[number]>();
  const take = (wanted: (name?: string) => boolean): void => {
    for (const section of sections) {
      const size = section.lines.join("\n").length;
      if (whole.has(section) || !wanted(section.name) || size > room) continue;
      whole.add(section);
      room -= size;
    }
  };
  const named = wordsOf(clues);
  take((name) => name !== undefined && named.has(name));
  const used = wordsOf([...whole].flatMap(({ lines }) => lines).join("\n"));
  take((name) => name === undefined || used.has(name));
  take(() => true);
  const folded = (lines: readonly string[]): string[] => [...lines.slice(0, 1).map((line) => line.slice(0, 300)), "⋮"];
  return sections.flatMap((section) => (whole.has(section) ? section.lines : folded(section.lines))).join("\n");
}

/** One line on a file that is not shown. */
export function outline(path: string, text: string, room: number): string {
  const names = [...new Set(namesIn(text))].join(", ");
  const shown = names.length > room ? `${names.slice(0, room).replace(/\w*$/, "")}…` : names;
  return `- ${path} (${text.split("\n").length} lines)${shown && `: ${shown}`}`;
}
