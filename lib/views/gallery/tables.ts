import type { Steps } from "../../tasks/gallery/verify/autocorr.js";
import type { CapSet } from "../../tasks/gallery/verify/capset.js";
import type { Decomposition } from "../../tasks/gallery/verify/matmul.js";
import type { Network } from "../../tasks/gallery/verify/sorting.js";
import { PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { type Picture, square, swatches } from "./picture.js";

const [BLUE, ORANGE, , PURPLE] = PALETTE;
const MAX_COLUMNS = 1000;

/** The three factors, one above the other, with a column for each multiplication. */
export function factors(decomposition: Decomposition): Picture {
  const Plot = loadPlot();
  const { n, m, p, modulus } = decomposition;
  const rank = decomposition.u[0].length;
  const parts = [
    ["u", "A", m],
    ["v", "B", p],
    ["w", "C", n],
  ] as const;
  const rows = parts.flatMap(([name, letter, width]) =>
    decomposition[name].map((real, row) => {
      const index = [Math.floor(row / width) + 1, (row % width) + 1];
      const label = `${letter}${(letter === "C" ? index.reverse() : index).join(",")}`;
      return { label, real, imaginary: decomposition[`${name}Imag`]?.[row] };
    }),
  );
  const cells = rows.flatMap(({ label, real, imaginary }) =>
    real.flatMap((entry, r) => {
      const value = `${entry}`
        .split("/")
        .map(Number)
        .reduce((top, bottom) => top / bottom);
      const kind = imaginary?.[r] ? "complex" : value > 0 ? "positive" : value < 0 && "negative";
      return kind ? [{ label, column: r + 1, kind, value }] : [];
    }),
  );
  const rowHeight = Math.max(12, Math.min(24, Math.floor(480 / rows.length)));
  const columns = Array.from({ length: rank }, (_, r) => r + 1);
  const place = { x: "column", y: "label" };
  const complex = cells.some(({ kind }) => kind === "complex");
  return {
    title: `${n} × ${m} times ${m} × ${p} matrices${modulus ? `, mod ${modulus}` : ""}`,
    width: Math.max(600, Math.min(900, 100 + 14 * rank)),
    height: 130 + rowHeight * rows.length,
    ...swatches(["positive", "negative", ...(complex ? ["complex"] : [])], [BLUE, ORANGE, PURPLE]),
    x: {
      type: "band",
      label: "Multiplication",
      domain: columns,
      ticks: columns.filter((r) => r % Math.ceil(rank / 16) === 0),
    },
    y: { type: "band", label: null, domain: rows.map(({ label }) => label), tickSize: 0 },
    marks: [
      Plot.cell(cells, { ...place, fill: "kind" }),
      rank <= 16 && !complex ? Plot.text(cells, { ...place, text: "value", fill: "#000000" }) : null,
    ],
  };
}

/** The first half of a vector's digits give its column, and the rest its row. */
export function capGrid({ vectors }: CapSet): Picture {
  const Plot = loadPlot();
  const n = vectors[0].length;
  const half = Math.ceil(n / 2);
  const number = (digits: readonly number[]): number => digits.reduce((high, digit) => 3 * high + digit, 0);
  const cells = vectors.map((vector) => ({ x: number(vector.slice(0, half)), y: number(vector.slice(half)) }));
  const [width, height] = [3 ** half, 3 ** (n - half)];
  return {
    title: `A cap set among the ${3 ** n} vectors of dimension ${n}`,
    ...square(0, 0, width),
    marks: [
      Plot.rect([0], { x1: 0, y1: 0, x2: width, y2: height, stroke: "currentColor" }),
      Plot.rect(cells, { x1: "x", y1: "y", x2: ({ x }) => x + 1, y2: ({ y }) => y + 1, fill: BLUE }),
    ],
  };
}

/** Where there are more steps than pixels, a column spans the heights of several. */
export function steps({ heights }: Steps, title: string): Picture {
  const Plot = loadPlot();
  const each = Math.ceil(heights.length / MAX_COLUMNS);
  const columns = Array.from({ length: Math.ceil(heights.length / each) }, (_, k) => {
    const part = heights.slice(k * each, (k + 1) * each);
    return { x1: k * each, x2: k * each + part.length, y1: Math.min(0, ...part), y2: Math.max(0, ...part) };
  });
  return {
    title,
    height: 320,
    x: { label: "Step" },
    y: { label: "Height", grid: true },
    marks: [
      Plot.rect(columns, { x1: "x1", x2: "x2", y1: "y1", y2: "y2", fill: BLUE, shapeRendering: "crispEdges" }),
      Plot.ruleY([0]),
    ],
  };
}

/** Each comparator stands as far left as it can without touching an earlier one. */
export function network({ n, comparators }: Network): Picture {
  const Plot = loadPlot();
  const reached = new Array<number>(n).fill(0);
  const links = comparators.map(([a, b]) => {
    const [low, high] = [Math.min(a, b), Math.max(a, b) + 1];
    const x = Math.max(...reached.slice(low, high)) + 1;
    reached.fill(x, low, high);
    return { x, a, b };
  });
  const wires = [...reached.keys()];
  return {
    title: `A sorting network on ${n} wires`,
    height: 90 + 22 * n,
    marginBottom: 16,
    x: { axis: null, domain: [0, Math.max(...reached) + 1] },
    y: { label: "Wire", domain: [n - 1, 0], ticks: wires, tickFormat: "d" },
    marks: [
      Plot.ruleY(wires, { strokeOpacity: 0.4 }),
      Plot.link(links, { x: "x", y1: "a", y2: "b", stroke: BLUE, strokeWidth: 2 }),
      Plot.dot(links, { x: "x", y: "a", r: 4, fill: BLUE }),
      Plot.dot(links, { x: "x", y: "b", r: 4, fill: ({ a, b }) => (a > b ? ORANGE : BLUE) }),
    ],
  };
}
