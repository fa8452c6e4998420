import type { Circles } from "../../tasks/gallery/verify/circles.js";
import type { Points } from "../../tasks/gallery/verify/heilbronn.js";
import type { Kissing } from "../../tasks/gallery/verify/kissing.js";
import { PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { count } from "../shared/text.js";
import { type Picture, square, swatches } from "./picture.js";

const [BLUE, ORANGE] = PALETTE;
const CORNERS = 60;

export function circles({ circles }: Circles): Picture {
  const Plot = loadPlot();
  // Outlines in the plane's own units stay true when the chart is resized, as dots in pixels would not.
  const outlines = circles.flatMap(([x, y, r], circle) =>
    Array.from({ length: CORNERS }, (_, k) => {
      const angle = (2 * Math.PI * k) / CORNERS;
      return { circle, x: x + r * Math.cos(angle), y: y + r * Math.sin(angle) };
    }),
  );
  const paint = { fill: BLUE, fillOpacity: 0.3, stroke: BLUE, strokeWidth: 1 };
  return {
    title: `${count(circles.length, "circle")} in the unit square`,
    ...square(0, 0, 1),
    marks: [
      Plot.frame(),
      Plot.line(outlines, { x: "x", y: "y", z: "circle", curve: "linear-closed", ...paint }),
      Plot.text(circles, { x: "0", y: "1", text: ([, , r], i) => (r > 0.025 ? `${i}` : "") }),
    ],
  };
}

function squareAround(points: Points["points"]): Picture {
  const [xs, ys] = [0, 1].map((k) => points.map((point) => point[k]));
  const [left, bottom] = [Math.min(...xs), Math.min(...ys)];
  return square(left, bottom, Math.max(Math.max(...xs) - left, Math.max(...ys) - bottom) || 1);
}

/** `hull` and `smallest` are indices of points. */
export function triangles(
  { points, hull, smallest }: Points & Record<"hull" | "smallest", number[]>,
  convex: boolean,
): Picture {
  const Plot = loadPlot();
  const at = (indices: readonly number[]): (readonly number[])[] => indices.map((i) => points[i]);
  const container = convex ? at(hull) : [0, 1, 0.5].map((x) => [x, x === 0.5 ? Math.sqrt(3) / 2 : 0]);
  const closed = { x: "0", y: "1", curve: "linear-closed" } as const;
  return {
    title: `${count(points.length, "point")} in ${convex ? "their convex hull" : "a triangle"}, and a smallest triangle`,
    ...squareAround([...points, ...container]),
    marks: [
      Plot.line(container, { ...closed, strokeWidth: 1 }),
      Plot.line(at(smallest), { ...closed, stroke: ORANGE, fill: ORANGE, fillOpacity: 0.3 }),
      Plot.dot(points, { x: "0", y: "1", r: 4, fill: BLUE }),
    ],
  };
}

/** The pairs at the least and at the largest distance, to five digits. Beyond the plane, the points' shadow on it. */
export function distances({ points }: Points): Picture {
  const Plot = loadPlot();
  const flat = points.map(([x, y = 0]) => [x, y]);
  const pairs = points.flatMap((a, i) =>
    points.slice(0, i).map((b, j) => ({ i, j, length: Math.hypot(...a.map((x, k) => x - b[k])) })),
  );
  const lengths = pairs.map(({ length }) => length).sort((a, b) => a - b);
  const links = (length: number, stroke: string) =>
    Plot.link(
      pairs
        .filter((pair) => Math.abs(pair.length - length) <= 1e-5 * length)
        .map(({ i, j }) => [...flat[i], ...flat[j]]),
      { x1: "0", y1: "1", x2: "2", y2: "3", stroke, strokeWidth: 1.5 },
    );
  const [frame, { length: dimension }] = [squareAround(flat), points[0]];
  return {
    title: `${count(points.length, "point")} in ${count(dimension, "dimension")}${dimension > 2 ? ", seen in the first two" : ""}`,
    ...frame,
    // Room for the legend.
    ...{ marginTop: frame.marginTop! + 30, height: frame.height! + 30 },
    ...swatches(["least distance", "largest distance"], [BLUE, ORANGE]),
    marks: [
      links(lengths.at(-1)!, ORANGE),
      links(lengths[0], BLUE),
      Plot.dot(flat, { x: "0", y: "1", r: 4, fill: "currentColor" }),
    ],
  };
}

/** Many dimensions cannot be drawn, but the rule can: no angle may be under 60 degrees. */
export function angles({ points }: Kissing): Picture {
  const Plot = loadPlot();
  const units = points.map((point) => point.map(Number)).map((point) => point.map((x) => x / Math.hypot(...point)));
  const pairs = new Array<number>(181).fill(0);
  for (const [i, a] of units.entries()) {
    for (let j = 0; j < i; j++) {
      const cosine = a.reduce((sum, x, k) => sum + x * units[j][k], 0) || 0;
      pairs[Math.round((Math.acos(Math.max(-1, Math.min(1, cosine))) * 180) / Math.PI)]++;
    }
  }
  const bars = pairs.map((number, angle) => ({ number, angle })).filter(({ number }) => number > 0);
  return {
    title: `${count(points.length, "sphere")} around one, in ${count(points[0].length, "dimension")}`,
    height: 320,
    x: {
      label: "Angle between two spheres, in degrees (60 is touching)",
      domain: [0, 181],
      ticks: [0, 60, 90, 120, 180],
    },
    y: { label: "Pairs", grid: true },
    marks: [
      Plot.ruleX([60], { strokeDasharray: "4 3", strokeOpacity: 0.5 }),
      Plot.ruleX(bars, { x: "angle", y: "number", stroke: BLUE, strokeWidth: 3 }),
    ],
  };
}
