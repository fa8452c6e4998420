import { InvalidArgumentError, Option } from "commander";
import type { Price } from "../models/model.js";
import type { ModelOption } from "../models/resolve.js";

/** A parser of whole numbers from `min` up, for commander. */
export function wholeNumber(min: number): (text: string) => number {
  return (text) => {
    const value = /^\s*$/.test(text) ? NaN : Number(text);
    if (Number.isSafeInteger(value) && value >= min) return value;
    throw new InvalidArgumentError(`Expected a whole number${min > -Infinity ? ` of at least ${min}` : ""}.`);
  };
}

/** A parser of a time in seconds, for commander. */
export function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number(text) < Infinity) return Number(text);
  throw new InvalidArgumentError("Expected a number above 0.");
}

/** Reads "usd=5,calls=200", or "none". The names are checked with the run's other options. */
export function parseBudget(text: string): Record<string, number> {
  if (text.trim().toLowerCase() === "none") return {};
  const pairs = text.split(",").map((pair) => /^\s*(\w+)\s*=\s*([\d.e+]+)\s*$/i.exec(pair));
  if (pairs.includes(null))
    throw new InvalidArgumentError("Expected limits such as usd=5,tokens=1e6,calls=200,seconds=600, or none.");
  return Object.fromEntries(pairs.map((pair) => [pair![1].toLowerCase(), Number(pair![2])]));
}

function parsePrice(text: string): Price {
  const [, input, output] = /^\s*([\d.]+)\s*,\s*([\d.]+)\s*$/.exec(text)?.map(Number) ?? [];
  if (input >= 0 && output >= 0) return { input, output };
  throw new InvalidArgumentError("Expected the prices of input and of output, such as 2,10.");
}

/** The options by which a command is given a model. */
export interface ModelFlags {
  readonly model?: string;
  readonly baseUrl?: string;
  readonly apiKeyEnv?: string;
  readonly price?: Price;
}

/** The model that the options name, if any. */
export function modelOf({ model, baseUrl, apiKeyEnv, price }: ModelFlags): ModelOption | undefined {
  if (apiKeyEnv !== undefined && baseUrl === undefined) throw new Error("--api-key-env goes with --base-url.");
  if (baseUrl === undefined && price === undefined) return model;
  const name = model ?? process.env.EVOSAGE_MODEL;
  if (!name) throw new Error(`${price ? "--price" : "--base-url"} needs --model.`);
  return { name, baseURL: baseUrl, apiKey: keyIn(apiKeyEnv), price };
}

/** The key in the variable that `--api-key-env` names. */
export function keyIn(variable: string | undefined): string | undefined {
  if (variable === undefined) return undefined;
  if (!process.env[variable]) throw new Error("The variable named by --api-key-env is not set.");
  return process.env[variable];
}

// The flags that `modelOf` reads beside --model, for every command that takes one.
export const baseUrlOption = (): Option =>
  new Option("--base-url <url>", "the address of the server that has the model");
export const apiKeyEnvOption = (): Option =>
  new Option("--api-key-env <variable>", "the environment variable with the key to send to that address");
export const priceOption = (): Option =>
  new Option("--price <in,out>", "the model's price in dollars per million tokens, such as 2,10").argParser(parsePrice);
