import type { Parts } from "../text/columns.js";

/** The product of two unit vectors at this scale fits in 32 bits, and so does every partial sum. */
const SCALE = 32767;
const PAGE = 65536;

/** The dot product of the row at address 0 with the row at `$row`, eight numbers at a time. */
const KERNEL = `(module
  (import "host" "memory" (memory 1))
  (func (export "dot") (param $row i32) (param $bytes i32) (result i32) (local $at i32) (local $sum v128)
    (loop $next
      (local.set $sum (i32x4.add (local.get $sum)
        (i32x4.dot_i16x8_s (v128.load (local.get $at)) (v128.load (i32.add (local.get $row) (local.get $at))))))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $bytes))))
    (i32.add
      (i32.add (i32x4.extract_lane 0 (local.get $sum)) (i32x4.extract_lane 1 (local.get $sum)))
      (i32.add (i32x4.extract_lane 2 (local.get $sum)) (i32x4.extract_lane 3 (local.get $sum))))))`;

let compiled: Promise<WebAssembly.Module> | undefined;

/** Unit vectors by position, as 16-bit numbers in WebAssembly, where a scan is several times as fast. */
export class Matrix {
  private constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly dot: (row: number, bytes: number) => number,
    private readonly rowBytes: number,
    private present: Uint8Array,
  ) {}

  static async create(size: number, { rows, present }: Parts = {}): Promise<Matrix> {
    compiled ??= import("watr").then(({ compile }) => WebAssembly.compile(new Uint8Array(compile(KERNEL))));
    const memory = new WebAssembly.Memory({ initial: Math.ceil((rows?.length ?? 0) / PAGE) + 1 });
    const { exports } = await WebAssembly.instantiate(await compiled, { host: { memory } });
    if (rows) new Uint8Array(memory.buffer).set(rows);
    return new Matrix(memory, exports.dot as Matrix["dot"], 16 * Math.ceil(size / 8), present ?? new Uint8Array(0));
  }

  toParts(): Parts {
    const count = this.present.lastIndexOf(1) + 1;
    // The first row is the last query, which is not for storing.
    const rows = new Uint8Array(this.memory.buffer, 0, (count + 1) * this.rowBytes).fill(0, 0, this.rowBytes);
    return { rows, present: this.present.subarray(0, count) };
  }

  has(position: number): boolean {
    return this.present[position] === 1;
  }

  set(position: number, vector: Float32Array): void {
    if (position >= this.present.length) {
      const larger = new Uint8Array(2 * position + 1);
      larger.set(this.present);
      this.present = larger;
    }
    this.#write(position + 1, vector);
    this.present[position] = 1;
  }

  /** By position: the cosine with `query` where `live` is 1 and there is a vector, and elsewhere NaN. */
  cosines(query: Float32Array, live: Uint8Array): Float32Array {
    this.#write(0, query);
    const { dot, rowBytes } = this;
    const cosines = new Float32Array(live.length);
    for (let i = 0; i < live.length; i++) {
      cosines[i] = live[i] && this.has(i) ? dot((i + 1) * rowBytes, rowBytes) / SCALE ** 2 : NaN;
    }
    return cosines;
  }

  #write(row: number, vector: Float32Array): void {
    const lacking = (row + 1) * this.rowBytes - this.memory.buffer.byteLength;
    // Growing is slow, so it goes 4 MB further than it must.
    if (lacking > 0) this.memory.grow(Math.ceil(lacking / PAGE) + 64);
    const numbers = new Int16Array(this.memory.buffer, row * this.rowBytes, vector.length);
    for (let i = 0; i < vector.length; i++) numbers[i] = Math.round(vector[i] * SCALE);
  }
}
