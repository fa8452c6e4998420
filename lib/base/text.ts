/** At most about `length` characters: the start and the end, where a command's verdict usually is. */
export function clip(text: string, length: number, hint = ""): string {
  if (text.length <= length) return text;
  const head = text.slice(0, Math.floor(length * 0.6)).replace(/\p{Cs}$/u, "");
  const tail = text.slice(text.length - Math.floor(length * 0.4)).replace(/^\p{Cs}/u, "");
  return `${head}\n[${text.length - head.length - tail.length} of ${text.length} characters are left out${hint}]\n${tail}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The paragraphs that are there, with a blank line between. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Neither a database nor a provider takes half of a surrogate pair. */
export const wellFormed = (text: string): string => text.replace(/\p{Surrogate}/gu, "\ufffd");

export const wellFormedJson = (value: unknown): string =>
  JSON.stringify(value, (_key, each) => (typeof each === "string" ? wellFormed(each) : each));

/** What follows a mean that has an interval. */
export function plusMinus(interval?: { readonly mean: number; readonly high: number }): string {
  return interval ? ` ± ${Number((interval.high - interval.mean).toPrecision(2))}` : "";
}
