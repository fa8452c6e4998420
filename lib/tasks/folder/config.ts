import type { Tags } from "yaml";
import { z } from "zod";
import { readYaml } from "../../base/yaml.js";
import { isRecord, type Values } from "./json.js";

/** YAML 1.1 takes `y` and `n` for truth values, and PyYAML does not. */
const customTags = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !tag.tag.endsWith(":bool")) return tag;
    return { ...tag, test: new RegExp(`(?=..)${tag.test!.source}`) };
  });

/** The settings in a YAML file. An empty file has none. */
export function readSettings(path: string): Values {
  // These files are written for PyYAML, where `no` is false and a repeated key replaces the earlier one.
  const values = readYaml(path, { version: "1.1", uniqueKeys: false, customTags }) ?? {};
  if (!isRecord(values)) throw new Error(`${path} must hold settings, as in "key: value".`);
  return values;
}

/** Another tool's settings. It notes which keys are read, so that the others can be listed. */
export class Config {
  readonly #read = new Set<string>();

  constructor(
    /** The files that the settings came from, for messages. */
    readonly name: string,
    private readonly values: Values,
  ) {}

  /** The value of a key such as `evaluator.timeout`, if it has one. */
  get<T>(key: string, schema: z.ZodType<T>): T | undefined {
    this.#read.add(key);
    return this.peek(key, schema);
  }

  /** As `get`, but the key still counts as not honoured. */
  peek<T>(key: string, schema: z.ZodType<T>): T | undefined {
    const value = key.split(".").reduce<unknown>((at, name) => (isRecord(at) ? at[name] : undefined), this.values);
    if (value === undefined || value === null) return undefined;
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    const [{ path, message }] = result.error.issues;
    throw new Error(`${this.name}, ${[key, ...path].join(".")}: ${message.replace(/^Invalid input: /, "")}.`);
  }

  /** The keys that nothing has read, two levels deep. */
  unread(): string[] {
    const keys = Object.entries(this.values).flatMap(([key, value]) =>
      isRecord(value) ? Object.keys(value).map((inner) => `${key}.${inner}`) : key,
    );
    return keys.filter((key) => !this.#read.has(key));
  }
}

export const text = z.string();
export const flag = z.boolean();
export const positive = z.number().positive();
export const islands = z.int().min(1).max(100);
