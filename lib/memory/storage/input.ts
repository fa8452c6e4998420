import { randomBytes } from "node:crypto";
import { z } from "zod";
import { wellFormed } from "../../base/text.js";

/** A `Date`, or ISO 8601 text such as `2025-03`, `2025-03-01` or `2025-03-01T09:30:00Z`. Text without a zone is UTC. */
export type Time = Date | string;

export const newId = (kind: string): string => `${kind}-${randomBytes(8).toString("hex")}`;

/** An accented letter can be one code point or two. */
export const sameText = (a: string | undefined, b: string): boolean => a === b || a?.normalize() === b.normalize();

/** A name as it is compared: in no letter case. */
export const folded = (name: string): string =>
  name.trim().normalize().toLowerCase().toUpperCase().toLowerCase().replaceAll("i\u0307", "i").normalize();

/** A sentence as it is compared: without case, extra spaces or its full stop. */
export const plain = (text: string): string =>
  folded(text)
    .replace(/\s+/g, " ")
    .replace(/(?<![ .])[ .]+$/, "");

export const filled = (max: number): z.ZodString =>
  z.string().max(max).regex(/\S/, "must not be blank").overwrite(wellFormed);
export const label = filled(1000);
export const id = filled(200);
export const count = z.number().int().min(1);
export const linkType = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "must be lowercase letters, digits and hyphens");

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

/** A year or a month means its first day. */
const wholeDay = (text: string): string => (/^\d{4}(-\d\d)?$/.test(text) ? `${text}-01-01`.slice(0, 10) : text);

function toIso(value: unknown): string | undefined {
  // A notebook's cells have a Date class of their own, so `instanceof` would not do.
  if (Object.prototype.toString.call(value) === "[object Date]" || typeof value === "number") {
    return toIso(new Date(value as Date).toJSON());
  }
  const [, day, clock = "00:00", zone = "Z"] = (typeof value === "string" && ISO.exec(wholeDay(value.trim()))) || [];
  // Date would read 30 February as a day in March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return undefined;
  return new Date(`${day}T${clock}${zone}`).toJSON() ?? undefined;
}

const NOT_A_TIME = "must be a valid Date, or ISO text such as 2025-03-01 or 2025-03-01T09:30:00Z";

/** Any `Time`, as ISO text in UTC. To a model that reads the schema, it is a string. */
export const time = z.preprocess(
  (value) => toIso(value) ?? String(value),
  z.string().refine((text) => toIso(text) !== undefined, NOT_A_TIME),
);

const MAX_DATA = 64e6;

export function toJson(data: unknown): string | undefined {
  let json: string | undefined;
  try {
    json = JSON.stringify(data);
  } catch (error) {
    throw new Error(`data cannot be stored as JSON: ${(error as Error).message}`, { cause: error });
  }
  if (json && json.length > MAX_DATA)
    throw new Error(`data is over the limit of ${MAX_DATA / 1e6} million characters.`);
  return json;
}

export const fromJson = (json: string | undefined): unknown => (json === undefined ? undefined : JSON.parse(json));
