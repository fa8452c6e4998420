// First circuits for a table. Each is right, and each call gives another. `rewire` then makes them small.
import { Builder, type Circuit, inputsOf, not, shuffle, type Steps, type Table } from "./aig.js";
import { Diagram } from "./diagram.js";

/**
 * Splits the outputs on one input after another, and shares the parts. `sift` is the rounds of search for a good order of
 * the inputs. `davio` is the chance that an input splits by exclusive or, which suits arithmetic, and not by a multiplexer.
 */
export function decisions(table: Table, options: { sift?: number; davio?: number }, steps: Steps): Circuit {
  const { sift = 2, davio = 0 } = options;
  const diagram = new Diagram(table);
  diagram.reorder(sift, steps);
  const builder = new Builder(table.inputs);
  const byXor = diagram.levels.map(() => steps.random() < davio && diagram.size < 2000);
  const built = diagram.levels.map(() => new Map<number, number>());
  function build(depth: number, f: number): number {
    if (f < 2) return f;
    if (f & 1) return not(build(depth, not(f)));
    if (!built[depth].has(f)) built[depth].set(f, split(depth, f));
    return built[depth].get(f)!;
  }
  function split(depth: number, f: number): number {
    const [level, next] = [diagram.levels[depth], depth + 1];
    const [x, low, high] = [2 * level.input + 2, level.lowOf(f), level.highOf(f)];
    if (low === high) return build(next, low);
    const [falls, rises] = [diagram.and(next, low, not(high)), diagram.and(next, not(low), high)];
    if (falls === 0) return builder.or(build(next, low), builder.and(x, build(next, high)));
    if (rises === 0) return builder.or(build(next, high), builder.and(not(x), build(next, low)));
    if (byXor[depth]) return builder.xor(build(next, low), builder.and(x, build(next, diagram.or(next, falls, rises))));
    return builder.or(builder.and(not(x), build(next, low)), builder.and(x, build(next, high)));
  }
  return builder.finish(diagram.roots.map((root) => build(0, root)));
}

type Cube = readonly number[];

/** The most products in all the covers of a table. */
const MAX_CUBES = 3000;

/** Writes each output as a sum of products (Minato and Morreale), and factors it. Null if that takes too many products. */
export function factored(table: Table, steps: Steps): Circuit | null {
  const diagram = new Diagram(table);
  diagram.reorder(1, steps);
  let left = MAX_CUBES;
  /** Adds products that cover at least `least` and at most `most`, and returns what they cover. */
  function cover(depth: number, least: number, most: number, path: Cube, cubes: Cube[]): number {
    if (least === 0 || cubes.length > left) return 0;
    if (most === 1) return Math.sign(cubes.push(path));
    const [level, next] = [diagram.levels[depth], depth + 1];
    const [x, least0, least1] = [2 * level.input + 2, level.lowOf(least), level.highOf(least)];
    const [most0, most1] = [level.lowOf(most), level.highOf(most)];
    const low = cover(next, diagram.and(next, least0, not(most1)), most0, [...path, not(x)], cubes);
    const high = cover(next, diagram.and(next, least1, not(most0)), most1, [...path, x], cubes);
    const rest = diagram.or(next, diagram.and(next, least0, not(low)), diagram.and(next, least1, not(high)));
    const both = cover(next, rest, diagram.and(next, most0, most1), path, cubes);
    return level.node(diagram.or(next, low, both), diagram.or(next, high, both));
  }
  const builder = new Builder(table.inputs);
  function factor(cubes: readonly Cube[]): number {
    if (cubes.length === 0) return 0;
    if (cubes.some((cube) => cube.length === 0)) return 1;
    const counts = new Array<number>(2 * table.inputs + 2).fill(0);
    for (const cube of cubes) for (const literal of cube) counts[literal]++;
    const common = counts.indexOf(Math.max(...counts));
    const quotient = cubes.filter((cube) => cube.includes(common)).map((cube) => cube.filter((x) => x !== common));
    return builder.or(builder.and(common, factor(quotient)), factor(cubes.filter((cube) => !cube.includes(common))));
  }
  const outputs: number[] = [];
  for (const root of diagram.roots) {
    const covers: Cube[][] = [[], []];
    covers.forEach((cubes, inverted) => cover(0, root ^ inverted, root ^ inverted, [], cubes));
    const inverted = Number(covers[1].length < covers[0].length);
    if ((left -= covers[inverted].length) < 0) return null;
    outputs.push(factor(covers[inverted]) ^ inverted);
  }
  return builder.finish(outputs);
}

