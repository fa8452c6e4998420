// Runs on both sides of the sandbox, so it uses nothing but the language's own built-ins.

/** A value on its way in or out: JSON, with the contents of its typed arrays beside it. */
export interface Packed {
  readonly text: string;
  readonly bytes: Uint8Array;
}

export const MAX_DEPTH = 200;
export const MAX_MB = 64;

/** What each value counts towards the size limit, besides its characters or elements. */
const VALUE_BYTES = 8;

const TYPED_ARRAYS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

/** Packs plain data; anything else is a TypeError. What JSON lacks is written as `{ $: kind, v: contents }`. */
export function pack(root: unknown): Packed {
  const views: Uint8Array[] = [];
  let byteCount = 0;
  let size = 0;

  function count(bytes: number): void {
    size += bytes;
    if (size > MAX_MB * 2 ** 20) throw new TypeError(`it is larger than ${MAX_MB} MB`);
  }

  function visit(value: unknown, depth: number): unknown {
    switch (typeof value) {
      case "number":
        if (Object.is(value, -0)) return { $: "number", v: "-0" };
        return Number.isFinite(value) ? value : { $: "number", v: String(value) };
      case "string":
        count(value.length);
        return value;
      case "boolean":
        return value;
      case "undefined":
        return { $: "undefined" };
      case "bigint": {
        // Hexadecimal is read in linear time.
        const digits = value.toString(16);
        count(digits.length);
        return { $: "bigint", v: digits };
      }
      case "object":
        if (depth >= MAX_DEPTH) throw new TypeError(`it is circular or nested more than ${MAX_DEPTH} deep`);
        return value && visitObject(value, depth + 1);
      default:
        throw new TypeError(`it holds a ${typeof value}, which is not plain data`);
    }
  }

  function visitAll(items: unknown[], depth: number): unknown[] {
    const { length } = items;
    count(length * VALUE_BYTES);
    const copy = [];
    for (let i = 0; i < length; i++) copy.push(visit(items[i], depth));
    return copy;
  }

  function visitObject(value: object, depth: number): unknown {
    if (Array.isArray(value)) return visitAll(value, depth);
    // Not instanceof: a notebook's cells have built-ins of their own.
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind === "Set") return { $: kind, v: visitAll([...(value as Set<unknown>)], depth) };
    if (kind === "Map") return { $: kind, v: visitAll([...(value as Map<unknown, unknown>)].flat(), depth) };
    if (ArrayBuffer.isView(value) && Object.hasOwn(TYPED_ARRAYS, kind)) {
      count(value.byteLength);
      views.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      byteCount += value.byteLength;
      return { $: kind, v: value.byteLength };
    }
    if (kind !== "Object") throw new TypeError(`it holds an object of type ${kind}, which is not plain data`);
    const copy = Object.create(null);
    for (const key of Object.keys(value)) {
      count(key.length + VALUE_BYTES);
      copy[key] = visit((value as Record<string, unknown>)[key], depth);
    }
    return "$" in copy ? { $: "Object", v: copy } : copy;
  }

  const text = JSON.stringify(visit(root, 0));
  const bytes = new Uint8Array(byteCount);
  let offset = 0;
  for (const view of views) {
    bytes.set(view, offset);
    offset += view.length;
  }
  return { text, bytes };
}

/** The inverse of `pack`. Trusts nothing: what it returns is plain data, no larger than what it was given. */
export function unpack({ text, bytes }: Packed): unknown {
  let offset = 0;

  // JSON.parse made every key an own property, so assigning to `__proto__` here stores data.
  function visitAll<T>(value: T, depth: number): T {
    if (depth > MAX_DEPTH) throw new TypeError(`it is nested more than ${MAX_DEPTH} deep`);
    if (Array.isArray(value)) for (let i = 0; i < value.length; i++) value[i] = visit(value[i], depth);
    else for (const key of Object.keys(value as object) as (keyof T)[]) value[key] = visit(value[key], depth) as never;
    return value;
  }

  function visit(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (!Object.hasOwn(value, "$")) return visitAll(value, depth + 1);
    const { $: kind, v: contents } = value as { $: string; v: unknown };
    if (kind === "undefined") return undefined;
    if (kind === "number") return Number(contents);
    if (kind === "bigint" && typeof contents === "string") {
      return contents.startsWith("-") ? -BigInt(`0x${contents.slice(1)}`) : BigInt(`0x${contents}`);
    }
    if (kind === "Object") return visitAll(contents, depth + 1);
    if (kind === "Set" && Array.isArray(contents)) return new Set(visitAll(contents, depth + 1));
    if (kind === "Map" && Array.isArray(contents)) {
      const map = new Map();
      visitAll(contents, depth + 1);
      for (let i = 0; i < contents.length; i += 2) map.set(contents[i], contents[i + 1]);
      return map;
    }
    if (!Object.hasOwn(TYPED_ARRAYS, kind) || typeof contents !== "number" || !(contents >= 0)) {
      throw new TypeError("it is malformed");
    }
    const copy = new Uint8Array(bytes.subarray(offset, (offset += contents)));
    return new TYPED_ARRAYS[kind as keyof typeof TYPED_ARRAYS](copy.buffer);
  }

  return visit(JSON.parse(text), 0);
}

export function packArguments(name: string, args: unknown[]): Packed {
  try {
    return pack(args);
  } catch (error) {
    throw new TypeError(`An argument of ${name} cannot be copied: ${(error as Error).message}.`, { cause: error });
  }
}
