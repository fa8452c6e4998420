import type { Random } from "../../../base/random.js";
import type { Draft, Move } from "./draft.js";
import { number } from "./expression.js";
import type { Site } from "./outline.js";

/** A value rounded to the digits that a step of the given size can change, so that numbers stay short. */
export function roundFor(value: number, step: number): number {
  const digits = Math.ceil(Math.log10(Math.abs(value / step))) + 1;
  return Number(value.toPrecision(Math.min(Math.max(digits || 1, 2), 15)));
}

/** A number near `value`. Steps of all sizes are tried, down to the last digit that the value already has. */
function nudge(value: number, random: Random, strength: number): number {
  const sign = random.chance(0.5) ? 1 : -1;
  if (Number.isInteger(value) && random.chance(0.4)) {
    return value + sign * Math.ceil(Math.abs(random.normal()) * Math.max(1, Math.abs(value) / 4));
  }
  if (value === 0) return sign * Number((10 ** (-3 * random.next())).toPrecision(1));
  if (random.chance(0.1)) return random.pick([-value, Math.round(value), Number(value.toPrecision(1)), value * 2]);
  const digits = Math.abs(value)
    .toExponential()
    .replace(/\.|e.*/g, "").length;
  const scale = 10 ** (-(random.next() ** (1.3 + strength)) * digits);
  const step = scale * random.normal();
  // Near 1, as with a rate of decay, what matters is the distance from 1.
  const origin = Math.abs(value - 1) < 0.2 && value !== 1 && random.chance(0.6) ? 1 : 0;
  const moved = origin + (value - origin) * Math.exp(origin === 1 ? random.normal() : step);
  return roundFor(moved, moved - value);
}

function tune(draft: Draft, site: Site): string | undefined {
  const before = site.expression.value!;
  const moved = nudge(before, draft.random, draft.strength);
  // A count of rounds or a size must stay a modest whole number.
  const isCount = site.isWhole || (site.weight < 1 && Number.isInteger(before));
  const after = isCount ? Math.max(Math.round(moved), Math.min(before, 1)) : moved;
  if (after === before || !Number.isFinite(after) || !draft.replace(site, number(after))) return undefined;
  return `${before} → ${after}`;
}

/** Changes one number. */
export const tuneConstant: Move = (draft) => {
  const site = draft.pick(({ expression }) => expression.op === "number");
  if (!site) return undefined;
  // A zero or a one is more often part of a formula's shape than a setting.
  const isShape = !site.isData && [0, 1].includes(site.expression.value!);
  return isShape && draft.random.chance(0.8) ? undefined : tune(draft, site);
};
