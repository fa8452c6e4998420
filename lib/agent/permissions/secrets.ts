// The secrets that one tree of agents could come across, and the masks that stand for them.
import { spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../base/hash.js";
import { evidentSecretsIn, isSecretFile, redact, secretsIn } from "../../base/secrets.js";
import { decodeLoosely } from "../../base/text-file.js";
import { attempt } from "../../base/values.js";

const MAX_ENTRIES = 50_000;
const MAX_CONFIG_KB = 256;
const CONFIG = /(\.(ya?ml|json[c5]?|toml|ini|cfg|conf|config|properties|tfvars)|rc|\/config)$/i;
const NOT_THE_USERS = /^(\.hg|\.evosage|node_modules|site-packages|__pycache__)$/;
const MASKS = /\[secret:[\da-f]{8}\]/g;

/** The masks that stand in a text. */
export const masksIn = (text: string): string[] => text.match(MASKS) ?? [];

/** In a config, "password" is as often the name of a label or of a package as of a credential. */
const isCredential = (value: string): boolean => /^[\w!#$%&*+./@-][!-~]+$/.test(value) && /\d|.{16}/.test(value);

export class Secrets {
  readonly #known: Set<string>;
  /** When each file that was read had last changed. */
  readonly #read = new Map<string, number>();
  /** The configs with a secret that git does not track. A tracked one is often a test's, and is in the history anyway. */
  readonly privateConfigs = new Set<string>();

  /** `salt` keeps a mask from confirming a guess at its secret. */
  constructor(
    private readonly salt: string,
    keys: readonly string[] = [],
  ) {
    this.#known = new Set(keys);
  }

  /** Learns from the secret files and the configs in these places, nearest first. */
  scan(places: readonly string[]): void {
    for (const place of places) {
      const queue = [place];
      let entries = 0;
      for (const folder of queue) {
        if (entries > MAX_ENTRIES) break;
        for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
          const path = join(folder, entry.name);
          entries++;
          if (!entry.isDirectory()) this.#learnFrom(path);
          else if (entry.name === ".git") this.#learnFrom(join(path, "config"));
          else if (!NOT_THE_USERS.test(entry.name)) queue.push(path);
        }
      }
      this.#learnFrom(place);
    }
  }

  /** Notes the secrets in a file's text, if it is of a kind that holds them, and tells whether it has any. */
  learn(path: string, text: string): boolean {
    const found = isSecretFile(path) ? secretsIn(text) : CONFIG.test(path) ? secretsIn(text).filter(isCredential) : [];
    for (const secret of found) this.#known.add(secret);
    return found.length > 0;
  }

  /** A copy of plain data in which a mask stands for each secret that is known, or evident by its form. */
  mask<T>(value: T, onMask?: (mask: string, secret: string) => void): T {
    const texts = typeof value === "string" ? [value] : Object.values(Object(value));
    const evident = texts.flatMap((text) => (typeof text === "string" ? evidentSecretsIn(text) : []));
    return redact(value, [...this.#known, ...evident], (secret) => {
      const mask = `[secret:${sha256(this.salt + secret).slice(0, 8)}]`;
      onMask?.(mask, secret);
      return mask;
    });
  }

  /** The new text of a file, with the secrets of its old text in place of their masks. No other secret is put in. */
  unmask(text: string, old: string): string {
    const secrets = new Map(masksIn(old).map((mask) => [mask, mask]));
    this.mask(old, (mask, secret) => secrets.set(mask, secret));
    return text.replace(MASKS, (mask) => {
      if (secrets.has(mask)) return secrets.get(mask)!;
      throw new Error(`${mask} stands for a secret that this file does not hold, and cannot be copied into it.`);
    });
  }

  #learnFrom(path: string): void {
    if (!CONFIG.test(path) && !isSecretFile(path)) return;
    try {
      const stats = lstatSync(path);
      if (!stats.isFile() || stats.size > MAX_CONFIG_KB * 1024 || this.#read.get(path) === stats.ctimeMs) return;
      this.#read.set(path, stats.ctimeMs);
      const isPrivate = this.learn(path, decodeLoosely(readFileSync(path))) && !isSecretFile(path) && !isTracked(path);
      this.privateConfigs[isPrivate ? "add" : "delete"](path);
    } catch {
      // What this process cannot read, its tools cannot either.
    }
  }
}

function isTracked(path: string): boolean {
  const words = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", basename(path)];
  return spawnSync("git", words, { cwd: dirname(path) }).status === 0;
}
