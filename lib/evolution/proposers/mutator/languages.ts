import { numbersIn } from "./numbers.js";
import type { Language, Outline } from "./outline.js";
import { python } from "./python/language.js";
import { typescript } from "./typescript/language.js";
import { verilog } from "./verilog/language.js";

/** The language whose syntax a file is read in, if there is a reader for it. */
export function readerOf(path: string): Language | undefined {
  return [typescript, python].find(({ paths }) => paths.test(path));
}

export function languageOf(path: string): Language {
  return readerOf(path) ?? (verilog.paths.test(path) ? verilog : numbersIn(path));
}

/** The language as one file writes it. */
export function dialectOf(path: string, outline: Outline): Language {
  return { ...languageOf(path), ...outline.dialect };
}
