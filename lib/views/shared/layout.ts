import type { RenderFunction } from "@observablehq/plot";

/** Moves ascending positions as little as it can, so that they are `gap` apart and, if they fit, within the bounds. */
export function spread(positions: readonly number[], gap: number, low: number, high: number): number[] {
  const groups: { start: number; size: number; sum: number }[] = [];
  for (const position of positions) {
    let group = { start: position, size: 1, sum: position };
    for (;;) {
      const centred = group.sum / group.size - ((group.size - 1) * gap) / 2;
      group.start = Math.max(low, Math.min(centred, high - (group.size - 1) * gap));
      const last = groups.at(-1);
      if (!last || last.start + last.size * gap <= group.start) break;
      groups.pop();
      group = { start: 0, size: last.size + group.size, sum: last.sum + group.sum };
    }
    groups.push(group);
  }
  return groups.flatMap(({ start, size }) => Array.from({ length: size }, (_, i) => start + i * gap));
}

/** A mark that writes labels in the right margin, each joined to its value and clear of the others. */
export function marginLabels(labels: readonly { text: string; value: number }[]): RenderFunction {
  return (_index, scales, _values, { width, height, marginRight, marginTop, marginBottom }, { document }) => {
    const create = (name: string, attributes: Record<string, string | number>): SVGElement => {
      const element = document.createElementNS("http://www.w3.org/2000/svg", name);
      for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
      return element;
    };
    const wanted = labels.map(({ text, value }) => ({ text, y: scales.y!(value) as number })).sort((a, b) => a.y - b.y);
    const places = spread(
      wanted.map(({ y }) => y),
      14,
      marginTop,
      height - marginBottom,
    );
    const x = width - marginRight;
    const group = create("g", { "aria-label": "labels", "text-anchor": "start" });
    wanted.forEach(({ text, y }, i) => {
      const label = create("text", { x: x + 14, y: places[i] + 4 });
      label.textContent = text;
      const leader = create("path", { d: `M${x},${y}L${x + 11},${places[i]}`, stroke: "currentColor", opacity: 0.4 });
      group.append(leader, label);
    });
    return group;
  };
}

/** At most `limit` items, evenly spaced, with the first and the last. */
export function thin<T>(items: readonly T[], limit: number): readonly T[] {
  if (items.length <= limit) return items;
  return Array.from({ length: limit }, (_, i) => items[Math.round((i * (items.length - 1)) / (limit - 1))]);
}

/**
 * The range of scores worth drawing. It spans the landmarks (records and baselines), less any that would squash the
 * others into a hundredth of the height, and leaves some room below for the other scores.
 */
export function scoreRange(landmarks: readonly number[], scores: readonly number[]): [number, number] {
  const marks = [...new Set(landmarks)].sort((a, b) => a - b);
  if (marks.length === 0) return [0, 1];
  const top = marks[marks.length - 1];
  let first = 0;
  while (first + 2 < marks.length && top - marks[first] > 100 * (top - marks[first + 1])) first++;
  const low = marks[first];
  const below = scores.filter((score) => score < low).sort((a, b) => b - a);
  // With one landmark there is no span to go by, so the better of the other scores give the scale.
  const room = top > low ? (top - low) / 3 : 2 * (low - (below[below.length >> 2] ?? low));
  const bottom = below.findLast((score) => score >= low - room) ?? low;
  const pad = (top - bottom || Math.abs(top) || 1) * 0.04;
  return [bottom - pad, top + pad];
}
