// The browser's storage, as the page uses it. In a notebook the page has none of its own, and its host does this for it.

/** What was typed lasts until it is used, and is shared by every window. The rest goes with its tab. */
export type Life = "typed" | "tab";

const PREFIX = "evosage ";
const storage = (life: Life): Storage => (life === "typed" ? localStorage : sessionStorage);

/** Every key with its JSON. A browser may refuse storage, or run out of it; then the page's memory serves alone. */
export function load(): [string, string][] {
  try {
    return [...Object.entries(localStorage), ...Object.entries(sessionStorage)]
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([key, json]) => [key.slice(PREFIX.length), json]);
  } catch {
    return [];
  }
}

export function store(life: Life, key: string, json: string): void {
  try {
    if (life === "typed" && /^(""|\{\})$/.test(json)) storage(life).removeItem(PREFIX + key);
    else storage(life).setItem(PREFIX + key, json);
  } catch {
    // It is in memory.
  }
}

/** Tells of what is typed in other windows. */
export function watch(listener: (key: string, json: string) => void): void {
  addEventListener("storage", ({ key, newValue, storageArea }) => {
    if (key?.startsWith(PREFIX) && storageArea === localStorage) listener(key.slice(PREFIX.length), newValue ?? "null");
  });
}
