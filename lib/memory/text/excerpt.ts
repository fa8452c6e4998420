import { keywords, stem, words } from "./terms.js";

/** The stretch of a text, of at most `bytes`, that has the most of a query's words. */
export function excerpt(text: string, query: string, bytes: number): string {
  const wanted = new Set(keywords(words(query)));
  // A long run without spaces is taken a character at a time.
  const runs = text.match(/\S+\s*/g)!.flatMap((run) => (Buffer.byteLength(run) > bytes ? [...run] : [run]));
  const found = runs.map((run) =>
    words(run)
      .map(stem)
      .filter((term) => wanted.has(term)),
  );
  const counts = new Map<string, number>();
  let [chosen, end, size, match] = [{ start: 0, end: 0, score: -1 }, 0, 0, 0];
  for (let start = 0; start < runs.length; start++) {
    for (; end < runs.length && (end <= start || size + Buffer.byteLength(runs[end]) <= bytes); end++) {
      size += Buffer.byteLength(runs[end]);
      for (const term of found[end]) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    // Of equals, one that starts a sentence reads best, and then one whose first match comes early, as the answer follows it.
    const isSentence = start === 0 || /[.!?:]\s|\n/.test(runs[start - 1]);
    while (match < start || found[match]?.length === 0) match++;
    const score = counts.size + (isSentence ? 0.5 : 0) + 0.25 / (1 + match - start);
    if (size <= bytes && score > chosen.score) chosen = { start, end, score };
    size -= Buffer.byteLength(runs[start]);
    for (const term of found[start]) if (counts.set(term, counts.get(term)! - 1).get(term) === 0) counts.delete(term);
  }
  return runs.slice(chosen.start, chosen.end).join("").trim();
}
