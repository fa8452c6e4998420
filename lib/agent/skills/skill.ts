import { isAbsolute } from "node:path";
import { z } from "zod";
import { isPlainPath, LITTER } from "./file-set.js";
import type { ToolProfile } from "../permissions/access.js";

export type ToolLanguage = "typescript" | "python" | "shell";

/** What a tool must do with one input. It has `output` or `error`. */
export interface ToolExample {
  readonly input: unknown;
  readonly output?: unknown;
  /** The tool must fail, with this text in its message. */
  readonly error?: string;
  /** How far a number may be off. Default: whole numbers are equal, and others agree to nine digits. */
  readonly tolerance?: number;
  /** The text files of a scratch workspace. An example never sees the real one. */
  readonly files?: Readonly<Record<string, string>>;
  /** Inputs to call first, to build up the tool's state, which starts empty. */
  readonly before?: readonly unknown[];
}

/** A tool as it is submitted. */
export interface ToolDraft {
  /** Up to 64 lower-case letters, digits and single hyphens. */
  readonly name: string;
  /** What it does and when to use it, in up to 1,024 characters. */
  readonly description: string;
  /** The body of SKILL.md. Default none. */
  readonly instructions?: string;
  /** Default `typescript`. */
  readonly language?: ToolLanguage;
  /** A module that exports a function of the input; or a bash script, JSON in and JSON out. */
  readonly code: string;
  /** More text files, by their path in the skill's folder. The code imports those under `scripts/`. */
  readonly files?: Readonly<Record<string, string>>;
  /** The function to call. Default: `run`, or else the only one. */
  readonly function?: string;
  /** Keys of the input, to be passed as the function's arguments in this order. Default: one argument, the input. */
  readonly positional?: readonly string[];
  /** A JSON Schema of the input. Default: any JSON. */
  readonly parameters?: Readonly<Record<string, unknown>>;
  /** Those of earlier versions are added to these. */
  readonly examples?: readonly ToolExample[];
  readonly profile?: Partial<ToolProfile>;
}

/** Where a version came from. `by` is `human`, `folder`, `agent` or a word of your own; the rest is any JSON. */
export interface SkillOrigin {
  readonly by: string;
  readonly [detail: string]: unknown;
}

/** The part of a skill that can be called. */
export interface SkillTool {
  readonly language: ToolLanguage;
  /** The path of `code` in the skill's folder. */
  readonly entry: string;
  readonly code: string;
  /** Undefined for a shell script. */
  readonly function?: string;
  readonly positional?: readonly string[];
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly examples: readonly ToolExample[];
  readonly profile: ToolProfile;
}

/** What a skill's folder says. One without `tool` is instructions alone. */
export interface SkillContent {
  readonly name: string;
  readonly description: string;
  readonly instructions: string;
  readonly tool?: SkillTool;
}

/** An admitted version, which never changes. */
export interface Skill extends SkillContent {
  readonly version: number;
  readonly origin: SkillOrigin;
  /** When it was admitted, in milliseconds since 1970. */
  readonly at: number;
  /** The paths of its files. */
  readonly paths: readonly string[];
}

/** A call that went wrong, or a result that was reported as wrong. */
export interface ToolFailure {
  readonly id: number;
  readonly version: number;
  readonly at: number;
  readonly input: unknown;
  /** `arguments`, `error`, `timeout`, `memory`, `output`, `invalid` (not JSON) or `wrong`. An open set. */
  readonly status: string;
  readonly reason: string;
  /** The right answer, once someone has given it. */
  readonly expected?: unknown;
}

export const nameSchema = z
  .string()
  .max(64)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "Use lower-case letters, digits and single hyphens, as in word-count");

export const descriptionSchema = z.string().trim().min(1).max(1024);
export const languageSchema = z.enum(["typescript", "python", "shell"]);
export const pathSchema = z.string().refine(isPlainPath, "Use a relative path with forward slashes and no ..");
const anyJson = z.unknown().refine((value) => value !== undefined, "Missing");

export const exampleSchema = z
  .strictObject({
    input: anyJson,
    output: z.unknown().optional(),
    error: z.string().optional().describe("In place of output: the tool must fail with this text in its message"),
    tolerance: z.number().nonnegative().optional().describe("How far a number may be off"),
    files: z.record(pathSchema, z.string()).optional().describe("Text files for a scratch workspace"),
    before: z.array(z.unknown()).max(20).optional().describe("Inputs to call first, for a tool with state"),
  })
  .refine(({ output, error }) => (output === undefined) !== (error === undefined), "Give either output or error");

export const MAX_EXAMPLES = 500;
export const examplesSchema = z.array(exampleSchema).max(MAX_EXAMPLES);

export const profileSchema = z.strictObject({
  workspace: z.enum(["none", "read", "write"]).default("none"),
  mounts: z
    .array(
      z.strictObject({ path: z.string().refine(isAbsolute, "Use an absolute path"), write: z.boolean().optional() }),
    )
    .max(20)
    .default([]),
  network: z.boolean().default(false),
  state: z.boolean().default(false).describe("Gives it a folder, $STATE_DIR, that lasts from call to call"),
  seconds: z.number().positive().max(600).default(10),
  memoryMB: z.number().min(16).max(4096).default(512),
});

/** The settings that a draft shares with tool.json. */
export const settingsShape = {
  function: z.string().max(200).optional(),
  positional: z.array(z.string()).max(50).optional(),
  parameters: z.record(z.string(), z.unknown()).default({}),
  profile: profileSchema.prefault({}),
};

const isExtra = (path: string): boolean =>
  !/^(skill\.md|tool\.json|examples\.json)(\/|$)/i.test(path) && !path.split("/").some((part) => LITTER.test(part));

export const draftSchema = z.strictObject({
  name: nameSchema,
  description: descriptionSchema,
  instructions: z.string().default(""),
  language: languageSchema.default("typescript"),
  code: z.string().min(1),
  files: z.record(pathSchema.refine(isExtra, "This name is reserved"), z.string()).default({}),
  examples: examplesSchema.default([]),
  ...settingsShape,
});

/** Checks a value, and names each field that is wrong. */
export function parseAs<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const lines = error.issues.slice(0, 8).map((issue) => {
    const message = issue.code === "invalid_key" ? issue.issues[0].message : issue.message;
    return issue.path.length ? `${z.core.toDotPath(issue.path)}: ${message}` : message;
  });
  throw new Error(`${what}: ${lines.join("; ")}.`);
}
