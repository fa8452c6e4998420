const MASK = "[key]";

/** Shorter keys are placeholders for local servers, such as "x" or "none"; masking them would damage code. */
const SHORTEST_SECRET = 8;

const isSecret = (key: string | undefined): key is string => key !== undefined && key.length >= SHORTEST_SECRET;

/** A copy of plain data with the key masked in every string. */
export function redact<T>(value: T, key: string | undefined): T {
  if (!isSecret(key)) return value;
  if (typeof value === "string") return value.replaceAll(key, MASK) as T;
  if (Array.isArray(value)) return value.map((item) => redact(item, key)) as T;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map((entry) => redact(entry, key))) as T;
}

/** An error's text with the key masked, even a short one where it stands as a word. */
export function redactMessage(text: string, key: string | undefined): string {
  if (!key) return text;
  if (key.length >= SHORTEST_SECRET) return redact(text, key);
  return text.replace(new RegExp(`(?<!\\w)${key.replace(/\W/g, "\\$&")}(?!\\w)`, "g"), MASK);
}

/** Masks the key in streamed text, by holding back any ending that could be the start of it. */
export function redactStream(
  key: string | undefined,
  emit: (text: string) => void,
): { write(delta: string): void; end(): void } {
  let held = "";
  const release = (length: number): void => {
    const text = held.slice(0, length);
    held = held.slice(length);
    if (text) emit(text);
  };
  return {
    write(delta) {
      held = redact(held + delta, key);
      let keep = isSecret(key) ? Math.min(held.length, key.length - 1) : 0;
      while (keep > 0 && !key?.startsWith(held.slice(-keep))) keep--;
      release(held.length - keep);
    },
    end: () => release(held.length),
  };
}
