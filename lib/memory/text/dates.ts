const MONTHS = "january february march april may june july august september october november december".split(" ");
export const DAY = 86_400_000;

/** The days that a question names, in UTC. A part that it leaves out matches anything. */
export interface Period {
  readonly year?: number;
  readonly month?: number;
  readonly day?: number;
}

const MONTH = `(${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join("|")}|sept)\\b\\.?`;
const NTH = String.raw`(\d{1,2})(?:st|nd|rd|th)?\b`;
const YEAR = String.raw`((?:19|20)\d\d)\b`;
const DATE = new RegExp(
  String.raw`\b(?:${YEAR}(?:-(\d\d)(?:-(\d\d))?)?|(?:${NTH} (?:of )?)?${MONTH}(?: ${NTH})?(?:(?:, ?| of | )${YEAR})?)`,
  "gi",
);

/** The dates in a text, written as in English or ISO 8601. */
export function periodsIn(text: string): Period[] {
  const number = (digits?: string): number | undefined => (digits === undefined ? undefined : Number(digits));
  return [...text.matchAll(DATE)].flatMap((match): Period[] => {
    const [, isoYear, isoMonth, isoDay, dayBefore, name, dayAfter, year] = match as (string | undefined)[];
    if (!name) return [{ year: number(isoYear), month: number(isoMonth), day: number(isoDay) }];
    const day = dayBefore ?? dayAfter;
    // Alone, "may" is a verb and "June" a person.
    if (!day && !year && !/\b(in|of|during|early|late|mid|last)[ -]$/i.test(text.slice(0, match.index).slice(-8)))
      return [];
    const month = 1 + MONTHS.findIndex((full) => full.startsWith(name.toLowerCase()));
    return [{ year: number(year), month, day: number(day) }];
  });
}

/** Things are told after they happen: a fact from this many days after a period matches it a third as well. */
const DELAY = 7;

/** How well a time suits a period: 1 within it, fading afterwards. */
export function closeness(time: number, { year, month, day }: Period): number {
  const thisYear = new Date(time).getUTCFullYear();
  const fits = (year === undefined ? [thisYear, thisYear - 1] : [year]).map((y) => {
    const start = Date.UTC(y, (month ?? 1) - 1, day ?? 1);
    const end = day ? start + DAY : Date.UTC(y, month ?? 12);
    // Half a day's grace, since the speaker's time zone is unknown.
    return time < start - DAY / 2 ? 0 : Math.exp(-Math.max(0, time - end) / (DELAY * DAY));
  });
  return Math.max(...fits);
}
