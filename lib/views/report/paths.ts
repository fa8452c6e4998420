// A report is for other people, so it keeps only the last part of any path of its author's machine.
import { homedir, tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import type { Candidate } from "../../evolution/program/candidate.js";
import type { RunReader } from "../../evolution/run.js";

const START = String.raw`(?<![\w.:/\\)\]…])(?:file://)?`;
const FOLDER = String.raw`[^\s/\\'"\x60<>|:*?]+`;
/** A folder's name may hold a blank, as in "My Documents". */
const FOLDERS = String.raw`(?:${FOLDER}(?: ${FOLDER})?[/\\]+)`;
const WINDOWS = String.raw`[A-Za-z]:[/\\]+${FOLDERS}+`;
const IN_TEXT = new RegExp(`${START}(?:~?/${FOLDERS}+|${WINDOWS})`, "g");
/** In code a slash may divide or open a regular expression, so only the usual roots count. */
const IN_CODE = new RegExp(`${START}(?:/(?:home|Users|root|tmp|var|mnt|media|srv|opt)/${FOLDERS}*|${WINDOWS})`, "g");

/** A function that shortens the paths in a text. `dir` is the run's folder. */
export function pathHider(dir: string): (text: string, isCode?: boolean) => string {
  const known = [resolve(dir), dirname(resolve(dir)), process.cwd(), homedir(), tmpdir()]
    .filter((path) => path.length > 1)
    .sort((a, b) => b.length - a.length)
    .map((path) => path.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const here = new RegExp(String.raw`${START}(?:${known.join("|")})[/\\]${FOLDERS}*`, "g");
  return (text, isCode = false) => text.replace(here, "…/").replace(isCode ? IN_CODE : IN_TEXT, "…/");
}

/** The run as a report shows it: without paths, and with each long list read only once. */
export function forSharing(run: RunReader): RunReader {
  const hide = pathHider(run.dir);
  const everywhere = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value), (_, each) => (typeof each === "string" ? hide(each) : each));
  const candidate = ({ code, files, ...rest }: Candidate): Candidate => ({
    ...everywhere(rest),
    code: hide(code, true),
    files: Object.fromEntries(Object.entries(files).map(([path, text]) => [path, hide(text, true)])),
  });
  // One transaction, so that the parts agree even if another process is writing the run.
  const parts = run.history.database.transaction(() => ({
    points: run.points(),
    best: candidate(run.best()),
    events: everywhere(run.events()),
    baselines: everywhere(run.baselines()),
    failures: run.failures().map((failure) => ({ ...failure, reason: failure.reason && hide(failure.reason) })),
  }))();
  const names = new Map([...new Set(parts.points.map(({ proposer }) => proposer))].map((name) => [name, hide(name)]));
  const points = parts.points.map((point) => ({ ...point, proposer: names.get(point.proposer)! }));
  const shown: Record<string | symbol, unknown> = {
    taskName: hide(run.taskName),
    generation: parts.events.at(-1)!.generation,
    points: () => points,
    best: () => parts.best,
    events: () => parts.events,
    baselines: () => parts.baselines,
    failures: () => parts.failures,
    candidate: (id: string) => candidate(run.candidate(id)),
    lineage: (id: string) => run.lineage(id).map(candidate),
  };
  return new Proxy(run, {
    get(target, key) {
      const value = shown[key] ?? Reflect.get(target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}
