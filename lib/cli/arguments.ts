import { InvalidArgumentError } from "commander";

/** A parser of whole numbers from `min` up, for commander. */
export function wholeNumber(min: number): (text: string) => number {
  return (text) => {
    const value = /^\s*$/.test(text) ? NaN : Number(text);
    if (Number.isSafeInteger(value) && value >= min) return value;
    throw new InvalidArgumentError(`Expected a whole number${min > -Infinity ? ` of at least ${min}` : ""}.`);
  };
}

/** Reads "usd=5,calls=200". The names are checked with the run's other options. */
export function parseBudget(text: string): Record<string, number> {
  const pairs = text.split(",").map((pair) => /^\s*(\w+)\s*=\s*([\d.e+]+)\s*$/i.exec(pair));
  if (pairs.includes(null))
    throw new InvalidArgumentError("Expected limits such as usd=5,tokens=1e6,calls=200,seconds=600.");
  return Object.fromEntries(pairs.map((pair) => [pair![1].toLowerCase(), Number(pair![2])]));
}

export function parsePrice(text: string): { input: number; output: number } {
  const [, input, output] = /^\s*([\d.]+)\s*,\s*([\d.]+)\s*$/.exec(text)?.map(Number) ?? [];
  if (input >= 0 && output >= 0) return { input, output };
  throw new InvalidArgumentError("Expected the prices of input and of output, such as 2,10.");
}
