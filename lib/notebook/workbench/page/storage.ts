// What outlives a reload of the page, until its tab is closed. A browser may refuse storage to a frame, or run out of
// it; then the copy in memory serves.
import { useState } from "preact/hooks";

const memory = new Map<string, unknown>();

export function recall<T>(key: string): T | undefined {
  if (memory.has(key)) return memory.get(key) as T;
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: unknown): void {
  memory.set(key, value);
  try {
    sessionStorage.setItem(key, JSON.stringify(value ?? null));
  } catch {
    // It is in memory.
  }
}

/** As `useState`, for a value that must not be lost when its component or the page goes. */
export function useKept<T>(key: string, initial: T): [T, (value: T) => void] {
  const [, redraw] = useState({});
  return [recall<T>(key) ?? initial, (value) => (remember(key, value), redraw({}))];
}
