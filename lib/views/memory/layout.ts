export interface Place {
  x: number;
  y: number;
}

/**
 * Places nodes so that distances on the page follow distances in the graph, by stress majorisation. The result fills
 * the unit square, with its long side across, and depends on nothing but the arguments.
 */
export function layOut(size: number, edges: readonly (readonly [number, number])[]): Place[] {
  const distance = distances(size, edges);
  // The descent stops at a local minimum, so it starts from several orders round a circle.
  const tries = [1, 2, 3, 5, 7, 11, 13, 17].map((stride) => relax(distance, stride));
  const { places } = tries.reduce((a, b) => (b.stress < a.stress - 1e-6 ? b : a));
  const mean = (of: (place: Place) => number): number => places.reduce((sum, place) => sum + of(place), 0) / size;
  const [cx, cy] = [mean(({ x }) => x), mean(({ y }) => y)];
  const angle =
    Math.atan2(
      2 * mean(({ x, y }) => (x - cx) * (y - cy)),
      mean(({ x, y }) => (x - cx) ** 2 - (y - cy) ** 2),
    ) / 2;
  const xs = toUnit(places.map(({ x, y }) => x * Math.cos(angle) + y * Math.sin(angle)));
  const ys = toUnit(places.map(({ x, y }) => y * Math.cos(angle) - x * Math.sin(angle)));
  return xs.map((x, i) => ({ x, y: ys[i] }));
}

/** Steps between each pair. Pairs with no path count as a little further apart than the furthest with one. */
function distances(size: number, edges: readonly (readonly [number, number])[]): number[][] {
  const d = Array.from({ length: size }, (_, i) => Array.from({ length: size }, (_, j) => (i === j ? 0 : Infinity)));
  for (const [a, b] of edges) if (a !== b) d[a][b] = d[b][a] = 1;
  for (let k = 0; k < size; k++) {
    for (const row of d) for (let j = 0; j < size; j++) row[j] = Math.min(row[j], row[k] + d[k][j]);
  }
  const apart = Math.max(1, ...d.flat().filter(Number.isFinite)) + 0.5;
  return d.map((row) => row.map((steps) => Math.min(steps, apart)));
}

function relax(distance: readonly number[][], stride: number): { places: Place[]; stress: number } {
  const places = distance.map((_, i) => ({ x: 2 * Math.cos(i * stride), y: 2 * Math.sin(i * stride) }));
  let stress = 0;
  for (let round = 0; round < 150; round++) {
    stress = 0;
    places.forEach((place, i) => {
      let [x, y, total] = [0, 0, 0];
      places.forEach((other, j) => {
        if (i === j) return;
        const [wanted, gap] = [distance[i][j], Math.hypot(place.x - other.x, place.y - other.y) || 1];
        const weight = wanted ** -2;
        x += weight * (other.x + (wanted * (place.x - other.x)) / gap);
        y += weight * (other.y + (wanted * (place.y - other.y)) / gap);
        total += weight;
        stress += weight * (gap - wanted) ** 2;
      });
      if (total > 0) Object.assign(place, { x: x / total, y: y / total });
    });
  }
  return { places, stress };
}

function toUnit(values: readonly number[]): number[] {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (high - low < 0.2 ? 0.5 : (value - low) / (high - low)));
}
