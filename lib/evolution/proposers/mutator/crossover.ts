import { roundFor } from "./constants.js";
import { brief, rewrite } from "./describe.js";
import type { Draft, Move } from "./draft.js";
import { apply, isCondition, number, sizeOf } from "./expression.js";
import type { Outline, Site } from "./outline.js";

/** A move that takes material from a random donor, and credits it. */
function borrowing(take: (draft: Draft, donor: Outline) => string | undefined): Move {
  return (draft) => {
    if (draft.donors.length === 0) return undefined;
    const donor = draft.random.pick(draft.donors);
    const outline = donor.outline();
    const note = outline && take(draft, outline);
    if (note) draft.used.add(donor.id);
    return note;
  };
}

const fits = (gift: Site, site: Site): boolean =>
  isCondition(gift.expression) === isCondition(site.expression) && gift.needs().every(site.sees);

/** Takes a whole function, with the declarations that it needs. */
export const takeRoutine = borrowing((draft, donor) => {
  const pairs = draft.outline.routines.flatMap((own) => {
    const [gift, twin] = donor.routines.filter(({ name }) => name === own.name);
    const text = gift && donor.text.slice(gift.start, gift.end);
    // Taking the only function would copy the donor.
    const isPart = draft.outline.routines.length > 1 && draft.isFree(own);
    return gift && !twin && isPart && text !== draft.source(own) ? [{ own, gift, text }] : [];
  });
  if (pairs.length === 0) return undefined;
  const { own, gift, text } = draft.random.pick(pairs);
  const missing = gift.needs().filter(({ name }) => !own.sees(name));
  if (!missing.every(({ name, declaration }) => declaration && own.home && draft.claim(name))) return undefined;
  if (!draft.overwrite(own, text)) return undefined;
  for (const { declaration } of missing) {
    draft.insertBefore(own.home!, donor.text.slice(declaration!.start, declaration!.end));
  }
  return `took ${own.name}`;
});

/** Takes the expression that plays the same role in the donor. */
export const takeCounterpart = borrowing((draft, donor) => {
  const gifts = new Map(donor.sites.filter(({ parent }) => !parent).map((gift) => [gift.place, gift]));
  const differs = ({ place, expression }: Site): boolean =>
    gifts.has(place) && gifts.get(place)!.expression.text !== expression.text;
  const site = draft.pick((each) => !each.parent && differs(each));
  const gift = site && gifts.get(site.place)!;
  if (!gift || !fits(gift, site) || !draft.replace(site, gift.expression)) return undefined;
  return `took ${brief(gift.expression.text!)}`;
});

/** Takes a part that the parent lacks, in the place of an expression or beside it. */
export const graft = borrowing((draft, donor) => {
  const site = draft.pickFormula();
  if (!site) return undefined;
  const own = new Set(draft.outline.sites.map(({ expression }) => expression.text));
  const gifts = donor.sites.filter(({ expression }) => expression.args.length > 0 && !own.has(expression.text));
  if (gifts.length === 0) return undefined;
  const gift = draft.random.weighted(gifts, ({ place, expression }) => {
    return (place === site.place ? 5 : 1) / (1 + Math.abs(sizeOf(expression) - sizeOf(site.expression)));
  });
  if (!fits(gift, site)) return undefined;
  const joined = apply(draft.random.pick(["+", "*"]), site.expression, gift.expression);
  return rewrite(draft, site, draft.random.chance(0.7) ? gift.expression : joined);
});

/** Moves all numbers along the line through the parent's and the donor's, where both have them in the same places. */
export const blendConstants = borrowing((draft, donor) => {
  const [own, theirs] = [draft.outline, donor].map(({ sites }) =>
    sites.filter(({ expression, weight }) => expression.op === "number" && weight === 1),
  );
  if (own.length !== theirs.length || own.some((site, i) => site.place !== theirs[i].place)) return undefined;
  const share = draft.random.pick([-1, -0.5, 0.5, 0.5, 1.5, 2]);
  const moved = own.filter((site, i) => {
    const [from, to] = [site.expression.value!, theirs[i].expression.value!];
    const value = roundFor(from + share * (to - from), to - from);
    const whole = Number.isInteger(from) && Number.isInteger(to);
    return from !== to && Number.isFinite(value) && draft.replace(site, number(whole ? Math.round(value) : value));
  });
  return moved.length > 0 ? `blended ${moved.length === 1 ? "a constant" : `${moved.length} constants`}` : undefined;
});
