export function push<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}

/** The middle value, or the mean of the two in the middle. */
export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
