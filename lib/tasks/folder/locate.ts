import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { readTextFile } from "../../base/text-file.js";
import { Config, readSettings, text } from "./config.js";
import { type Item } from "./contents.js";
import { combine, readScript } from "./shinka.js";

const EVALUATORS = [/^evaluator\.py$/i, /^evaluate\.py$/i];
const PROGRAMS = [/^initial_program\.py$/i, /^initial\.py$/i, /^(initial_program|init_program|initial)\.\w+$/i];
const CONFIG = /^(.*config.*|shinka.*)\.ya?ml$/i;
const SCRIPT = /^run_evo\w*\.py$/i;

export interface Choices {
  readonly evaluator?: string;
  readonly program?: string;
  readonly config?: string | false;
  readonly python?: string;
}

/** The roles of a folder's files. Paths are relative to the folder. */
export interface Layout {
  readonly format: "openevolve" | "shinka";
  readonly evaluator: string;
  readonly program: string;
  readonly config: Config;
  /** Where the config lies, for the files that it names. */
  readonly configFolder: string;
  /** Every config and launch script, used or not. */
  readonly settingsFiles: readonly string[];
  /** What the user should hear of the choices made. */
  readonly remarks: readonly string[];
}

export function locate(dir: string, items: readonly Item[], choices: Choices): Layout {
  const paths = items.map(({ path }) => path);
  /** A path that the user gave is looked for in the folder first, and then from the working directory. */
  const within = (given: string): string => {
    const path = [resolve(dir, given), resolve(given)].find(existsSync);
    if (!path) return given;
    // `dir` is a real path, and the user's may reach it through a link.
    return relative(dir, isWithin(dir, path) ? path : join(realpathSync(dirname(path)), basename(path)));
  };
  const member = (role: string, path: string): string => {
    if (paths.includes(posix.normalize(path))) return posix.normalize(path);
    throw new Error(`The ${role} ${path} is not among the files of ${dir}.`);
  };
  const named = choices.evaluator && member("evaluator", within(choices.evaluator));
  const home = named ? posix.dirname(named) : ".";
  const inFolder = (folder: string, pattern: RegExp): string[] =>
    paths.filter((path) => posix.dirname(path) === folder && pattern.test(posix.basename(path)));
  /** The files that match the first pattern that any does, beside the evaluator or else at the top. */
  const beside = (...patterns: readonly RegExp[]): string[] =>
    [home, "."].flatMap((folder) => patterns.map((each) => inFolder(folder, each))).find(({ length }) => length) ?? [];
  const find = (role: string, patterns: readonly RegExp[], usual: string): string => {
    const [first, second] = beside(...patterns);
    if (first && !second) return first;
    const fault = first
      ? `has both ${first} and ${second}`
      : `has no ${usual}${home === "." ? "" : ` at its top or in ${home}`}`;
    const other = first || role !== "evaluator" ? "" : " For a repository, give --edit, --test and --benchmark.";
    throw new Error(`${dir} ${fault}. Name the ${role} with --${role}, or the option ${role}.${other}`);
  };

  const scripts = beside(SCRIPT).sort((a, b) => a.length - b.length);
  const script =
    scripts.length > 0 && choices.config !== false ? readScript(join(dir, scripts[0]), choices.python) : undefined;
  const configs = beside(CONFIG);
  const usual = configs.find((path) => /(^|\/)config\.ya?ml$/i.test(path));
  const mentioned = configs.find((path) => script?.mentioned.includes(posix.basename(path)));
  const chosen =
    choices.config === false ? undefined : choices.config ? within(choices.config) : (mentioned ?? usual ?? configs[0]);
  const remarks = script?.computed.length
    ? [`${scripts[0]} computes ${script.computed.join(", ")}; it is never run, so these are not used.`]
    : [];
  if (choices.config === undefined && configs.length > 1) {
    remarks.push(`Of ${configs.join(", ")}, it uses ${chosen}. Choose with --config, or the option config.`);
  }

  const values = chosen === undefined ? {} : readSettings(resolve(dir, chosen));
  const name = [chosen, script && scripts[0]].filter(Boolean).join(" and ");
  const shinka = new Config(name, combine(values, script));
  const configured = (role: string, key: string): string | undefined => {
    const path = shinka.get(key, text);
    // Such a path may start from the root of another repository.
    return (
      path &&
      (paths.includes(posix.join(home, path))
        ? posix.join(home, path)
        : member(role, posix.join(home, posix.basename(path))))
    );
  };
  const evaluator =
    named ||
    (configured("evaluator", "job_config.eval_program_path") ??
      find("evaluator", EVALUATORS, "evaluator.py or evaluate.py"));
  const program = choices.program
    ? member("program", within(choices.program))
    : (configured("program", "evo_config.init_program_path") ??
      find("program", PROGRAMS, "initial_program.py or initial.py"));

  const source = readTextFile(join(dir, evaluator), 10);
  const hasFunction = /^(def evaluate\s*\(|evaluate\s*=)/m.test(source);
  const isShinka = /--results_dir\b/.test(source) && !(hasFunction && /evaluator\.py$/i.test(evaluator));
  return {
    format: isShinka ? "shinka" : "openevolve",
    evaluator,
    program,
    config: isShinka ? shinka : new Config(name, values),
    configFolder: posix.dirname(chosen ?? "."),
    settingsFiles: [...configs, ...scripts, ...(chosen ? [chosen] : [])],
    remarks,
  };
}
