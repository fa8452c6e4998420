import type { ChartOptions, Key } from "../shared/chart.js";

export interface Picture extends ChartOptions {
  readonly keys?: readonly Key[];
}

const SIDE = 400;
const MARGINS = { marginTop: 60, marginBottom: 16, marginLeft: 100, marginRight: 100 };

/** A square part of the plane, with equal scales and no axes. */
export function square(left: number, bottom: number, side: number): ChartOptions {
  return {
    ...MARGINS,
    width: SIDE + MARGINS.marginLeft + MARGINS.marginRight,
    height: SIDE + MARGINS.marginTop + MARGINS.marginBottom,
    x: { axis: null, domain: [left, left + side] },
    y: { axis: null, domain: [bottom, bottom + side] },
  };
}

/** A legend of squares, and the colours that go with it. */
export function swatches(labels: readonly string[], range: readonly string[]): Pick<Picture, "keys" | "color"> {
  return {
    keys: labels.map((label) => ({ label, shape: "square" })),
    color: { type: "ordinal", domain: labels, range },
  };
}
