// The netlists that Yosys writes as JSON.
import { ProgramError } from "../../sandbox/program.js";

/** A wire's number, or a constant. */
type Bit = number | "0" | "1" | "x" | "z";

export interface Port {
  readonly direction: string;
  /** The lowest first. */
  readonly bits: readonly Bit[];
  readonly signed?: number;
  readonly offset?: number;
  readonly upto?: number;
}

interface Cell {
  readonly type: string;
  readonly connections: Readonly<Record<string, readonly Bit[]>>;
}

export interface Netlist {
  readonly name: string;
  readonly ports: Readonly<Record<string, Port>>;
  readonly cells: Readonly<Record<string, Cell>>;
  readonly netnames: Readonly<Record<string, { readonly bits: readonly Bit[]; readonly hide_name: number }>>;
}

/** Each gate as a function of its pins A, B and S, on 32 inputs at once. */
const GATES: Record<string, (a: number, b: number, s: number) => number> = {
  $_BUF_: (a) => a,
  $_NOT_: (a) => ~a,
  $_AND_: (a, b) => a & b,
  $_NAND_: (a, b) => ~(a & b),
  $_OR_: (a, b) => a | b,
  $_NOR_: (a, b) => ~(a | b),
  $_XOR_: (a, b) => a ^ b,
  $_XNOR_: (a, b) => ~(a ^ b),
  $_ANDNOT_: (a, b) => a & ~b,
  $_ORNOT_: (a, b) => a | ~b,
  $_MUX_: (a, b, s) => (a & ~s) | (b & s),
};

/** The one module of a flattened design. */
export function readNetlist(json: string): Netlist {
  const [[name, module]] = Object.entries<Netlist>(JSON.parse(json).modules);
  return { ...module, name };
}

export const portsOf = ({ ports }: Netlist, direction: string): [string, Port][] =>
  Object.entries(ports).filter(([, port]) => port.direction === direction);

export const bitsOf = (netlist: Netlist, direction: string): Bit[] =>
  portsOf(netlist, direction).flatMap(([, { bits }]) => bits);

/** The ports as they would be declared. */
export function declarations({ ports }: Netlist): string {
  const declare = ([name, { direction, signed, bits, offset = 0, upto }]: [string, Port]): string => {
    const ends = [offset + bits.length - 1, offset];
    const range = (bits.length > 1 || offset !== 0) && `[${(upto ? ends.reverse() : ends).join(":")}]`;
    return [direction, signed && "signed", range, name].filter(Boolean).join(" ");
  };
  return Object.entries(ports).map(declare).join(", ");
}

/** Roughly how many gates the cells of whole words will become. */
export function estimateGates({ cells }: Netlist): number {
  return Object.values(cells).reduce((sum, { type, connections: { A = [], B = [], Y = [] } }) => {
    if (/^\$(mul|div|mod|pow)/.test(type)) return sum + 5 * Math.min(A.length, Y.length) * Math.min(B.length, Y.length);
    const widest = Math.max(A.length, B.length, Y.length);
    return sum + widest * (/^\$(add|sub|s?sh|[lg][te])/.test(type) ? 5 : 1);
  }, 0);
}

const pinsOf = ({ connections: { A, B, S } }: Cell): Bit[] => [A, B, S].flatMap((pin) => pin ?? []);

/** A netlist that is sure to be plain gates with no loop, in which each wire that an output needs has one driver. */
export class Gates {
  /** The gates that the outputs need, each after those that feed it. */
  private readonly order: Cell[] = [];
  readonly depth: number;

  constructor(readonly netlist: Netlist) {
    const levels = new Map<Bit, number>([..."01x"].map((bit) => [bit as Bit, 0]));
    const drivers = new Map<Bit, Cell>();
    for (const bit of bitsOf(netlist, "input")) levels.set(bit, 0);
    for (const cell of Object.values(netlist.cells)) {
      for (const bit of cell.connections.Y ?? cell.connections.Q ?? []) {
        if (levels.has(bit) || drivers.has(bit)) this.refuse(bit, "has more than one driver");
        drivers.set(bit, cell);
      }
    }
    const entered = new Set<Bit>();
    for (const stack = bitsOf(netlist, "output"); stack.length > 0;) {
      const bit = stack.at(-1)!;
      if (levels.has(bit)) {
        stack.pop();
        continue;
      }
      const cell = drivers.get(bit) ?? this.refuse(bit, "has no driver");
      if (/latch/i.test(cell.type)) this.refuse(bit, "is a latch: give it a value on every path", stack);
      if (!GATES[cell.type])
        this.refuse(bit, `comes from a ${cell.type} cell, which does not become logic gates`, stack);
      const waiting = pinsOf(cell).filter((pin) => !levels.has(pin));
      entered.add(bit);
      if (waiting.some((pin) => entered.has(pin))) this.refuse(bit, "is part of a loop, or fed by one", stack);
      if (waiting.length > 0) stack.push(waiting[0]);
      else {
        levels.set(bit, 1 + Math.max(...pinsOf(cell).map((pin) => levels.get(pin)!)));
        this.order.push(cell);
      }
    }
    this.depth = Math.max(0, ...bitsOf(netlist, "output").map((bit) => levels.get(bit)!));
  }

  get size(): number {
    return this.order.length;
  }

  /** From a word for each input bit to a word for each output bit. */
  simulate(inputs: readonly number[]): number[] {
    const values = new Map<Bit, number>(bitsOf(this.netlist, "input").map((bit, i) => [bit, inputs[i]]));
    const valueOf = (bit: Bit): number => values.get(bit) ?? -Number(bit === "1");
    for (const cell of this.order) {
      const [a, b, s] = pinsOf(cell).map(valueOf);
      values.set(cell.connections.Y[0], GATES[cell.type](a, b, s));
    }
    return bitsOf(this.netlist, "output").map(valueOf);
  }

  /** Names the wire, or else the nearest on the path from an output that has a name. */
  private refuse(bit: Bit, fault: string, path: readonly Bit[] = []): never {
    const names = Object.entries(this.netlist.netnames).filter(([name]) => !name.includes("$"));
    const named = new Map(names.flatMap(([name, { bits }]) => bits.map((each) => [each, name] as const)));
    const name = named.get([...path, bit].findLast((each) => named.has(each))!);
    throw new ProgramError("invalid", `${name === undefined ? "a wire" : `the wire ${name}`} ${fault}`);
  }
}
