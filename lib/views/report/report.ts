import type { Measured } from "../../evolution/program/candidate.js";
import type { RunEvent } from "../../evolution/history/events.js";
import type { RunReader } from "../../evolution/run.js";
import { changes } from "../run/changes.js";
import { code } from "../shared/code.js";
import { convergence } from "../run/convergence.js";
import { failures } from "../run/failures.js";
import { heldOut } from "../run/held-out.js";
import { facts } from "../shared/html.js";
import { lineage } from "../run/lineage.js";
import { isRun, makerOf } from "../run/points.js";
import { proposers } from "../run/proposers.js";
import { Page } from "./page.js";
import { forSharing } from "./paths.js";
import { actionsOf, historyTable, looksTable, resultOf, rowsTable, timeOf } from "./tables.js";
import { clip, count, escape, formatNumber, formatScore, joined, shorten } from "../shared/text.js";

export interface ReportOptions {
  /** Default: "Evolution of" and the task's name. */
  readonly title?: string;
}

const CHART = { width: 812 };
/** The most characters shown of each file of the best program. */
const MAX_CODE = 100_000;

/** A run on one page, for someone who was not there: `report(run).save("report.html")`. */
export function report(source: RunReader, options: ReportOptions = {}): Page {
  if (!isRun(source)) throw new Error("report needs a run. Is an await missing?");
  const run = forSharing(source);
  const { title = `Evolution of ${shorten(run.taskName, 80)}` } = options;
  const [events, points, best] = [run.events(), run.points(), run.best()];
  const looks = events.filter(({ kind }) => kind === "look").length;
  const actions = actionsOf(events, points);
  const figures = {
    "Best score": formatScore(best),
    "Its held-out score": best.heldOut ? formatResult(resultOf(best.heldOut)) : "none",
    Generations: run.generation.toLocaleString("en-US"),
    Candidates: points.length.toLocaleString("en-US"),
    "Human actions": actions.length.toLocaleString("en-US"),
    ...(looks > 0 && { "Looks at the final test": looks.toLocaleString("en-US") }),
  };
  const cells = Object.entries(figures).map(([name, value]) => `<div><dt>${name}</dt><dd>${escape(value)}</dd></div>`);
  const failed = run.failures().length;
  const sections = {
    Progress: convergence(run, CHART).markup + (run.generation > 0 ? proposers(run, CHART).markup : ""),
    "The best program": bestProgram(run),
    "Training against held-out": comparison(run),
    Lineage: (best.parents.length > 0 ? lineage(run, CHART).markup : "") + changes(run).markup,
    "Human actions": actions.length > 0 ? rowsTable(actions) : say("None is recorded."),
    Failures: failed > 0 ? failures(run, CHART).markup : say("No candidate has failed."),
    Cost: cost(run),
    Settings: historyTable(events, settingsIn),
    "Versions and isolation": historyTable(events, (event) => event.kind === "environment" && event.environment),
  };
  const body = [
    `<h1>${escape(title)}</h1>`,
    say(clip(events.findLast((event) => event.kind === "task")!.task.goal, 2000)),
    `<dl class="figures">${cells.join("")}</dl>`,
    ...(looks > 0 ? [`<section class="looks looked">${finalTest(run)}</section>`] : []),
    ...Object.entries(sections).map(([name, html]) => `<section><h2>${name}</h2>\n${html}\n</section>`),
    `<p class="aside">Recorded from ${escape(timeOf(events[0]))} to ${escape(timeOf(events.at(-1)!))}. ` +
      "This page shows what the run's history says. <code>evosage replay</code> checks its programs and scores.</p>",
  ];
  return new Page(title, body.join("\n"), `${shorten(title, 200)}\n${facts(figures)}`);
}

function say(text: string): string {
  return `<p>${escape(text)}</p>`;
}

function formatResult(result: string | number | null | undefined): string {
  return typeof result === "number" ? formatNumber(result) : String(result);
}

