import { type Fields, Invalid, list, type Problem, toFields, whole } from "./problem.js";

/** Items of whole sizes, in order of arrival. */
export interface BinInstance {
  readonly capacity: number;
  readonly items: readonly number[];
  /** The bin of each item, counted from 0. */
  readonly bins?: readonly number[];
}

export interface BinPacking {
  readonly instances: readonly BinInstance[];
}

const MAX_CAPACITY = 10_000;
const MAX_ITEMS = 1_000_000;

export const binpack: Problem<BinPacking> = {
  direction: "min",
  measure: "bins over the lower bound, in per cent",
  list: "instances",
  claims: ["excess"],
  read({ instances }) {
    let left = MAX_ITEMS;
    return {
      instances: list(instances, "instances", 1, 1000).map((given, k) => {
        const instance = readInstance(toFields(given, `instances[${k}]`), `instances[${k}]`);
        if ((left -= instance.items.length) < 0) throw new Invalid(`there are over ${MAX_ITEMS} items, the limit`);
        return instance;
      }),
    };
  },
  check({ instances }) {
    if (instances.some(({ bins }) => bins))
      return {
        value: excess(
          instances,
          instances.map(({ bins }) => bins),
        ),
      };
    const value = excess(instances, instances.map(bestFit));
    return { value, remark: "these are instances with no packing (bins), so the value is that of best fit" };
  },
};

function readInstance(fields: Fields, name: string): BinInstance {
  const capacity = whole(fields.capacity, `${name}.capacity`, 1, MAX_CAPACITY);
  const items = list(fields.items, `${name}.items`, 1, MAX_ITEMS).map((size, i) =>
    whole(size, `${name}.items[${i}]`, 1, capacity),
  );
  if (fields.bins === undefined) return { capacity, items };
  const bins = list(fields.bins, `${name}.bins`, items.length, items.length);
  return { capacity, items, bins: bins.map((bin, i) => whole(bin, `${name}.bins[${i}]`, 0, items.length - 1)) };
}

/** The bins used over ceil(total size / capacity), each summed over the instances, in per cent. */
export function excess(
  instances: readonly BinInstance[],
  packings: readonly (ArrayLike<number> | undefined)[],
): number {
  let [used, bound] = [0, 0];
  for (const [k, { capacity, items }] of instances.entries()) {
    const bins = packings[k];
    if (bins?.length !== items.length) throw new Invalid(`instance ${k} lacks a bin for each item`);
    const loads = new Int32Array(items.length);
    let total = 0;
    for (let i = 0; i < items.length; i++) {
      if (loads[bins[i]] === undefined) throw new Invalid(`item ${i} of instance ${k} is in no bin`);
      if (loads[bins[i]] === 0) used++;
      total += items[i];
      if ((loads[bins[i]] += items[i]) > capacity) {
        throw new Invalid(`bin ${bins[i]} of instance ${k} holds ${loads[bins[i]]}, over its capacity of ${capacity}`);
      }
    }
    bound += Math.ceil(total / capacity);
  }
  return (100 * (used - bound)) / bound;
}

/** Which of two equally full bins is taken does not change the number of bins. */
export function bestFit({ capacity, items }: BinInstance): number[] {
  const withRoom = Array.from({ length: capacity }, (): number[] => []);
  let opened = 0;
  return items.map((item) => {
    let room = item;
    while (room < capacity && withRoom[room].length === 0) room++;
    const bin = room < capacity ? withRoom[room].pop()! : opened++;
    withRoom[room - item].push(bin);
    return bin;
  });
}
