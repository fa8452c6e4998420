import { InvalidArgumentError } from "commander";

/** A parser of whole numbers from `min` up, for commander. */
export function wholeNumber(min: number): (text: string) => number {
  return (text) => {
    const value = /^\s*$/.test(text) ? NaN : Number(text);
    if (Number.isSafeInteger(value) && value >= min) return value;
    throw new InvalidArgumentError(`Expected a whole number${min > -Infinity ? ` of at least ${min}` : ""}.`);
  };
}
