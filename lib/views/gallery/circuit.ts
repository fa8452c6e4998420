import type { Circuit } from "../../tasks/circuit/programs/aig.js";
import { Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";

const [BLUE, ORANGE, GREEN, , GREY] = PALETTE;
/** More gates than this are drawn as a count for each level. */
const MAX_DRAWN = 1000;

/** Signals flow from left to right. `levels` has each node's distance from the inputs. */
export function drawCircuit(circuit: Circuit, levels: readonly number[], style: ChartOptions): Chart {
  const Plot = loadPlot();
  const { inputs, gates, outputs } = circuit;
  const depth = levels.reduce((most, level) => Math.max(most, level), 0);
  const title = `${gates.length} AND ${gates.length === 1 ? "gate" : "gates"} in ${depth} ${depth === 1 ? "level" : "levels"}`;
  if (gates.length > MAX_DRAWN) {
    const marks = [
      Plot.ruleX(levels.slice(1 + inputs), Plot.groupX({ y: "count" }, { x: Plot.identity, stroke: BLUE })),
    ];
    const subtitle = `Over ${MAX_DRAWN} gates are too many to draw, so each level's are counted`;
    return new Chart({ title, subtitle, x: { label: "Level" }, y: { label: "Gates" }, marks }, [], subtitle).with(
      style,
    );
  }
  const nodes = [
    ...levels.map((x, node) => ({
      ...{ x, y: node, kind: node > inputs ? "AND gate" : "input", label: node > 0 ? `x${node - 1}` : "0" },
      sources: (gates[node - inputs - 1] ?? []) as readonly number[],
    })),
    ...outputs.map((literal, i) => ({ x: depth + 1, y: i, kind: "output", label: `y${i}`, sources: [literal] })),
  ];
  const shown = nodes.slice(nodes.some(({ sources }) => sources.some((literal) => literal < 2)) ? 0 : 1);
  let tallest = 0;
  for (let x = 0; x <= depth + 1; x++) {
    const column = shown.filter((node) => node.x === x);
    // Each gate goes near the middle of its sources, so that few wires cross.
    if (x > 0 && x <= depth)
      for (const node of column) node.y = node.sources.reduce((sum, from) => sum + nodes[from >> 1].y, 0);
    // The shift keeps a long wire from running through the gates between its ends.
    const shift = 0.3 + 0.4 * ((x * 0.618 + 0.5) % 1);
    column.sort((a, b) => a.y - b.y).forEach((node, i) => (node.y = (i + shift) / column.length));
    tallest = Math.max(tallest, column.length);
  }
  const wires = shown.flatMap(({ x, y, sources }) =>
    sources.map((from) => ({ x1: nodes[from >> 1].x, y1: nodes[from >> 1].y, x2: x, y2: y, inverted: from & 1 })),
  );
  const wire = { x1: "x1", y1: "y1", x2: "x2", y2: "y2", curve: "bump-x", stroke: GREY } as const;
  const named = (kind: string) => shown.filter((node) => node.kind === kind);
  const kinds = ["input", "AND gate", "output"];
  const picture: ChartOptions = {
    title,
    height: Math.min(1400, 110 + Math.max(160, 24 * tallest)),
    ...{ marginLeft: 50, marginRight: 50, marginBottom: 12 },
    x: { axis: null },
    y: { axis: null, domain: [1, 0] },
    color: { domain: [...kinds, "wire", "inverted wire"], range: [GREEN, BLUE, ORANGE, GREY, GREY] },
    marks: [
      Plot.link(wires, { ...wire, filter: ({ inverted }) => !inverted }),
      Plot.link(wires, { ...wire, filter: "inverted", strokeDasharray: "3 3" }),
      Plot.dot(shown, { x: "x", y: "y", fill: "kind", r: gates.length > 150 ? 3 : 6 }),
      Plot.text(named("input"), { x: "x", y: "y", text: "label", dx: -11, textAnchor: "end" }),
      Plot.text(named("output"), { x: "x", y: "y", text: "label", dx: 11, textAnchor: "start" }),
    ],
  };
  const keys = [
    ...kinds.map((label) => ({ label, shape: "dot" as const })),
    { label: "wire", shape: "line" as const },
    { label: "inverted wire", shape: "dashes" as const },
  ];
  return new Chart(picture, keys, `Inputs: ${inputs}. Outputs: ${outputs.length}.`).with(style);
}
