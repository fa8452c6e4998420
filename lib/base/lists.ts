export function push<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}
