// The parts of a prompt that say where a program runs, and what has been tried.
import { loadDiff } from "../../../base/diff.js";
import { oneLine } from "../../../base/printing.js";
import type { Files } from "../../../sandbox/program.js";
import type { Attempt, Briefing, Setting } from "../proposer.js";
import { fenced } from "./listing.js";

/** The most characters shown of the packages, of one attempt's reason, and of its changed lines. */
const [MAX_PACKAGES, MAX_REASON, MAX_CHANGE] = [2000, 400, 800];
/** Those that a model is likeliest to want come first, in case the list is cut. */
const NUMERIC = /^(numpy|scipy|numba|jax|torch|scikit|sympy|networkx|pandas|cvxpy|ortools)/i;

const round = (value: number): number => Number(value.toPrecision(10));

/** The lines that differ from one machine or moment to the next. A recording is matched without them. */
export function incidentalIn({ setting, seconds }: Briefing): string[] {
  return [installed(setting), runningTime(setting, seconds)].filter(Boolean);
}

function installed({ version, packages, isText }: Setting): string {
  if (!version || isText) return "";
  const names = packages?.toSorted((a, b) => Number(NUMERIC.test(b)) - Number(NUMERIC.test(a))).join(", ");
  const list = names && names.length > MAX_PACKAGES ? `${names.slice(0, MAX_PACKAGES)}…` : names;
  const libraries = list === undefined ? "" : list ? ` and these packages: ${list}` : " and no packages";
  return `\n- The machine has ${version}${libraries}.`;
}

export function describeSetting(setting: Setting, files: Files): string {
  const { language, isText, commands, seconds, memoryMB, initialScore, baselines } = setting;
  const scores = Object.entries({ [`the initial ${isText ? "text" : "program"}`]: initialScore, ...baselines });
  const references = `- Scores to beat: ${scores.map(([name, score]) => `${name} ${round(score)}`).join("; ")}.`;
  if (isText || setting.isRepository) return references;
  const modules = Object.keys(files).filter((path) => /\.[jt]s$/.test(path)).length;
  const lines = [
    language === "typescript"
      ? "- The language is TypeScript, whose types are not checked. It has JavaScript's built-ins and WebAssembly, " +
        "but no packages and none of Node's modules."
      : `- The language is ${language}. There is no network, and nothing can be installed.`,
    language === "typescript" &&
      modules > 1 &&
      `- Where an import cannot stand, use the program's other files so: const { name } = require("./file.js");`,
    commands?.build && `- It is built with: ${commands.build.join(" ")}`,
    commands && `- It is run with: ${commands.run.join(" ")}`,
    `- An evaluation may take ${seconds} s of one core and ${memoryMB} MB. Past either, the program gets no score.`,
    references,
  ];
  return lines.filter(Boolean).join("\n") + installed(setting);
}

export function runningTime(setting: Setting, seconds: number | null): string {
  if (seconds === null || setting.isText || setting.isRepository) return "";
  const time = seconds < 1 ? "less than 1 s" : `about ${Number(seconds.toPrecision(seconds < 10 ? 1 : 2))} s`;
  return `Its evaluation took ${time} by the clock, and ${setting.seconds} s are allowed.\n`;
}

/** One item of a list. Given its parent's files, a small change is shown too. */
export function describeAttempt({ child, parentScore }: Attempt, parent?: Files): string {
  const { score, status, reason, note, duplicateOf, files } = child;
  const gain = score === null ? 0 : score - parentScore;
  const verdict = gain === 0 ? "no change" : `${gain > 0 ? "better" : "worse"} by ${Math.abs(gain).toPrecision(2)}`;
  const result =
    score === null
      ? `Failed (${status}): ${oneLine(reason ?? "", MAX_REASON)}`
      : `Scored ${round(score)} (${duplicateOf ? "a repeat" : verdict}).`;
  const change = parent && changedLines(parent, files);
  const shown = change && change.length <= MAX_CHANGE ? `\n${fenced(change)}` : "";
  return `- ${result}${note ? `\n  The idea: ${note}` : ""}${shown}`;
}

/** The lines that were added and removed, each after its sign. */
export function changedLines(parent: Files, child: Files): string {
  const { diffLines } = loadDiff();
  return Object.keys(child)
    .filter((path) => child[path] !== parent[path])
    .flatMap((path) => diffLines(parent[path] ?? "", child[path], { maxEditLength: 500 }) ?? [])
    .filter(({ added, removed }) => added || removed)
    .map(({ added, value }) => value.trimEnd().replace(/^/gm, added ? "+ " : "- "))
    .join("\n");
}