/**
 * Where only the number of ones among three or more inputs matters, sorts those inputs first: by a network of
 * comparators, or with `adders` by counting. Null if the table has no such inputs.
 */
export function symmetric(table: Table, { adders = false }: { adders?: boolean }, steps: Steps): Circuit | null {
  const groups: number[][] = [];
  for (let input = 0; input < table.inputs; input++) {
    const group = groups.find(([first]) => table.lines.every((line) => canSwap(line, 1 << first, 1 << input)));
    if (group) group.push(input);
    else groups.push([input]);
  }
  const large = groups.filter((group) => group.length >= 3);
  if (large.length === 0) return null;
  const builder = new Builder(table.inputs);
  const wires = inputsOf(table.inputs);
  for (const group of large) {
    const bits = group.map((input) => wires[input]);
    (adders ? count : sort)(builder, bits, steps).forEach((literal, i) => (wires[group[i]] = literal));
  }
  // Only sorted values now reach the table, so each other row may copy a sorted one: that of its first run of ones.
  const last = 2 ** table.inputs - 1;
  const rows = Array.from({ length: last + 1 }, (_, row) => {
    let x = last - row;
    for (const group of large) group.forEach((input, i) => i > 0 && !((x >> group[i - 1]) & 1) && (x &= ~(1 << input)));
    return last - x;
  });
  const lines = table.lines.map((line) => rows.map((row) => line[row]).join(""));
  return builder.finish(builder.include(decisions({ ...table, lines }, {}, steps), wires));
}

function canSwap(line: string, a: number, b: number): boolean {
  for (let x = 0; x < line.length; x++) if (x & a && !(x & b) && line[x] !== line[x ^ a ^ b]) return false;
  return true;
}

/** Batcher's odd-even merge sort, with the ones first. */
function sort(builder: Builder, bits: readonly number[], steps: Steps): number[] {
  if (bits.length < 2) return [...bits];
  const compare = (a: number, b: number): number[] => [builder.or(a, b), builder.and(a, b)];
  const everyOther = (list: number[], from: number): number[] => list.filter((_, i) => i % 2 === from);
  function merge(a: number[], b: number[]): number[] {
    if (a.length === 0 || b.length === 0) return [...a, ...b];
    if (a.length + b.length === 2) return compare(a[0], b[0]);
    const [even, odd] = [0, 1].map((k) => merge(everyOther(a, k), everyOther(b, k)));
    const rest = odd.flatMap((bit, i) => (i + 1 < even.length ? compare(bit, even[i + 1]) : [bit]));
    return [even[0], ...rest, ...even.slice(odd.length + 1)];
  }
  const half = (bits.length + steps.pick(2)) >> 1;
  return merge(sort(builder, bits.slice(0, half), steps), sort(builder, bits.slice(half), steps));
}

/** The same as `sort`, from the digits of the bits' sum. */
function count(builder: Builder, bits: readonly number[], steps: Steps): number[] {
  const digits: number[] = [];
  for (let column = shuffle([...bits], steps); column.length > 0;) {
    const carries: number[] = [];
    while (column.length > 1) {
      const [a, b, c = 0] = column.splice(0, 3);
      const odd = builder.xor(a, b);
      column.splice(steps.pick(column.length + 1), 0, builder.xor(odd, c));
      carries.push(builder.or(builder.and(a, b), builder.and(odd, c)));
    }
    digits.push(column[0]);
    column = carries;
  }
  const atLeast = (least: number): number =>
    digits.reduce((lower, digit, i) => ((least >> i) & 1 ? builder.and(digit, lower) : builder.or(digit, lower)), 1);
  return bits.map((_, i) => atLeast(i + 1));
}
