// A flag for each of a model's settings.
import { InvalidArgumentError, Option } from "commander";
import type { ModelOption } from "../models/resolve.js";
import type { ModelSettings } from "../models/settings.js";
import { wholeNumber } from "./arguments.js";

export type SettingFlags = Omit<ModelSettings, "name" | "baseURL" | "apiKey" | "price">;

function parseNumber(text: string): number {
  if (text.trim() && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError("Expected a number of at least 0, such as 0.7.");
}

/** Commander's own message would quote the text, which may hold a key. */
function parseFields(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('--extra-body is a JSON object, such as {"top_p":0.9}.');
  }
}

export const settingOptions = (): Option[] => [
  new Option("--protocol <name>", "how to talk to the server").choices(["chat", "responses", "anthropic"]),
  new Option("--effort <word>", "the model's reasoning effort, such as low or high"),
  new Option("--temperature <t>", "the model's temperature").argParser(parseNumber),
  new Option("--max-tokens <n>", "the cap on a reply, reasoning included").argParser(wholeNumber(1)),
  new Option("--max-tokens-field <name>", "that cap's name in a request").choices([
    "max_tokens",
    "max_completion_tokens",
  ]),
  new Option("--timeout-seconds <s>", "the limit on one request (default 1800)").argParser(parseNumber),
  new Option("--concurrency <n>", "the most requests at once").argParser(wholeNumber(1)),
  new Option("--extra-body <json>", "more fields for each request").argParser(parseFields),
];

/** Parts the flags into the settings that were given, and the rest. */
export function splitSettings<T extends SettingFlags>(flags: T): [SettingFlags, Omit<T, keyof SettingFlags>] {
  const names = settingOptions().map((option) => option.attributeName());
  const part = (isSetting: boolean): object =>
    Object.fromEntries(Object.entries(flags).filter(([name]) => names.includes(name) === isSetting));
  return [part(true), part(false) as T];
}

export function withSettings(model: ModelOption, settings: SettingFlags): ModelOption {
  if (Object.keys(settings).length === 0) return model;
  return { ...(typeof model === "string" ? { name: model } : (model as ModelSettings)), ...settings };
}
