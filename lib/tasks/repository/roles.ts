// Which files a model may change, which it only reads, and which are out of its reach.
import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { leadsDown } from "../../base/files.js";
import { isSecretFile } from "../../base/secrets.js";
import { readSaved, type Style } from "../../evolution/program/patch.js";
import { MAX_PROGRAM_SIZE, sizeOf } from "../../evolution/program/source.js";
import type { Files } from "../../sandbox/program.js";
import type { Settings } from "./options.js";
import { isIgnored, type Snapshot } from "./snapshot.js";

export interface Roles {
  readonly editable: Files;
  /** How the editable files are saved, where that is not with plain LF. */
  readonly styles: Readonly<Record<string, Style>>;
  readonly shown: Files;
  /** The tests, the benchmark and the project's settings. */
  readonly guarded: readonly string[];
  /** Why a program may not have a file at this path, or null if it may. */
  refusal(path: string): string | null;
}

const GUARDED = [
  "**/{test,tests,__tests__,spec,specs,testdata,fixtures,bench,benches,benchmark,benchmarks}/**",
  "**/{test,tests,bench,benchmark,benchmarks}.*",
  "**/{test_*,*_test.*,*_tests.*,*.test.*,*.spec.*,bench_*,*.bench.*}",
  "**/{conftest.py,sitecustomize.py,usercustomize.py,*.pth,setup.py,setup.cfg,pyproject.toml,pytest.ini,tox.ini}",
  "**/{package.json,package-lock.json,*.lock,tsconfig*.json,*.config.*,Cargo.toml,build.rs,go.mod,go.sum,Makefile}",
  "**/{.*,.*/**,node_modules/**,__pycache__/**}",
];
const MAX_SHOWN = 40_000;

export function assignRoles({ folder, paths, root }: Snapshot, settings: Settings): Roles {
  const { edit, show, protect, test, benchmark } = settings;
  const files = paths.filter((path) => lstatSync(join(folder, path)).isFile());
  const matchesEdit = matcher(edit);
  // A benchmark may be the project's own command, which is then named in `edit` too.
  const named = (command: string): string[] => namedIn(command, files).filter((path) => !edit.includes(path));
  const scripts = new Set([...named(test), ...named(benchmark)]);
  const [isUsual, isProtected] = [picomatch(GUARDED, { dot: true, nocase: true }), matcher(protect)];
  const isGuarded = (path: string): boolean =>
    scripts.has(path) || isProtected(path) || (isUsual(path) && !edit.includes(path)) || isSecretFile(path);
  const read = (chosen: readonly string[]) =>
    chosen.flatMap((path) => {
      const saved = readSaved(readFileSync(join(folder, path)));
      return saved ? [{ path, ...saved }] : [];
    });
  const textsOf = (list: ReturnType<typeof read>): Files => Object.fromEntries(list.map((f) => [f.path, f.text]));

  const saved = read(files.filter((path) => matchesEdit(path) && !isGuarded(path)));
  const editable = textsOf(saved);
  if (saved.length === 0) {
    const why = files.some(matchesEdit)
      ? "only tests, benchmarks, settings, files that a command names and files that are not UTF-8 text, which cannot be changed"
      : "no file that git sees";
    throw new Error(`In ${root}, edit (${edit.join(", ")}) matches ${why}.`);
  }
  checkSize("edit", editable, MAX_PROGRAM_SIZE);
  const readable = files.filter((path) => !Object.hasOwn(editable, path) && !isSecretFile(path));
  const isSmall = (path: string): boolean => lstatSync(join(folder, path)).size < MAX_SHOWN / 4;
  const isShown = show ? matcher(show) : (path: string) => named(benchmark).includes(path) && isSmall(path);
  const shown = textsOf(read(readable.filter(isShown)));
  if (show?.length && !files.some(isShown)) throw new Error(`In ${root}, show (${show.join(", ")}) matches no file.`);
  checkSize("show", shown, MAX_SHOWN);

  // Some file systems ignore letter case.
  const taken = paths.map((path) => `${path.toLowerCase()}/`);
  return {
    editable,
    styles: Object.fromEntries(saved.flatMap(({ path, style }) => (style ? [[path, style]] : []))),
    shown,
    guarded: files.filter(isGuarded),
    refusal(path) {
      if (Object.hasOwn(editable, path)) return null;
      if (!leadsDown(path) || !matchesEdit(path)) return `${path} is outside what may be edited (${edit.join(", ")})`;
      if (isGuarded(path)) return `${path} would be a test, a benchmark or a setting, and those cannot be changed`;
      const own = `${path.toLowerCase()}/`;
      const isTaken = taken.some((other) => other.startsWith(own) || own.startsWith(other));
      if (isTaken) return `${path} is the place of a file that cannot be changed`;
      return isIgnored(root, path) ? `git ignores ${path}, so it cannot be added` : null;
    },
  };
}

/** A pattern also matches all that lies in a folder that it matches. */
function matcher(patterns: readonly string[]): (path: string) => boolean {
  const compile = (list: readonly string[]): ((path: string) => boolean) => {
    const plain = list.map((pattern) => posix.normalize(pattern).replace(/\/$/, "").replace(/^\.$/, "**"));
    const withFolders = plain.flatMap((pattern) => (pattern.endsWith("*") ? [pattern] : [pattern, `${pattern}/**`]));
    const matches = picomatch(withFolders, { dot: true });
    return (path) => matches(path);
  };
  const wanted = compile(patterns.filter((pattern) => !pattern.startsWith("!")));
  const unwanted = compile(patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1)));
  return (path) => wanted(path) && !unwanted(path);
}

/** The files that a command names by path, as a Python module, or as an example or benchmark of cargo's. */
function namedIn(command: string, files: readonly string[]): string[] {
  const words = command.split(/[\s"'=;&|<>()]+/).map((word) => posix.normalize(word));
  const examples = [...command.matchAll(/(?:--example[ =]|--bench[ =]|\/examples\/)([\w-]+)/g)].map(([, name]) => name);
  const modules = [...command.matchAll(/-m ([\w.]+)/g)].map(([, name]) => `${name.replaceAll(".", "/")}.py`);
  const names = new Set([...words, ...modules, ...examples.flatMap((n) => [`examples/${n}.rs`, `benches/${n}.rs`])]);
  return files.filter((path) => names.has(path));
}

function checkSize(option: string, files: Files, limit: number): void {
  if (sizeOf(files) <= limit) return;
  throw new Error(`${option} matches ${sizeOf(files)} characters of text; the limit is ${limit}. Name fewer files.`);
}

/** Rust keeps tests beside the code. Returns the first file whose test module is no longer as it was. */
export function changedInlineTests(original: Files, files: Files): string | undefined {
  const modules = (text: string): string[] => text.match(/^#\[cfg\(test\)\]\s*mod \w+ \{$[^]*?^\}/gm) ?? [];
  return Object.keys(original).find(
    (path) => path.endsWith(".rs") && modules(original[path]).some((text) => files[path]?.includes(text) === false),
  );
}
