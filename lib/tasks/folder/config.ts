import type { Tags } from "yaml";
import { z } from "zod";
import { mendCase, parseMended } from "../../base/options.js";
import { parseYaml, readYamlText, withIndentedRests } from "../../base/yaml.js";
import type { Values } from "./json.js";
import { isRecord } from "../../base/values.js";

/** PyYAML takes less for a truth value or a number than YAML 1.1 allows: `y`, `1e3`, `09` and `0:30` are text. */
const PYYAML: Readonly<Record<string, string>> = {
  bool: "(?=..)",
  // Python prints a date as it was written.
  timestamp: "(?!)",
  int: String.raw`(?![-+]?0\d*[89:])`,
  float: String.raw`(?=[-+]?(\d[\d_:]*\.|\.[a-zA-Z])|\.\d)(?!.*[eE]\d)`,
};

const customTags = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !tag.test) return tag;
    return { ...tag, test: new RegExp(`^${PYYAML[tag.tag.replace(/^.*:/, "")] ?? ""}(?:${tag.test.source})`) };
  });

/** In brackets, YAML reads `0,5` as two numbers. */
function checkThresholds(path: string, text: string): void {
  const list = /^[ \t]*cascade_thresholds *: *(\[[^\]]{0,1000}\])/m.exec(text)?.[1] ?? "";
  const tight = /(?<![\d.])\d+,\d+(?![\d.])/.exec(list)?.[0];
  if (!tight || !(tight.startsWith("0,") || /[,;]\s/.test(list))) return;
  throw new Error(
    `${path}, cascade_thresholds: ${tight} looks like a decimal comma. ` +
      `Write ${tight.replace(",", ".")} for one number, or ${tight.replace(",", ", ")} for two.`,
  );
}

/** People put quotation marks round numbers and truth values, and no brackets round a list of one. */
function mendTyping(issue: z.core.$ZodIssue): unknown {
  if (issue.code !== "invalid_type" || !/^(string|number)$/.test(typeof issue.input)) return mendCase(issue);
  const typed = String(issue.input).trim().toLowerCase();
  if (issue.expected === "array") return [issue.input];
  if (issue.expected === "boolean") return z.stringbool().safeParse(typed).data;
  return issue.expected === "number" && /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(typed) ? Number(typed) : undefined;
}

/** The settings in a YAML file. An empty file has none. */
export function readSettings(path: string): Values {
  const source = readYamlText(path);
  checkThresholds(path, source);
  // These files are written for PyYAML, where `no` is false and a repeated key replaces the earlier one.
  const values = parseYaml(withIndentedRests(source), path, { version: "1.1", uniqueKeys: false, customTags }) ?? {};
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
    const result = parseMended(schema, value, mendTyping);
    if (result.success) return result.data;
    const [{ path, message, input }] = result.error.issues;
    const hint =
      typeof input === "string" && /^\d+,\d+$/.test(input) ? " Write numbers with a point, and no comma." : "";
    throw new Error(`${this.name}, ${[key, ...path].join(".")}: ${message.replace(/^Invalid input: /, "")}.${hint}`);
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
