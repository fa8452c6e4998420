import type { ModelSettings, Protocol } from "./settings.js";

/** Settings with every default filled in. It holds the key, so it stays inside closures. */
export interface Endpoint extends ModelSettings {
  /** The model's id as the server knows it. */
  readonly id: string;
  readonly provider?: string;
  readonly baseURL: string;
  readonly protocol: Protocol;
  readonly maxTokens: number;
  readonly maxTokensField: "max_tokens" | "max_completion_tokens";
  readonly timeoutSeconds: number;
  /** Where the key was looked for, for error messages. */
  readonly keySource: string;
  /** Whether the SDK is talking to its own maker, and so may add the headers that the environment gives it. */
  readonly official: boolean;
  /** A model that Ollama runs itself, rather than in its cloud. */
  readonly ollama: boolean;
  /** One of OpenAI's models that do not reason. */
  readonly nonReasoning: boolean;
}

interface Provider {
  readonly protocol: Protocol;
  readonly address: string;
  readonly addressVariable: string;
  /** Empty for a provider that needs no key. */
  readonly keyVariables: readonly string[];
}

const PROVIDERS = new Map<string, Provider>(
  Object.entries({
    openai: {
      protocol: "responses",
      address: "https://api.openai.com/v1",
      addressVariable: "OPENAI_BASE_URL",
      keyVariables: ["OPENAI_API_KEY"],
    },
    anthropic: {
      protocol: "anthropic",
      address: "https://api.anthropic.com",
      addressVariable: "ANTHROPIC_BASE_URL",
      keyVariables: ["ANTHROPIC_API_KEY"],
    },
    gemini: {
      protocol: "chat",
      address: "https://generativelanguage.googleapis.com/v1beta/openai",
      addressVariable: "GEMINI_BASE_URL",
      keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    },
    ollama: { protocol: "chat", address: "http://127.0.0.1:11434", addressVariable: "OLLAMA_HOST", keyVariables: [] },
  } as const),
);

const variable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

/** Decides where a model's requests go and which key they carry. Throws if either is missing or unusable. */
export function toEndpoint(settings: ModelSettings): Endpoint {
  const { name } = settings;
  const [prefix, ...rest] = name.split(":");
  const providerName = rest.length > 0 && PROVIDERS.has(prefix.toLowerCase()) ? prefix.toLowerCase() : undefined;
  const provider = PROVIDERS.get(providerName ?? "");
  const id = provider ? rest.join(":").trim() : name;
  if (!id) throw new Error(`The model "${name}" lacks an id after the colon.`);
  const named = settings.baseURL === undefined ? provider : undefined;
  if (!named && settings.baseURL === undefined) {
    const forms = [...PROVIDERS.keys()].map((key) => `${key}:<id>`).join(", ");
    throw new Error(`Unknown model "${name}". Use one of ${forms}, or give { name, baseURL } for another server.`);
  }
  const protocol = settings.protocol ?? provider?.protocol ?? "chat";
  const address = named ? addressOf(named) : checkAddress(settings.baseURL ?? "", "baseURL");
  const ollama = (providerName === "ollama" || new URL(address).port === "11434") && !/[:-]cloud$/.test(id);
  const nonReasoning = /^(ft:|openai\/)?(gpt-[34]|chatgpt|gpt-.*-chat)/.test(id);
  // OpenAI advises room for 25,000 tokens of reasoning, and its other models take no such cap.
  const hostedCap = !nonReasoning ? 32_000 : /gpt-(3|4(-|$))/.test(id) ? 4096 : 16_384;
  return {
    ...settings,
    ...findKey(settings, named?.keyVariables ?? []),
    id,
    provider: providerName,
    protocol,
    // Anthropic's SDK adds /v1 itself, while OpenAI's expects it in the address.
    baseURL: protocol === "anthropic" ? address.replace(/\/v1$/, "") : address,
    official: named !== undefined && providerName === (protocol === "anthropic" ? "anthropic" : "openai"),
    ollama,
    nonReasoning,
    concurrency: settings.concurrency ?? (ollama ? 1 : undefined),
    maxTokens: settings.maxTokens ?? (provider?.keyVariables.length ? hostedCap : 4096),
    maxTokensField: settings.maxTokensField ?? (providerName === "openai" ? "max_completion_tokens" : "max_tokens"),
    timeoutSeconds: settings.timeoutSeconds ?? 1800,
  };
}

function findKey(settings: ModelSettings, variables: readonly string[]): Pick<Endpoint, "apiKey" | "keySource"> {
  const given = settings.apiKey?.trim() || undefined;
  const source = given ? undefined : variables.find(variable);
  const apiKey = source ? variable(source) : given;
  if (!apiKey && variables.length > 0) {
    throw new Error(`The model ${settings.name} needs a key: set ${variables.join(" or ")}, or pass apiKey.`);
  }
  const keySource = source ?? "apiKey";
  if (apiKey && /[^\x20-\x7e]/.test(apiKey)) {
    throw new Error(`${keySource} holds a line break or another character that no key has.`);
  }
  return { apiKey, keySource };
}

function addressOf({ address, addressVariable }: Provider): string {
  const given = variable(addressVariable) ?? address;
  if (addressVariable !== "OLLAMA_HOST") return checkAddress(given, addressVariable);
  // Ollama's own tools take a bare host, with or without a port.
  const host = given.replace(/\/+$/, "").replace(/^:/, "127.0.0.1:");
  const url = host.includes("://") ? host : `http://${host}${/:\d+(\/|$)/.test(host) ? "" : ":11434"}`;
  return `${checkAddress(url, addressVariable).replace(/\/v1$/, "")}/v1`;
}

function checkAddress(address: string, source: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new Error(`${source} must be an address that starts with http:// or https://.`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new Error(`${source} must hold no user name, password or query; pass a key as apiKey.`);
  }
  return (url.origin + url.pathname).replace(/\/+$/, "");
}