function finalTest(run: RunReader): string {
  const events = run.events();
  const looks = events.filter((event) => event.kind === "look");
  const programs = new Set(looks.map(({ id }) => id));
  const since = run.points().length - looks[0].upto;
  const remarks = [
    since > 0 && `The run made ${count(since, "more candidate")} after the first look.`,
    (since > 0 || programs.size > 1) && "Choices made after a look can fit the test, so its scores may be too high.",
    !programs.has(run.best().id) && "The best program has not been tested.",
  ];
  const headline = `${count(looks.length, "look")} at the final test, at ${count(programs.size, "program")}.`;
  return `<p><b>${headline}</b> ${remarks.filter(Boolean).join(" ")}</p>\n${looksTable(events, run.points())}`;
}

function bestProgram(run: RunReader): string {
  const best = run.best();
  const files = Object.entries(best.files);
  const listings = files.map(
    ([path, text]) =>
      (files.length > 1 ? `<b>${escape(path)}</b>` : "") +
      code(clip(text, MAX_CODE), { language: path.split(".").pop() }).markup,
  );
  return [
    say(joined(best.id, `score ${best.score}`, `generation ${best.generation}`, makerOf(best))),
    ...(best.measured ? [say(measurements(best.measured))] : []),
    ...listings,
    Object.keys(best.metrics).length > 0 ? facts(best.metrics).markup : "",
  ].join("\n");
}

function measurements({ low, high, count: scores, failures: failed, recorded }: Measured): string {
  return (
    `The task is noisy. This score is the mean of ${count(scores, "fresh measurement")}, with a 95% interval from ` +
    `${formatNumber(low)} to ${formatNumber(high)}.${failed > 0 ? ` ${failed} more failed.` : ""} ` +
    `The search chose the program for a score of ${formatNumber(recorded)}, which was partly luck.`
  );
}

function comparison(run: RunReader): string {
  const best = run.best();
  const first = run.candidate(run.points().find(({ score }) => score !== null)!.id);
  const programs = [
    { ...best, name: `the best, ${best.id}` },
    ...(first.id === best.id ? [] : [{ ...first, name: `the first, ${first.id}` }]),
    ...run.baselines().map((baseline) => ({ ...baseline, name: `baseline ${baseline.name}` })),
  ];
  const table = rowsTable(
    programs.map((each) => ({ program: each.name, training: resultOf(each), "held out": resultOf(each.heldOut) })),
  );
  const isMeasured = programs.some((each) => each.heldOut);
  const isUnseen = !run.events().some(({ kind }) => kind === "look");
  return (
    table +
    (isMeasured ? heldOut(run, CHART).markup : say("No held-out score is recorded.")) +
    (isUnseen ? '<p class="looks">No look at a final test is recorded.</p>' : "")
  );
}

function cost(run: RunReader): string {
  const { evaluations, usd, tokens, seconds } = run.points().at(-1)!;
  const { spent } = run;
  const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 1 ? 4 : 2)}`;
  const account = `${count(spent.calls, "model call")}, ${count(spent.tokens, "token")} and ${dollars(spent.usd)}`;
  const row = {
    "programs evaluated": evaluations,
    "time at work": seconds < 600 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`,
    tokens,
    "cost of replies": dollars(usd),
  };
  const remark =
    spent.calls + tokens === 0
      ? "No call to a model is recorded."
      : `The budget's account, which also counts failed calls and any runs that share it, has ${account}. ` +
        "A model with no known price counts as free.";
  return rowsTable([row]) + say(remark);
}

function settingsIn(event: RunEvent): object | false {
  if (event.kind === "settings") return event.settings;
  if (event.kind === "budget") return { budget: event.limits };
  if (event.kind !== "task") return false;
  const { name, version, options, noisy, repeats } = event.task;
  return { task: name, "task's version": version, "task's options": options, noisy, repeats };
}
