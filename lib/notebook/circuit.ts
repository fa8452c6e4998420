import { circuitArgument, levelsOf } from "../tasks/circuit/check.js";
import { drawCircuit } from "../views/gallery/circuit.js";
import type { Chart, ChartOptions } from "../views/shared/chart.js";

/** A picture of an And-inverter graph, such as an artifact of `tasks.circuit`. */
export function circuit(given: unknown, style: ChartOptions = {}): Chart {
  const read = circuitArgument(given, "plot.circuit");
  return drawCircuit(read, levelsOf(read), style);
}
