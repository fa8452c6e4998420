// Results of two agents never mix, so what is measured is stored, and compared at each opening.
import { sha256 } from "../base/hash.js";
import type { Model } from "../models/model.js";
import { canonical } from "../agent/skills/json.js";

export type Setup = Record<string, unknown>;

/** All that decides a model's replies but its name. `extraBody` may hold a key, so only its hash is given. */
export function settingsOf({ server, maxTokens, settings: { extraBody, ...settings } = {} }: Model): Setup {
  const all = { baseURL: server, maxTokens, ...settings, extraBody: extraBody && sha256(canonical(extraBody)) };
  return JSON.parse(JSON.stringify(all));
}

/** The names whose values differ. */
export function changesIn(before: Setup, now: Setup): string[] {
  return Object.keys({ ...before, ...now }).filter((key) => canonical(before[key]) !== canonical(now[key]));
}
