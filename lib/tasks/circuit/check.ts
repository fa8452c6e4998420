// The judge of circuits. It shares no code with the programs that build them.
import { Invalid } from "../gallery/verify/problem.js";
import { type Circuit, MAX_GATES, type Table } from "./programs/aig.js";

/** A circuit from untrusted data. Throws `Invalid`. */
export function readCircuit(given: unknown): Circuit {
  const { inputs, gates, outputs } = (given ?? {}) as Record<string, unknown>;
  if (!isBelow(inputs, 1025) || !Array.isArray(gates) || !Array.isArray(outputs)) {
    throw new Invalid(
      "a circuit is { inputs, gates, outputs }: a count, a list of pairs of literals, and a list of literals",
    );
  }
  if (gates.length > MAX_GATES) throw new Invalid(`it has ${gates.length} gates, and the limit is ${MAX_GATES}`);
  const pairs = Array.from(gates, (gate: unknown, i): [number, number] => {
    const own = 2 * (inputs + 1 + i);
    if (Array.isArray(gate) && gate.length === 2 && isBelow(gate[0], own) && isBelow(gate[1], own))
      return [gate[0], gate[1]];
    throw new Invalid(`gate ${i} must be two literals of earlier nodes, which are whole numbers below ${own}`);
  });
  const end = 2 * (inputs + 1 + gates.length);
  const stray = outputs.findIndex((literal) => !isBelow(literal, end));
  if (stray >= 0) throw new Invalid(`output ${stray} must be a literal, which is a whole number below ${end}`);
  return { inputs, gates: pairs, outputs: [...outputs] };
}

const isBelow = (value: unknown, end: number): value is number =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) < end;

/** Simulates a circuit on every row of a table, 32 at a time. Throws `Invalid`, with the first row that it gets wrong. */
export function checkCircuit({ inputs, lines }: Table, given: unknown): Circuit {
  const circuit = readCircuit(given);
  if (circuit.inputs !== inputs || circuit.outputs.length !== lines.length) {
    const sizes = `${circuit.inputs} inputs and ${circuit.outputs.length} outputs`;
    throw new Invalid(`it has ${sizes}, but the table has ${inputs} and ${lines.length}`);
  }
  const [rows, fanins] = [2 ** inputs, Int32Array.from(circuit.gates.flat())];
  const values = new Int32Array(1 + inputs + circuit.gates.length);
  const valueOf = (literal: number): number => values[literal >> 1] ^ -(literal & 1);
  for (let first = 0; first < rows; first += 32) {
    values.fill(0, 0, 1 + inputs);
    for (let k = 0; k < 32; k++) for (let i = 0; i < inputs; i++) values[1 + i] |= (((first + k) >> i) & 1) << k;
    for (let i = 0; i < fanins.length; i += 2) values[1 + inputs + i / 2] = valueOf(fanins[i]) & valueOf(fanins[i + 1]);
    for (let row = first; row < Math.min(rows, first + 32); row++) {
      for (let output = 0; output < lines.length; output++) {
        const found = (valueOf(circuit.outputs[output]) >> (row - first)) & 1;
        if (found === (lines[output].charCodeAt(rows - 1 - row) & 1)) continue;
        const bits = row.toString(2).padStart(inputs, "0");
        throw new Invalid(
          `output ${output} is ${found} on row ${row} (inputs ${bits}, input 0 last), but the table has ${1 - found}`,
        );
      }
    }
  }
  return circuit;
}

/** For each node, the most gates on a path from an input to it. */
export function levelsOf({ inputs, gates }: Circuit): number[] {
  const levels = new Array<number>(1 + inputs).fill(0);
  for (const [a, b] of gates) levels.push(1 + Math.max(levels[a >> 1], levels[b >> 1]));
  return levels;
}

export function depthOf(circuit: Circuit): number {
  const levels = levelsOf(circuit);
  return circuit.outputs.reduce((most, literal) => Math.max(most, levels[literal >> 1]), 0);
}

/** As `readCircuit`, for a function that a user has called. */
export function circuitArgument(given: unknown, caller: string): Circuit {
  try {
    return readCircuit(given);
  } catch (error) {
    throw error instanceof Invalid ? new Error(`${caller}: ${error.message}.`) : error;
  }
}
