import { readSource } from "../../sources.js";
import { combineBinary } from "../sources.js";

/** The functions of dynamics.wat. Their arguments are addresses and sizes in bytes. */
export interface Passes {
  mix(out: number, bytes: number, vectors: number, stride: number, weights: number, count: number): void;
  distance(a: number, b: number, bytes: number): number;
  multiply(first: number, end: number): void;
  earn(groups: number, end: number, rows: number, earned: number): void;
  prd(state: number, end: number, payoffs: number, weights: number, size: number, step: number, floor: number): void;
  rm(state: number, end: number, payoffs: number, weights: number, size: number, exploration: number): void;
}

export interface Modules {
  readonly combine: WebAssembly.Module;
  readonly dynamics: WebAssembly.Module;
}

const PAGE_BYTES = 65_536;

let compiled: Promise<Modules> | undefined;

export function loadModules(): Promise<Modules> {
  return (compiled ??= Promise.all([import("watr"), combineBinary()]).then(([{ compile }, combine]) => ({
    combine: new WebAssembly.Module(combine),
    dynamics: new WebAssembly.Module(new Uint8Array(compile(readSource("psro/dynamics/dynamics.wat")))),
  })));
}

/** The bytes of a vector, with its padding. */
export const bytesOf = (length: number): number => 16 * Math.ceil(length / 2);

/** The WebAssembly memory of one solve. */
export class Arena {
  readonly passes: Passes;
  private readonly memory: WebAssembly.Memory;
  private used: number;

  /** No sum may have more than `terms` terms. `numbers` bounds all that will be reserved, padding included. */
  constructor(modules: Modules, terms: number, numbers: number) {
    this.used = 16 * (terms + 4);
    // A memory that grew would slow every typed array of the thread, and pages that are never touched cost nothing.
    const memory = new WebAssembly.Memory({ initial: Math.ceil((this.used + 8 * numbers) / PAGE_BYTES) + 1 });
    const { combine } = new WebAssembly.Instance(modules.combine, { kernel: { memory } }).exports;
    const { exports } = new WebAssembly.Instance(modules.dynamics, { kernel: { memory, combine } });
    this.passes = exports as unknown as Passes;
    this.memory = memory;
  }

  /** New zeros. Their address is their `byteOffset`. */
  reserve(length: number): Float64Array {
    const numbers = new Float64Array(this.memory.buffer, this.used, length);
    this.used += bytesOf(length);
    return numbers;
  }

  integers(length: number): Int32Array {
    return new Int32Array(this.memory.buffer, this.reserve(Math.ceil(length / 2)).byteOffset, length);
  }
}
