/** The code in one fence. */
export interface Listing {
  /** The program's file last named before it. */
  readonly path?: string;
  /** The name that it is given, if the program has no such file. */
  readonly stranger?: string;
  /** The word after the opening fence. */
  readonly label: string;
  readonly code: string;
}

const FENCE = /^(\s*)(`{3,}|~{3,})([^`]*)$/;
/** An opening fence at the end of a sentence. */
const LATE_FENCE = /^([^`]*[^`\s])\s*(`{3,}\w+)\s*$/;
const FILE = /(?<![\w./-])[\w./-]*\w\.(?:[cm]?[jt]s|py|c|cpp|cu|h|hpp|rs|go|jl|sh|json|ya?ml|toml|csv|txt|md)\b(?!\()/i;

/** The fenced code of a reply, and the prose round it. `open` says that the last fence is never closed. */
export function readListings(
  text: string,
  paths: readonly string[],
): { listings: Listing[]; prose: string; open: boolean } {
  const lines = text.split("\n");
  const listings: Listing[] = [];
  const prose: string[] = [];
  let path: string | undefined;
  let heading = "";
  let open = false;
  for (let at = 0; at < lines.length && !open; at++) {
    const [, words = lines[at], opening = lines[at]] = LATE_FENCE.exec(lines[at]) ?? [];
    const fence = FENCE.exec(opening);
    const named = pathIn(words.replace(/,? block \d+/i, ""), paths);
    path = named ?? path;
    if (!FENCE.test(words) && words.trim()) {
      heading = words;
      if (!named) prose.push(words);
    }
    if (!fence) continue;
    const end = closingLine(lines, at, fence[1].length, fence[2]);
    const body = lines.slice(at + 1, end);
    const comment = /^\s*(#|\/\/) *(file\w*: *)?\S+$/i.test(body[0] ?? "") ? body[0] : "";
    const stranger = [fence[3], heading, comment].map((line) => strangerIn(line, paths)).find(Boolean);
    const code = body.map((line) => `${line}\n`).join("");
    listings.push({ path, stranger, label: /^\s*(\w*)/.exec(fence[3])![1], code });
    [at, heading, open] = [end, "", end === lines.length];
  }
  return { listings, prose: prose.join(" ").replace(/\s+/g, " ").trim(), open };
}

/** Code may hold fences of its own. They begin with a label, or come as a pair that is indented further. */
function closingLine(lines: readonly string[], start: number, indent: number, sign: string): number {
  let depth = 0;
  let indented: number | undefined;
  for (let at = start + 1; at < lines.length; at++) {
    const [, space, signs, label] = FENCE.exec(lines[at]) ?? [];
    if (!signs?.startsWith(sign)) continue;
    if (indented !== undefined) {
      if (space.length <= indent && label.trim()) return indented;
      if (space.length <= indent) return at;
      indented = undefined;
    } else if (label.trim()) depth++;
    else if (depth > 0) depth--;
    else if (space.length > indent) indented = at;
    else return at;
  }
  return indented ?? lines.length;
}

/** The file that a line names, alone or as in "File: `a.ts`" and "```ts a.ts", in any letter case. */
export function pathIn(line: string, paths: readonly string[]): string | undefined {
  if (line.length > 300) return undefined;
  const bare = line.replace(/[`*"']/g, " ").replace(/[\s:.]+$/, "");
  return paths
    .filter((path) => bare.toLowerCase().endsWith(path.toLowerCase()))
    .filter((path) => /^\W*(\w+:?\s+)?(\.\/)?$/.test(bare.slice(0, -path.length)))
    .sort((a, b) => b.length - a.length || Number(bare.endsWith(b)) - Number(bare.endsWith(a)))[0];
}

/** The file that a line introduces, if it is none of the program's. */
export function strangerIn(line: string, paths: readonly string[]): string | undefined {
  const name = line.length > 300 ? undefined : FILE.exec(line)?.[0];
  if (!name || paths.some((path) => `/${path}`.toLowerCase().endsWith(`/${name.replace(/^.*\//, "").toLowerCase()}`))) {
    return undefined;
  }
  return pathIn(line, [name]) || /\b(new|create|add|save|put)\b/i.test(line) ? name : undefined;
}
