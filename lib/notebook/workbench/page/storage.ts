// What outlives its component, and a reload of the page.
import { useEffect, useState } from "preact/hooks";
import { isHosted, tellHost } from "./outside.js";
import { type Life, store } from "./shelf.js";

const memory = new Map<string, unknown>();
const redraws = new Set<() => void>();

/** Takes in a value from the browser's storage. */
export function learn(key: string, json: string): void {
  memory.set(key, JSON.parse(json));
  for (const redraw of redraws) redraw();
}

export const recall = <T>(key: string): T | undefined => (memory.get(key) ?? undefined) as T | undefined;

export function remember(key: string, value: unknown, life: Life = "tab"): void {
  const json = JSON.stringify(value ?? null);
  memory.set(key, value);
  if (isHosted) tellHost({ type: "store", life, key, json });
  else store(life, key, json);
}

/** As `useState`, for a value that must not be lost when its component or the page goes. */
export function useKept<T>(key: string, initial: T, life?: Life): [T, (value: T) => void] {
  const [, setState] = useState({});
  const redraw = (): void => setState({});
  useEffect(() => (redraws.add(redraw), () => void redraws.delete(redraw)), []);
  return [recall<T>(key) ?? initial, (value) => (remember(key, value, life), redraw())];
}

/** A text that a person types. */
export const useTyped = (key: string): [string, (text: string) => void] => useKept(key, "", "typed");
