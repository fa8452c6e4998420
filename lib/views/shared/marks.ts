// Marks and axes that several charts share.
import type { RenderFunction, ScaleOptions } from "@observablehq/plot";
import { CHARACTER_WIDTH, Chart, type ChartOptions } from "./chart.js";

/** Options that give each shape of a mark its item's id as `data-id`, and a title. */
export function identified<T extends { readonly id?: string }>(
  items: readonly T[],
  title: (item: T) => string,
): { title: (item: T) => string; render: RenderFunction } {
  return {
    title,
    render(index, scales, values, dimensions, context, next) {
      const group = next!(index, scales, values, dimensions, context);
      Array.from(group?.children ?? []).forEach((shape, k) => {
        const { id } = items[index[k]];
        if (id !== undefined) shape.setAttribute("data-id", id);
      });
      return group;
    },
  };
}

/** An axis of counts from 0, with whole ticks. */
export function countAxis(label: string, end: number): ScaleOptions {
  const last = Math.max(end, 1);
  return { label, domain: [0, last], ticks: Math.min(last, 6), tickFormat: ",d", insetLeft: 6, insetRight: 8 };
}

/** An axis of measured values of any size. Those beyond its ends are drawn at the ends. */
export function valueAxis(label: string, [low, high]: readonly [number, number]): ScaleOptions {
  const tickFormat = isExtreme(low, high) ? (tick: number) => (tick === 0 ? "0" : exponential(tick)) : undefined;
  return { label, domain: [low, high], clamp: true, grid: true, ticks: 6, tickFormat };
}

/** A vertical `valueAxis`, with a margin that its ticks fit in. */
export function verticalAxis(label: string, range: readonly [number, number]): ChartOptions {
  const size = Math.max(...range.map(Math.abs));
  const step = Math.abs(range[1] / 6 - range[0] / 6) || 1;
  const decimals = (unit: number): number => Math.min(15, Math.max(0, Math.ceil(Math.log10(unit / step))));
  const length = isExtreme(...range) ? decimals(size) + 7 : size.toFixed(decimals(1)).length + 2;
  return { y: valueAxis(label, range), marginLeft: Math.max(66, Math.round(32 + length * CHARACTER_WIDTH)) };
}

function isExtreme(low: number, high: number): boolean {
  const size = Math.max(Math.abs(low), Math.abs(high));
  return size >= 1e6 || size < 1e-3;
}

function exponential(value: number): string {
  return Number(value.toPrecision(14)).toExponential().replace("+", "");
}

/** A right margin that these labels fit in. */
export function marginFor(labels: readonly { readonly text: string }[]): number {
  return 24 + Math.round(CHARACTER_WIDTH * Math.max(0, ...labels.map(({ text }) => text.length)));
}

/** A chart that says why it has nothing to draw. */
export function emptyChart(title: string, reason: string): Chart {
  return new Chart({ title, subtitle: reason, height: 56, marginTop: 0, marginBottom: 0 }, [], reason);
}
