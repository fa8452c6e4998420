import { readFileSync, statSync } from "node:fs";
import { evidentSecretsIn, isSecretFile, redact, secretsIn } from "../../base/secrets.js";
import { readTextFile } from "../../base/text-file.js";
import { readSettings } from "./config.js";
import { type Contents, type Item, snapshot } from "./contents.js";
import type { View } from "./sandboxed.js";

const SETTINGS = /\.(ya?ml|toml|ini|cfg)$|(^|\/)[^/]*(config|settings)[^/]*\.json$/i;
const MAX_MB = 4;

/** A file's text and the keys in it. A file that is not what its name says is searched all the same. */
function keysIn({ path, source }: Item): { text: string; keys: string[] } {
  let text = readFileSync(source, "utf8");
  let values: unknown;
  try {
    text = readTextFile(source, MAX_MB);
    if (/\.ya?ml$/i.test(path)) values = readSettings(source);
  } catch {
    // Only the config in use has to be readable, and it has been read.
  }
  return { text, keys: path.endsWith(".py") ? evidentSecretsIn(text) : secretsIn([text, values]) };
}

/**
 * What the evaluator and the program may each see, and the secrets that no result may hold. A program could spell a
 * secret so that no mask finds it, so it is given none.
 */
export function viewsOf(
  { items, folders }: Contents,
  evaluator: string,
  settingsFiles: readonly string[],
  shared: Omit<View, "folder">,
): { view: View; programView: () => View; secrets: string[] } {
  const isSettings = ({ path }: Item): boolean => settingsFiles.includes(path);
  const secrets = Object.values(shared.env ?? {});
  const masked = items.map((item) => {
    const mayHoldKeys = isSettings(item) || SETTINGS.test(item.path) || isSecretFile(item.path);
    if (!mayHoldKeys || item.hash === undefined || statSync(item.source).size > MAX_MB * 2 ** 20) return item;
    const { text, keys } = keysIn(item);
    secrets.push(...keys);
    return keys.length > 0 ? { ...item, text: redact(text, keys, () => "hidden") } : item;
  });
  const folder = snapshot({ folders, items: items.map((item, i) => (isSettings(item) ? masked[i] : item)) });
  const isShown = (item: Item): boolean =>
    item.path !== evaluator && !isSecretFile(item.path) && !(isSettings(item) && item.path.endsWith(".py"));
  const plain = Object.entries(shared.env ?? {}).filter(([name, value]) => secretsIn(value, name).length === 0);
  return {
    view: { ...shared, folder },
    programView: () => ({
      ...shared,
      folder: snapshot({ folders, items: masked.filter(isShown) }),
      env: Object.fromEntries(plain),
    }),
    secrets,
  };
}
