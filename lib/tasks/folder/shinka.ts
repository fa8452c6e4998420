import { spawnSync } from "node:child_process";
import { z } from "zod";
import type { Evaluation } from "../../evolution/task/task.js";
import { readTextFile } from "../../base/text-file.js";
import { findPython } from "../../sandbox/native/runtimes.js";
import { ProgramError } from "../../sandbox/program.js";
import { type Config, flag, islands, positive, text } from "./config.js";
import { statusOf } from "./driver.js";
import type { Reading } from "./format.js";
import { asText, isNumeric, numbersOf, parsePythonJson, type Values } from "./json.js";
import { isRecord } from "../../base/values.js";
import { PYTHON_FOLDER } from "./sandboxed.js";

/** The most characters of metrics.json that are kept with a candidate. */
const MAX_KEPT = 400_000;

const OPERATORS = { diff: "diff", full: "rewrite", cross: "crossover" } as const;
const SELECTIONS = { weighted: "weighted", power_law: "power-law", beam_search: "beam" } as const;
const PROVIDERS = Object.entries({ openai: /^(gpt-|o\d)/, anthropic: /^claude-/, gemini: /^gemini-/ });

/** What a launch script, such as run_evo.py, says in so many words. */
export interface Script {
  readonly settings: Readonly<Record<string, Values>>;
  /** The keys whose values only running it would give. */
  readonly computed: readonly string[];
  /** The YAML files that it names. */
  readonly mentioned: readonly string[];
}

/** Reads a script with Python's own parser. Nothing in it is run. */
export function readScript(path: string, python: string | undefined): Script {
  const options = {
    input: readTextFile(path, 1),
    env: {},
    encoding: "utf8",
    timeout: 60_000,
    maxBuffer: 2 ** 24,
  } as const;
  const argv = ["-I", "-S", "-B", `${PYTHON_FOLDER}/read_script.py`];
  const { status, stdout, stderr, error } = spawnSync(findPython(python).executable, argv, options);
  if (status === 0) return parsePythonJson(stdout) as Script;
  throw new Error(`${path} cannot be read: ${error?.message ?? stderr.trim().split("\n").at(-1)}.`);
}

/** The settings of a YAML file under their long names, overridden by a script's. */
export function combine({ evo, db, job, ...rest }: Values, script?: Script): Values {
  const sections = Object.entries({ evo_config: evo, db_config: db, job_config: job }).map(([name, short]) => {
    const parts = [short, rest[name], script?.settings[name]].filter(isRecord);
    return [name, Object.fromEntries(parts.flatMap((part) => Object.entries(part)))];
  });
  return { ...rest, ...Object.fromEntries(sections) };
}

/** YAML reads an unquoted 1:30:00 as its number of seconds. */
const duration = z.union([
  positive,
  text
    .regex(/^\d+(:\d+){1,2}$/, "expected a time such as 00:05:00")
    .transform((time) => time.split(":").reduce((sum, part) => 60 * sum + Number(part), 0))
    .pipe(positive),
]);

export function readShinka(config: Config): Reading {
  const extra = config.get("job_config.extra_cmd_args", z.record(text, z.union([text, z.number(), flag]))) ?? {};
  const spelled = (value: unknown): string => (value === true ? "True" : value === false ? "False" : String(value));
  const args = Object.entries(extra).flatMap(([key, value]) => [`--${key}`, spelled(value)]);
  const withText = config.get("evo_config.use_text_feedback", flag) ?? false;
  const strategy = config.peek("db_config.parent_selection_strategy", text)?.toLowerCase();
  const selection = Object.entries(SELECTIONS).find(([name]) => name === strategy)?.[1];
  if (selection) config.get("db_config.parent_selection_strategy", text);
  return {
    goal: config.get("evo_config.task_sys_msg", text),
    seconds: config.get("job_config.time", duration) ?? 300,
    scoring: { args },
    search: { islands: config.get("db_config.num_islands", islands), selection },
    models: readModels(config),
    stem: "main",
    evaluate: async (driver) => toEvaluation(await driver.ask("script", ...args), withText),
  };
}

function toEvaluation({ metrics, correct }: Values, withText: boolean): Evaluation {
  if (!isRecord(correct)) throw new ProgramError("invalid", "the evaluator wrote no correct.json");
  const {
    combined_score: score,
    public: open,
    text_feedback: remarks,
    ...others
  } = isRecord(metrics) ? metrics : ({} as Values);
  const shown = isRecord(open) ? open : {};
  const words = asText(Object.entries(shown).filter(([, value]) => !isNumeric(value)));
  if (withText) words.push(...[remarks ?? []].flat().map(String).filter(Boolean));
  if (correct.correct !== true) {
    const reason = String(correct.error ?? "the evaluator found the program incorrect").trim();
    throw new ProgramError(
      /^Validation failed/.test(reason) ? "invalid" : statusOf(reason),
      [reason, ...words].join("\n"),
    );
  }
  if (typeof score !== "number") throw new ProgramError("invalid", "metrics.json has no number as its combined_score");
  // A model sees metrics and feedback, and never the artifact.
  const hidden = withText ? others : { ...others, text_feedback: remarks };
  const artifact = JSON.stringify(hidden).length <= MAX_KEPT ? hidden : undefined;
  return { score, metrics: numbersOf(shown), feedback: words.join("\n") || undefined, artifact };
}

function readModels(config: Config): Reading["models"] {
  const names = config.get("evo_config.llm_models", z.array(text)) ?? [];
  const patches = config.get("evo_config.patch_types", z.array(text)) ?? Object.keys(OPERATORS);
  const operators = Object.entries(OPERATORS).flatMap(([patch, ours]) =>
    patches.some((name) => name.toLowerCase() === patch) ? ours : [],
  );
  const usd = config.get("evo_config.max_api_costs", z.number().min(0));
  if (names.length === 0) return undefined;
  return (apiKey) => {
    if (apiKey !== undefined)
      throw new Error(`${config.name} has no address: its models use their providers' own variables.`);
    const ensemble = [...new Set(names)].map((name) => {
      const provider = PROVIDERS.find(([, pattern]) => pattern.test(name))?.[0];
      if (provider) return `${provider}:${name}`;
      throw new Error(`${config.name} has the model ${name}, whose provider is not known. Name the models yourself.`);
    });
    return { ensemble, prompt: { operators }, budget: usd === undefined ? undefined : { usd } };
  };
}
