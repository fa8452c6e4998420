import { Random } from "../../../base/random.js";
import { evaluate, type Expression } from "./expression.js";

const POINTS = 24;
const ATOMS = 16;

/** Fixed values for atoms, of many sizes. Every other point is all positive, as many real variables are. */
const VALUES = Array.from({ length: POINTS }, (_, point) => {
  const random = new Random("probe", point);
  const sign = (): number => (point % 2 === 1 && random.chance(0.5) ? -1 : 1);
  return Array.from({ length: ATOMS }, () => sign() * Math.exp((1 + point / 8) * random.normal()));
});

/** Whether `after` differs from `before` at some trial point, and is finite at a fair share of those where it was. */
export function isUseful(before: Expression, after: Expression): boolean {
  const columns = new Map<string, number>();
  let differs = false;
  let broken = 0;
  for (const values of VALUES) {
    const valueOf = (text: string): number => {
      if (!columns.has(text)) columns.set(text, columns.size % ATOMS);
      return values[columns.get(text)!];
    };
    const old = evaluate(before, valueOf);
    const now = evaluate(after, valueOf);
    if (!Number.isFinite(now)) broken += Number(Number.isFinite(old));
    else if (!(Math.abs(now - old) <= 1e-11 * Math.abs(now))) differs = true;
  }
  return differs && broken <= POINTS / 2;
}
