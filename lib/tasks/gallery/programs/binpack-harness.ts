interface Heuristic {
  priority(item: number, room: number, capacity: number): number;
}

const NONE = -1;

/** The bin of each item of each instance. The heuristic is given three numbers at a time, and never a later item. */
export function pack({ priority }: Heuristic, instances: { capacity: number; items: Int32Array }[]): Int32Array[] {
  if (typeof priority !== "function") throw new Error("the program must export a function priority");
  return instances.map(({ capacity, items }) => packOne(priority, capacity, items));
}

/**
 * Bins with equal room would get equal priorities, and the first of them would win. So each room is asked about once,
 * and keeps its bins in a skew heap with the first on top.
 */
function packOne(priority: Heuristic["priority"], capacity: number, items: Int32Array): Int32Array {
  const first = new Int32Array(capacity + 1).fill(NONE);
  const left = new Int32Array(items.length + 1).fill(NONE);
  const right = left.slice();
  const bins = new Int32Array(items.length);
  first[capacity] = 0;
  for (let i = 0; i < items.length; i++) {
    const room = choose(priority, items[i], first, capacity);
    const bin = (bins[i] = first[room]);
    first[room] = room === capacity ? bin + 1 : merge(left, right, left[bin], right[bin]);
    left[bin] = right[bin] = NONE;
    first[room - items[i]] = merge(left, right, first[room - items[i]], bin);
  }
  return bins;
}

function choose(priority: Heuristic["priority"], item: number, first: Int32Array, capacity: number): number {
  let chosen = NONE;
  let highest = -Infinity;
  for (let room = item; room <= capacity; room++) {
    if (first[room] === NONE) continue;
    const value = priority(item, room, capacity);
    if (typeof value !== "number" || value !== value) {
      throw new Error(`priority(${item}, ${room}, ${capacity}) is not a number`);
    }
    if (chosen === NONE || value > highest || (value === highest && first[room] < first[chosen])) {
      chosen = room;
      highest = value;
    }
  }
  return chosen;
}

function merge(left: Int32Array, right: Int32Array, a: number, b: number): number {
  if (a === NONE || b === NONE) return a === NONE ? b : a;
  const top = a < b ? a : b;
  const merged = merge(left, right, right[top], a < b ? b : a);
  right[top] = left[top];
  left[top] = merged;
  return top;
}
