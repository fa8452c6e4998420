// Writes the few parts of ONNX's protocol buffer that a graph needs. The numbers are the fields' in onnx.proto.

type Values = Float32Array | Uint8Array | Int32Array;

function varint(value: number): Buffer {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push(128 + (value % 128));
  return Buffer.from([...bytes, value]);
}

const integer = (field: number, value: number): Buffer => Buffer.concat([varint(8 * field), varint(value)]);

function message(field: number, ...parts: (Uint8Array | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
  return Buffer.concat([varint(8 * field + 2), varint(body.length), body]);
}

const [FLOAT, UINT8, INT32] = [1, 2, 6];
const bytesOf = ({ buffer, byteOffset, byteLength }: Values): Buffer => Buffer.from(buffer, byteOffset, byteLength);
const described = (field: number, name: string, type: number): Buffer =>
  message(field, message(1, name), message(2, message(1, integer(1, type))));

/** An attribute is an integer if it is whole. */
function attribute([name, value]: [string, number]): Buffer {
  const asFloat = [varint(8 * 2 + 5), bytesOf(Float32Array.of(value)), integer(20, 1)];
  return message(5, message(1, name), ...(Number.isInteger(value) ? [integer(3, value), integer(20, 2)] : asFloat));
}

/** Each method adds a value to the graph and returns its name. */
export class Graph {
  readonly #parts: Buffer[] = [];

  /** An input of 32-bit integers. */
  input(name: string): string {
    this.#parts.push(described(11, name, INT32));
    return name;
  }

  constant(values: Values, shape: readonly number[]): string {
    const name = `v${this.#parts.length}`;
    const type = values instanceof Float32Array ? FLOAT : values instanceof Uint8Array ? UINT8 : INT32;
    const sizes = shape.map((size) => integer(1, size));
    this.#parts.push(message(5, ...sizes, integer(2, type), message(8, name), message(9, bytesOf(values))));
    return name;
  }

  /** `operator` is a standard one, or one of ONNX Runtime's such as `com.microsoft:Gelu`. */
  apply(operator: string, inputs: readonly string[], attributes: Record<string, number> = {}): string {
    const name = `v${this.#parts.length}`;
    const [type, domain = ""] = operator.split(":").reverse();
    const ends = [...inputs.map((input) => message(1, input)), message(2, name)];
    const kind = [message(4, type), message(7, domain), ...Object.entries(attributes).map(attribute)];
    this.#parts.push(message(1, ...ends, ...kind));
    return name;
  }

  /** The model's file, with one output of floating-point numbers. */
  toModel(output: string): Buffer {
    const uses = (domain: string, version: number): Buffer => message(8, message(1, domain), integer(2, version));
    const graph = message(7, ...this.#parts, message(2, "graph"), described(12, output, FLOAT));
    return Buffer.concat([integer(1, 8), uses("", 17), uses("com.microsoft", 1), graph]);
  }
}
