// Reads the data in a notebook's Python without running it. Anything but a literal is refused.

export interface Complex {
  readonly re: number;
  readonly im: number;
}

export type Literal = number | string | Complex | Literal[] | Map<Literal, Literal>;

const MAX_DEPTH = 20;
const NUMBER = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const SPACE = /(?:\s|#.*)*/y;
const SCALAR = new RegExp(String.raw`([+-]?${NUMBER})(?:\s*([+-]${NUMBER})j)?`, "y");

/** The literal that begins at `start`: numbers, strings, lists, tuples, dictionaries, and np.array of those. */
export function parseLiteral(text: string, start = 0): Literal {
  let at = start;
  function take(pattern: RegExp): RegExpExecArray | null {
    SPACE.lastIndex = at;
    pattern.lastIndex = at += SPACE.exec(text)![0].length;
    const match = pattern.exec(text);
    if (match) at += match[0].length;
    return match;
  }
  function expect(pattern: RegExp): RegExpExecArray {
    const match = take(pattern);
    if (!match) throw new Error(`${JSON.stringify(text.slice(at, at + 30))} is not a literal`);
    return match;
  }
  function items<T>(end: RegExp, item: () => T): T[] {
    const found: T[] = [];
    while (!take(end)) {
      found.push(item());
      if (take(/,/y)) continue;
      expect(end);
      break;
    }
    return found;
  }
  function value(depth: number): Literal {
    if (depth > MAX_DEPTH) throw new Error(`a literal is nested deeper than ${MAX_DEPTH} levels`);
    const inner = (): Literal => value(depth + 1);
    const scalar = take(SCALAR);
    // Adding 0 turns −0 into 0.
    if (scalar) return scalar[2] ? { re: Number(scalar[1]) + 0, im: Number(scalar[2]) + 0 } : Number(scalar[1]) + 0;
    if (take(/\[/y)) return items(/\]/y, inner);
    if (take(/\(/y)) return items(/\)/y, inner);
    if (take(/\{/y)) return new Map(items(/\}/y, () => [inner(), expect(/:/y) && inner()] as const));
    if (!take(/np\.(?:array|float64)\(/y)) return expect(/'([^'\\]*)'/y)[1];
    const wrapped = inner();
    expect(/(?:,\s*dtype=np\.\w+\s*)?\)/y);
    return wrapped;
  }
  return value(0);
}

/** The literal that a notebook's cell, counted from 0, first assigns to `target`. */
export function assigned(notebook: Buffer, cell: number, target: string): Literal {
  const source: string = `\n${[JSON.parse(notebook.toString()).cells[cell]?.source ?? []].flat().join("")}`;
  const statement = `\n${target} = `;
  if (!source.includes(statement)) throw new Error(`cell ${cell} does not assign to ${target}`);
  return parseLiteral(source, source.indexOf(statement) + statement.length);
}
