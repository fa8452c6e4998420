import { call } from "./call.js";
import { toEndpoint } from "./endpoint.js";
import { MANUAL } from "./manual.js";
import type { Model, Price } from "./model.js";
import { listPrice } from "./price.js";
import { type ModelSettings, parseSettings } from "./settings.js";

/** `openai:<id>`, `anthropic:<id>`, `gemini:<id>` or `ollama:<id>`; settings for a server; or a model of your own. */
export type ModelOption = string | Model | ModelSettings;

/** The model that an option names. Nothing is loaded or sent until its first call. */
export function resolveModel(option: ModelOption): Model {
  if (typeof option === "string" && /^command:/i.test(option)) {
    throw new Error("A command can only propose, as a run's model or a member of its ensemble.");
  }
  if (typeof option === "string") return resolveModel({ name: option });
  if (option === null || typeof option !== "object" || Array.isArray(option)) {
    throw new Error('model must be a name such as "openai:<id>", settings such as { name, baseURL }, or a Model.');
  }
  if ("complete" in option) {
    if (typeof option.complete === "function" && typeof option.name === "string" && option.name) return option;
    throw new Error("A model of your own needs a name and a complete(request) function.");
  }
  const settings = parseSettings(option);
  if (settings.name === MANUAL && !settings.baseURL) {
    throw new Error(`"${MANUAL}" takes no settings, and is only for a run's model, ensemble or judge.`);
  }
  const endpoint = toEndpoint(settings);
  const { protocol, effort, temperature, extraBody } = endpoint;
  return {
    name: endpoint.name,
    maxTokens: endpoint.maxTokens,
    // A getter, because the price list is slow to load and only a budget needs it.
    get price(): Price | undefined {
      return endpoint.price ?? listPrice(endpoint);
    },
    server: endpoint.baseURL,
    settings: { protocol, effort, temperature, extraBody },
    secret: () => endpoint.apiKey,
    complete: (request, options) => call(endpoint, request, options),
  };
}

/** The same model, with its calls made by `complete`. */
export function wrapModel(model: Model, complete: Model["complete"]): Model {
  return {
    name: model.name,
    maxTokens: model.maxTokens,
    unmetered: model.unmetered,
    replayed: model.replayed,
    billsItself: model.billsItself,
    server: model.server,
    settings: model.settings,
    secret: model.secret,
    get price(): Price | undefined {
      return model.price;
    },
    complete,
  };
}
