import type { Files } from "../../sandbox/program.js";
import { editableBlocks } from "./blocks.js";
import type { Metrics } from "./candidate.js";
import { type Carrying, withoutCarried } from "./carry.js";

/** One axis of the MAP-Elites grid. Its bins are fixed, so a program's cell never moves. */
export interface Feature {
  /** A metric of the task, or else `size` (tokens in the blocks) or `novelty` (0 to 1: how much of the initial program is gone). */
  readonly name: string;
  /** Values beyond the ends fall in the outer bins. */
  readonly min: number;
  readonly max: number;
  /** Default 8. */
  readonly bins?: number;
  /** Bins of equal ratio instead of equal width. */
  readonly log?: boolean;
}

/** The built-in features of a program. */
export interface Shape {
  readonly size: number;
  readonly novelty: number;
}

const COMMENT_OR_TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|([\w$]+|\S)/g;

function tokens(task: Carrying, program: Files): string[] {
  const files = withoutCarried(task, program);
  const texts = [...editableBlocks(files)].flatMap(([path, blocks]) =>
    blocks.map(({ start, end }) => files[path].slice(start, end)),
  );
  return [...texts.join("\n").matchAll(COMMENT_OR_TOKEN)].map((match) => match[1]).filter(Boolean);
}

function triples(words: readonly string[]): Set<string> {
  return new Set(words.map((word, i) => `${word} ${words[i + 1]} ${words[i + 2]}`));
}

/** A function that measures programs against the initial one. */
export function shapeMeter(task: Carrying, initial: Files): (files: Files) => Shape {
  const original = [...triples(tokens(task, initial))];
  return (files) => {
    const words = tokens(task, files);
    const kept = triples(words);
    const lost = original.filter((triple) => !kept.has(triple)).length;
    return { size: words.length, novelty: lost / Math.max(1, original.length) };
  };
}

export function defaultFeatures(task: Carrying, initial: Files): Feature[] {
  const size = Math.max(8, tokens(task, initial).length);
  return [
    { name: "size", min: size / 2, max: Math.max(4 * size, 200), bins: 10, log: true },
    { name: "novelty", min: 0, max: 0.5, bins: 6 },
  ];
}

/** A program's bin on each axis. A metric that it lacks puts it in the first bin. */
export function cellOf(features: readonly Feature[], program: Shape & { readonly metrics: Metrics }): number[] {
  return features.map(({ name, min, max, bins = 8, log }) => {
    const value = program.metrics[name] ?? (name === "size" || name === "novelty" ? program[name] : min);
    const share = log ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min);
    return share > 0 ? Math.min(bins - 1, Math.floor(share * bins)) : 0;
  });
}
