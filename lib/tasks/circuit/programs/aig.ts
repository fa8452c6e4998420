// And-inverter graphs. A literal is twice a node's number, plus 1 if it is inverted. Node 0 is false, nodes 1 to `inputs`
// are the inputs, and the gates follow.

export interface Circuit {
  readonly inputs: number;
  /** The two literals of each AND gate. They come from earlier nodes. */
  readonly gates: readonly (readonly [number, number])[];
  readonly outputs: readonly number[];
}

/** A line for each output, of 2^inputs characters, the last of which is the value when every input is 0. */
export interface Table {
  readonly inputs: number;
  readonly lines: readonly string[];
}

/** The part of a search's budget that the building blocks use. One step is about a millisecond of work. */
export interface Steps {
  next(): boolean;
  readonly progress: number;
  random(): number;
  pick(count: number): number;
}

export const MAX_GATES = 30_000;

export const not = (literal: number): number => literal ^ 1;

/** The literals of the inputs. */
export const inputsOf = (count: number): number[] => Array.from({ length: count }, (_, i) => 2 * i + 2);

export function shuffle<T>(list: T[], steps: Steps): T[] {
  for (let i = list.length - 1; i > 0; i--) {
    const j = steps.pick(i + 1);
    [list[i], list[j]] = [list[j], list[i]];
  }
  return list;
}

/** Builds a circuit gate by gate, and never builds the same gate twice. */
export class Builder {
  readonly gates: [number, number][] = [];
  private readonly known = new Map<number, number>();

  constructor(readonly inputs: number) {}

  and(a: number, b: number): number {
    if (a > b) return this.and(b, a);
    if (a === 0 || a === not(b)) return 0;
    if (a === 1 || a === b) return b;
    const key = a * 2 ** 26 + b;
    if (!this.known.has(key)) this.known.set(key, 2 * (this.inputs + this.gates.push([a, b])));
    return this.known.get(key)!;
  }

  or(a: number, b: number): number {
    return not(this.and(not(a), not(b)));
  }

  xor(a: number, b: number): number {
    return this.and(not(this.and(a, b)), this.or(a, b));
  }

  /** Copies a circuit, fed by the given literals, and returns the literals of its outputs. */
  include(circuit: Circuit, inputs: readonly number[]): number[] {
    const copies = [0, ...inputs];
    const copy = (literal: number): number => copies[literal >> 1] ^ (literal & 1);
    for (const [a, b] of circuit.gates) copies.push(this.and(copy(a), copy(b)));
    return circuit.outputs.map(copy);
  }

  /** The circuit with these outputs, without the gates that they do not need. */
  finish(outputs: readonly number[]): Circuit {
    const first = this.inputs + 1;
    const needed = new Uint8Array(first + this.gates.length);
    for (const literal of outputs) needed[literal >> 1] = 1;
    for (let i = this.gates.length - 1; i >= 0; i--) {
      if (needed[first + i]) for (const literal of this.gates[i]) needed[literal >> 1] = 1;
    }
    const copies = [0, ...inputsOf(this.inputs)];
    const copy = (literal: number): number => copies[literal >> 1] ^ (literal & 1);
    const gates: [number, number][] = [];
    this.gates.forEach(([a, b], i) =>
      copies.push(needed[first + i] && 2 * (this.inputs + gates.push([copy(a), copy(b)]))),
    );
    return { inputs: this.inputs, gates, outputs: outputs.map(copy) };
  }
}
