const ROOT3 = Math.sqrt(3);

/** A nearby point of the triangle (0, 0), (1, 0), (1/2, √3/2), a hair inside its sloping sides. */
export function intoTriangle(x: number, y: number): number[] {
  const height = Math.max(0, Math.min(y, ROOT3 / 2 - 1e-14));
  const inset = height / ROOT3 + 1e-15;
  return [Math.max(inset, Math.min(x, 1 - inset)), height];
}

/** The smallest triangle's area, over that of the convex hull or of the containing triangle. */
export function smallestShare(points: number[][], convex: boolean): number {
  let least = Infinity;
  for (let i = 0; i < points.length; i++) {
    for (let j = 0; j < i; j++) {
      for (let k = 0; k < j; k++) least = Math.min(least, Math.abs(turn(points[i], points[j], points[k])));
    }
  }
  return least === 0 ? 0 : least / (convex ? twiceHull(points) : ROOT3 / 2);
}

function turn(a: number[], b: number[], c: number[]): number {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/** An edge of the hull has no point on its right. */
function twiceHull(points: number[][]): number {
  let sum = 0;
  for (const a of points) {
    let next = points[a === points[0] ? 1 : 0];
    for (const b of points) if (turn(a, next, b) < 0) next = b;
    if (points.every((b) => turn(a, next, b) >= 0)) sum += turn(points[0], a, next);
  }
  return sum;
}
