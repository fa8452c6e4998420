import { writeWhole } from "../../base/files.js";
import { circuitArgument, readCircuit } from "./check.js";
import { type Circuit, MAX_GATES } from "./programs/aig.js";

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

/** The circuit in a file of either form, numbered as `saveAiger` does it. Throws at any other file. */
export function parseAiger(bytes: Buffer): Circuit {
  let at = 0;
  const line = (): string => bytes.toString("latin1", at, (at = bytes.indexOf("\n", at) + 1));
  const numbers = (): number[] => line().match(/\d+/g)!.map(Number);
  const delta = (): number => (bytes[at] >= 128 ? (bytes[at++] & 127) + 128 * delta() : bytes[at++]);
  const [, form, ...counts] = /^(a[ai]g) \d+ (\d+) 0 (\d+) (\d+)\s/.exec(line()) ?? [];
  const [inputs, outputCount, gateCount] = counts.map(Number);
  if (!form || Math.max(inputs, outputCount, gateCount) > MAX_GATES) throw new Error("It is not a small AIGER file.");
  if (form === "aag") Array.from({ length: inputs }, line);
  const outputs = Array.from({ length: outputCount }, () => numbers()[0]);
  const gates = Array.from({ length: gateCount }, (_, i) => {
    if (form === "aag") return numbers().slice(1);
    const high = 2 * (inputs + 1 + i) - delta();
    return [high, high - delta()];
  });
  return readCircuit({ inputs, gates, outputs });
}
