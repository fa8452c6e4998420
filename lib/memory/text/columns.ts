// Lists that can be stored as bytes, and used again without a look at each item.

/** An index as it is stored: bytes by name. */
export type Parts = Readonly<Record<string, Uint8Array>>;

type Numbers = Int32Array | Float64Array;
interface Kind<T extends Numbers> {
  new (length: number): T;
  new (buffer: ArrayBufferLike, offset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** A typed array that grows. */
export class Column<T extends Numbers = Int32Array> {
  length: number;
  /** It has room beyond `length`, and a `push` may replace it. */
  values: T;

  constructor(
    private readonly kind: Kind<T>,
    stored: Uint8Array = new Uint8Array(0),
  ) {
    const { buffer, byteOffset } = stored.byteOffset % 8 === 0 ? stored : new Uint8Array(stored);
    this.length = stored.length / kind.BYTES_PER_ELEMENT;
    this.values = new kind(buffer, byteOffset, this.length);
  }

  /** Returns the value's position. */
  push(value: number): number {
    if (this.length === this.values.length) {
      const larger = new this.kind(2 * this.length + 16);
      larger.set(this.values);
      this.values = larger;
    }
    this.values[this.length] = value;
    return this.length++;
  }

  toBytes(): Uint8Array {
    return new Uint8Array(this.values.buffer, this.values.byteOffset, this.length * this.kind.BYTES_PER_ELEMENT);
  }
}

export const integers = (stored?: Uint8Array): Column => new Column<Int32Array>(Int32Array, stored);
export const doubles = (stored?: Uint8Array): Column<Float64Array> => new Column<Float64Array>(Float64Array, stored);

/** Texts, numbered from 0 as they are added. */
export class Names {
  readonly #stored: Buffer;
  /** Where each stored text ends. */
  readonly #ends: Column;
  readonly #added: string[] = [];
  #numbers?: Map<string, number>;

  constructor(
    private readonly name: string,
    parts: Parts = {},
  ) {
    const { buffer, byteOffset, length } = parts[name] ?? new Uint8Array(0);
    this.#stored = Buffer.from(buffer, byteOffset, length);
    this.#ends = integers(parts[`${name}.ends`]);
  }

  get length(): number {
    return this.#ends.length + this.#added.length;
  }

  at(number: number): string {
    const { length, values } = this.#ends;
    if (number >= length) return this.#added[number - length];
    return this.#stored.toString("utf8", number > 0 ? values[number - 1] : 0, values[number]);
  }

  /** The first call reads every text. */
  find(text: string): number | undefined {
    this.#numbers ??= new Map(Array.from({ length: this.length }, (_, number) => [this.at(number), number]));
    return this.#numbers.get(text);
  }

  push(text: string): number {
    this.#numbers?.set(text, this.length);
    return this.#ends.length + this.#added.push(text) - 1;
  }

  /** Adds the text if it is new. No text has the number -1. */
  numberOf(text: string | undefined): number {
    return text === undefined ? -1 : (this.find(text) ?? this.push(text));
  }

  toParts(): Parts {
    const ends = integers(this.#ends.toBytes().slice());
    let end = this.#stored.length;
    for (const text of this.#added) ends.push((end += Buffer.byteLength(text)));
    const bytes = Buffer.concat([this.#stored, Buffer.from(this.#added.join(""))]);
    return { [this.name]: bytes, [`${this.name}.ends`]: ends.toBytes() };
  }
}

/** The first of `length` positions at which `isBefore` is false. */
export function bisect(length: number, isBefore: (position: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
