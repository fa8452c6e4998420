// Which numbers of a program are settings, and how new values are written in their places.
import type { Files } from "../../../sandbox/program.js";
import { editableBlocks } from "../../program/blocks.js";
import { MAX_FILE_SIZE } from "../mutator/breeder.js";
import { number } from "../mutator/expression.js";
import { languageOf, readerOf } from "../mutator/languages.js";
import type { Site } from "../mutator/outline.js";
import { type Range, rangeSchema, Untunable } from "./options.js";

export interface Constant {
  readonly path: string;
  readonly line: number;
  /** The variable, field or parameter that it is the value of. */
  readonly name: string | null;
  readonly value: number;
  readonly range?: Range;
  readonly whole: boolean;
  readonly site: Site;
}

const NAME = /([A-Za-z_$][\w$]*)["']?\s*(?::\s*\w+\s*=|(?<![=!<>])=|:)\s*$/;
const DECLARATION = /(?:\/\/|#|--|!|\/\*)\s*tune:(.*)/i;
const RANGE = /^\s*(\S+?)\s*(?:\.\.| to )\s*([-+]?[\d.]+(?:e[-+]?\d+)?)(.*)$/i;

/** Those with a range, or if none has one, all that look like settings. Throws `Untunable` if there is none. */
export function findConstants(files: Files, ranges: Readonly<Record<string, Range>>, declaredOnly = false): Constant[] {
  const editable = [...editableBlocks(files)].filter(([path]) => files[path].length <= MAX_FILE_SIZE);
  const readable = editable.filter(([path]) => readerOf(path));
  const all = (readable.length > 0 ? readable : editable).flatMap(([path, blocks]) => {
    const text = files[path];
    const { sites } = blamingProgram(path, () => languageOf(path).outline(text, blocks));
    const numbers = sites.filter(({ expression }) => expression.op === "number");
    return withRanges(
      numbers.map((site) => constantAt(path, text, site)),
      text,
      ranges,
    );
  });
  const unknown = Object.keys(ranges).find((name) => !all.some((constant) => constant.name === name));
  if (unknown !== undefined) {
    const names = [...new Set(all.flatMap(({ name }) => name ?? []))].slice(0, 30).join(", ");
    throw new Untunable(`it has no constant named ${unknown} in its editable code${names ? `, only ${names}` : ""}`);
  }
  const declared = all.filter(({ range }) => range);
  const constants = declared.length > 0 || declaredOnly ? declared : all.filter(isSetting);
  if (constants.length === 0)
    throw new Untunable("it has no constant to tune. Declare one with a comment `tune: 0..1`");
  return constants;
}

function constantAt(path: string, text: string, site: Site): Constant {
  const lines = text.slice(0, site.start).split("\n");
  // Where only numbers are read, a sign is not a part of the site.
  const name = (!site.parent && NAME.exec(lines.at(-1)!.slice(-200))?.[1]) || null;
  return { path, line: lines.length, name, value: site.expression.value!, whole: site.isWhole === true, site };
}

/** A comment belongs to the last number of its line. */
function withRanges(constants: Constant[], text: string, ranges: Readonly<Record<string, Range>>): Constant[] {
  const lines = text.split("\n");
  return constants.map((constant, i) => {
    const { path, line, name, value } = constant;
    const comment = constants[i + 1]?.line === line ? undefined : DECLARATION.exec(lines[line - 1])?.[1];
    const declared = name !== null && Object.hasOwn(ranges, name) ? ranges[name] : undefined;
    const range = declared ?? (comment === undefined ? undefined : readRange(comment, `${path}:${line}`));
    if (range && range.min < 0 && !readerOf(path) && constant.whole) {
      throw new Untunable(`${path}:${line}: ${value} is a whole number, which cannot go below 0 in this language`);
    }
    return { ...constant, range, whole: constant.whole || range?.whole === true };
  });
}

function readRange(comment: string, place: string): Range {
  const [, min, max, words = ""] = RANGE.exec(comment) ?? [];
  const given = { min: Number(min), max: Number(max), log: /\blog\b/i.test(words), whole: /\bwhole\b/i.test(words) };
  const { data, error } = rangeSchema.safeParse(given);
  if (data) return data;
  const why = Number.isFinite(given.min + given.max) ? error.issues[0].message : 'write it as in "tune: 0.1..10 log"';
  throw new Untunable(`${place}: the range cannot be read: ${why}`);
}

/** Not a zero, an index or a loop's bound, nor a one or a square that is a part of a formula's shape. */
function isSetting({ value, site }: Constant): boolean {
  const isSquare = value === 2 && site.parent?.expression.op === "**";
  return value !== 0 && site.weight >= 1 && (site.isData || (Math.abs(value) !== 1 && !isSquare));
}

function blamingProgram<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Untunable(`${path}: ${(error as Error).message}`, { cause: error });
  }
}

/** The program with these values for its constants. */
export function withValues(files: Files, constants: readonly Constant[], values: readonly number[]): Files {
  const result = { ...files };
  const changes = constants.map((constant, i) => ({ ...constant, now: values[i] }));
  for (const { path, site, value, now } of changes.sort((a, b) => b.site.start - a.site.start)) {
    if (now === value) continue;
    const [before, after] = [result[path].slice(0, site.start), result[path].slice(site.end)];
    const text = languageOf(path).print(number(now), site);
    // Without a space, `a-1` would become `a--1`.
    result[path] = before + (/\w\w|--/.test(before.slice(-1) + text[0]) ? " " : "") + text + after;
  }
  return result;
}
