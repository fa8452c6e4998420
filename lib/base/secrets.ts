/** A list may have gaps, such as the key of a model that needs none. */
export type Secrets = readonly (string | undefined)[];

const MASK = "[key]";
/** Shorter keys are placeholders for local servers, such as "x" or "none"; masking them would damage code. */
const SHORTEST_SECRET = 8;

const SECRET_FILES = [
  /(^|\/)(\.env([._-][^/]*)?|[^/]+\.env|\.envrc|\.flaskenv|\.dev\.vars)$/i,
  /(^|\/)([._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.git-credentials|\.s3cfg|\.boto|\.vault-token)$/i,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?|[^/]*(key|private)[^/]*\.pem|[^/]+\.(key|p8|p12|pfx|ppk|jks|keystore))$/i,
  /(^|\/)\.?(secrets?|credentials|client_secrets?[^/]*|service[_-]?account([_-]?key)?)\.(json|ya?ml|toml|ini)$/i,
  /(^|\/)(\.secrets|kaggle\.json|application_default_credentials\.json|kubeconfig|[^/]+\.tfstate(\.backup)?)$/i,
  /(^|\/)(\.(ssh|gnupg|aws|azure)\/.+|\.config\/gcloud\/.+|\.kube\/config|\.docker\/config\.json|gh\/hosts\.yml)$/i,
];
const TEMPLATE = /[._/-](example|sample|template|dist|defaults|pub)(\.\w+)?$/i;

/** Whether a file exists to hold credentials, going by its name: `.env` does, `.env.example` does not. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const isCode = /\.([cm]?[jt]s|py|md)$/i.test(name);
  return !isCode && !TEMPLATE.test(`/${name}`) && SECRET_FILES.some((pattern) => pattern.test(path));
}

const SECRET_NAME =
  /((api|secret|access|private|account)[_-]?key|token|secret|passw(or)?d|passphrase|credentials?|authorization|(^|[_.-])(pass|auth))$/i;
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]*(?:key|token|secret|pass|credential|auth)[a-z]{0,9})["']?[ \t]*[=:][ \t]*(?=("[^"\n]*"|'[^'\n]*'|(?:bearer |basic )?[^\s"]{1,4096}))/gi;
/** A long word in quotes, or set as a shell does. Code has no such expression. */
const LITERAL = /(?<![\w.-])([\w.-]+)(?:["']?[ \t]*[=:][ \t]*["']|=)([\w+/=-]{16,512})(?=["'\s&]|$)/g;
const URL_CREDENTIALS = /:\/\/([^\s/:@"']*)(?::([^\s/@"']*))?@/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)/g;
/** Keys whose issuers give them a prefix, so that they are known wherever they stand. */
const ISSUED =
  /\b(sk-|[rs]k_live_|gh[opsur]_|github_pat_|glpat-|xox[abp]-|hf_|npm_|AIza)(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Z])[\w-]{20,}/g;
/** A reference such as `${KEY}`, a path, an expression or a plain word: masking it everywhere would damage code. */
const NOT_A_VALUE = /^(\$[{(]|\$[A-Z_]+$|[<{[]|~?\.{0,2}\/[\w.-]+\/|[A-Za-z_.]+[([]|[a-z_]{1,11}$|[A-Z]+(_[A-Z]+)+$)/;

const looksRandom = (value: string): boolean => /^[\w+/=.-]{16,}$/.test(value) && /\d/.test(value);

function named(name: string, value: string): string[] {
  const secret = SECRET_NAME.test(name) || (/key$/i.test(name) && looksRandom(value));
  return secret ? [value.replace(/^(bearer|basic) /i, "")] : [];
}

/** The secrets that are known by their form alone, in any text: keys, and credentials in URLs. */
export function evidentSecretsIn(text: string): string[] {
  const issued = text.match(ISSUED) ?? [];
  const lines = [...text.matchAll(PRIVATE_KEY)].flatMap(
    ([, body]) => body.replaceAll("\\n", " ").match(/[A-Za-z\d+/=]{20,}/g) ?? [],
  );
  const inUrls = [...text.matchAll(URL_CREDENTIALS)].flatMap(([, user, password]) => [
    ...(looksRandom(user) ? [user] : []),
    ...(password ? [password] : []),
  ]);
  const literals = [...text.matchAll(LITERAL)].filter(([, name]) => SECRET_NAME.test(name)).map((match) => match[2]);
  return usable([...issued, ...lines, ...inUrls, ...literals.filter((value) => /(\d\D*){3}/.test(value))]);
}

/** The secrets in a config, as text or parsed: the evident ones, and the values of names such as `api_key`. */
export function secretsIn(config: unknown, name = ""): string[] {
  if (Array.isArray(config)) return usable(config.flatMap((item) => secretsIn(item, name.replace(/s$/, ""))));
  if (isRecord(config)) return usable(Object.entries(config).flatMap(([key, value]) => secretsIn(value, key)));
  if (typeof config !== "string") return [];
  const assigned = [...config.matchAll(ASSIGNMENT)].flatMap(([, key, value]) =>
    named(key, /^(["']).*\1$/.test(value) ? value.slice(1, -1) : value.replace(/[',;}]+$/, "")),
  );
  return usable([...named(name, config), ...assigned, ...evidentSecretsIn(config)]);
}

const usable = (values: string[]): string[] => maskable(values).filter((value) => !NOT_A_VALUE.test(value));

/** Longest first, so that a secret that holds another is masked whole. */
function maskable(secrets: Secrets): string[] {
  const long = secrets.filter((secret): secret is string => (secret?.length ?? 0) >= SHORTEST_SECRET);
  return [...new Set(long)].sort((a, b) => b.length - a.length);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** A copy of plain data with each secret masked in every string, also where JSON or a URL has escaped it. */
export function redact<T>(value: T, secrets: Secrets, mask: (secret: string) => string = () => MASK): T {
  const forms = maskable(secrets).flatMap((secret) => {
    const escaped = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(Buffer.from(secret).toString())];
    return [...new Set([secret, ...escaped])];
  });
  const visit = (part: unknown): unknown => {
    if (typeof part === "string") return forms.reduce((text, form) => text.replaceAll(form, mask), part);
    if (Array.isArray(part)) return part.map(visit);
    return isRecord(part) ? Object.fromEntries(Object.entries(part).map((entry) => entry.map(visit))) : part;
  };
  return forms.length ? (visit(value) as T) : value;
}

/** An error's text with the key masked, even a short one where it stands as a word. */
export function redactMessage(text: string, key: string | undefined): string {
  if (!key) return text;
  if (key.length >= SHORTEST_SECRET) return redact(text, [key]);
  return text.replace(new RegExp(`(?<!\\w)${key.replace(/\W/g, "\\$&")}(?!\\w)`, "g"), MASK);
}

/** Masks the key in streamed text, by holding back any ending that could be the start of it. */
export function redactStream(
  key: string | undefined,
  emit: (text: string) => void,
): { write(delta: string): void; end(): void } {
  const [secret = ""] = maskable([key]);
  let held = "";
  const release = (length: number): void => {
    const text = held.slice(0, length);
    held = held.slice(length);
    if (text) emit(text);
  };
  return {
    write(delta) {
      held = redact(held + delta, [secret]);
      let keep = Math.max(0, Math.min(held.length, secret.length - 1));
      while (keep > 0 && !secret.startsWith(held.slice(-keep))) keep--;
      release(held.length - keep);
    },
    end: () => release(held.length),
  };
}
