import { writeWhole } from "../../base/files.js";
import { circuitArgument } from "./check.js";

/** Writes a circuit as AIGER: as text if the path ends in `.aag`, and otherwise in the binary form that the contests take. */
export function saveAiger(circuit: unknown, path: string): void {
  const { inputs, gates, outputs } = circuitArgument(circuit, "saveAiger");
  const counts = `${inputs + gates.length} ${inputs} 0 ${outputs.length} ${gates.length}`;
  const ands = gates.map(([a, b], i) => [2 * (inputs + 1 + i), Math.max(a, b), Math.min(a, b)]);
  const text = (lines: readonly (string | number)[]): string => lines.map((line) => `${line}\n`).join("");
  if (/\.aag$/i.test(path)) {
    const literals = Array.from({ length: inputs }, (_, i) => 2 * i + 2);
    return writeWhole(path, text([`aag ${counts}`, ...literals, ...outputs, ...ands.map((and) => and.join(" "))]));
  }
  const deltas = ands.flatMap(([own, high, low]) => [...sevenBits(own - high), ...sevenBits(high - low)]);
  writeWhole(path, Buffer.concat([Buffer.from(text([`aig ${counts}`, ...outputs])), Buffer.from(deltas)]));
}

/** Seven bits to a byte, the lowest first. The top bit says that more follow. */
const sevenBits = (value: number): number[] =>
  value < 128 ? [value] : [128 | (value & 127), ...sevenBits(value >> 7)];
