import { z } from "zod";
import type { ModelSettings } from "../../models/settings.js";
import { type Config, flag, islands, positive, text } from "./config.js";
import type { ConfiguredModels, Reading } from "./format.js";
import { runStages } from "./openevolve-score.js";

const BUILT_IN_FEATURES = ["complexity", "diversity", "score"];
/** The names of OpenEvolve's own general prompts, which say nothing of a task. */
const BUILT_IN_MESSAGE = /^(evaluator_)?system_message$/;

/** `template` gives the text of a file beside the config, if the folder has it. */
export function readOpenEvolve(config: Config, template: (path: string) => string | undefined): Reading {
  const cascades = config.get("evaluator.cascade_evaluation", flag) ?? true;
  const given = config.get("evaluator.cascade_thresholds", z.array(z.number())) ?? [0.5, 0.75];
  const thresholds = cascades ? given.slice(0, 2) : null;
  // Our grid needs the ends of each axis, which the config lacks. The features only stay out of the mean.
  const dimensions = config.peek("database.feature_dimensions", z.array(text)) ?? [];
  const features = dimensions.filter((name) => !BUILT_IN_FEATURES.includes(name));
  const switches = ["prompt.include_artifacts", "evaluator.enable_artifacts"].map((key) => config.get(key, flag));

  const message = config.get("prompt.system_message", text) ?? "system_message";
  const templates = config.get("prompt.template_dir", text);
  const stored = templates && /^[\w-]+$/.test(message) ? template(`${templates}/${message}.txt`) : undefined;
  return {
    goal: stored ?? (BUILT_IN_MESSAGE.test(message) ? undefined : message),
    seconds: config.get("evaluator.timeout", positive) ?? 300,
    scoring: { thresholds, features },
    search: { islands: config.get("database.num_islands", islands) },
    models: readModels(config),
    stem: "candidate_program",
    evaluate: (driver) => runStages(driver, { thresholds, features, showsArtifacts: !switches.includes(false) }),
  };
}

const shared = {
  provider: text,
  api_base: text,
  api_key: z.coerce.string(),
  temperature: z.number(),
  max_tokens: z.int(),
  timeout: positive,
  reasoning_effort: text,
};

const weight = z.number().min(0);
const optional = Object.entries({ ...shared, weight }).map(([key, schema]) => [key, schema.nullish()]);
const member = z.object({ name: text, ...Object.fromEntries(optional) });

type Member = { name: string; weight?: number } & { [Key in keyof typeof shared]?: z.infer<(typeof shared)[Key]> };

function readModels(config: Config): Reading["models"] {
  const common = Object.entries(shared).map(([key, schema]) => [key, config.get<unknown>(`llm.${key}`, schema)]);
  const named = Object.entries({ primary: 1, secondary: 0.2 }).flatMap(([rank, usual]) => {
    const [name, share] = [config.get(`llm.${rank}_model`, text), config.get(`llm.${rank}_model_weight`, weight)];
    return name ? [{ name, weight: share ?? usual }] : [];
  });
  const members = [...(config.get("llm.models", z.array(member)) ?? []), ...named].map(
    (own) => Object.fromEntries([...common, ...Object.entries(own)].filter(([, value]) => value != null)) as Member,
  );
  const operators = config.get("diff_based_evolution", flag) === false ? (["rewrite"] as const) : undefined;
  if (members.length === 0) return undefined;

  return (apiKey): ConfiguredModels => {
    if (apiKey !== undefined && new Set(members.map(({ api_base }) => api_base)).size > 1) {
      throw new Error(
        `${config.name} has several addresses, and one key would go to them all. Name the models yourself.`,
      );
    }
    // A config may list one model twice.
    const ensemble = new Map<string, { model: ModelSettings; weight: number }>();
    for (const each of members.filter((one) => one.weight !== 0)) {
      const weight = (each.weight ?? 1) + (ensemble.get(each.name)?.weight ?? 0);
      ensemble.set(each.name, { model: settingsOf(config.name, each, apiKey), weight });
    }
    return { ensemble: [...ensemble.values()], prompt: { operators } };
  };
}

function settingsOf(file: string, model: Member, given: string | undefined): ModelSettings {
  const { name, provider = "openai", api_base: address, api_key: written } = model;
  if (provider.toLowerCase() !== "openai")
    throw new Error(`${file} has the provider ${provider}, which is not supported. Name a model yourself.`);
  const isOpenAI = address === undefined || /^https:\/\/api\.openai\.com(\/v1)?\/?$/.test(address);
  const variable = /^\$\{(\w+)\}$/.exec(written ?? "")?.[1];
  if (variable && given === undefined && !(isOpenAI && variable === "OPENAI_API_KEY")) {
    throw new Error(
      `${file} would send the variable ${variable} to ${address ?? "OpenAI"}. ` +
        `If you want that, pass --api-key-env ${variable}, or the option apiKey.`,
    );
  }
  return {
    ...(isOpenAI ? { name: `openai:${name}` } : { name, baseURL: address }),
    apiKey: given ?? (variable ? undefined : written),
    temperature: model.temperature,
    maxTokens: model.max_tokens,
    timeoutSeconds: model.timeout,
    effort: model.reasoning_effort,
  };
}
