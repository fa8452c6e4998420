import type { Candidate } from "../../evolution/program/candidate.js";
import type { AsOf } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import { code } from "../shared/code.js";
import { diff } from "../shared/diff.js";
import { heading, paragraph, section } from "../shared/html.js";
import { checkRun, makerOf, subjectOf } from "./points.js";
import { clip, count, formatGain, formatNumber, joined, shorten } from "../shared/text.js";
import { type Html, stack } from "../shared/view.js";

export interface ChangesOptions extends AsOf {
  /** The candidate whose line of descent is shown. Default: the best. */
  readonly id?: string;
  /** The most steps to show one by one: the last, then hand edits, then the largest gains. Default 12. */
  readonly limit?: number;
  /** Unchanged lines to show around each change. Default 2. */
  readonly context?: number;
}

const MAX_DIFF_LINES = 80;

/** Each step from the first program to a candidate, with its diff. Lesser steps of a long line are folded together. */
export function changes(run: RunRecord, { id, generation, limit = 12, context = 2 }: ChangesOptions = {}): Html {
  checkRun(run, "changes");
  if (!(limit >= 1)) throw new Error(`plot.changes: limit must be at least 1 (got ${limit}).`);
  const line = run.lineage(subjectOf(run, id, { generation }).id);
  const [first, last] = [line[0], line.at(-1)!];
  const between = (from: number, to: number): Html[] =>
    Object.keys(line[to].files).length === 0 ? [] : [diff(line[from], line[to], { context, limit: MAX_DIFF_LINES })];
  const step = (i: number): Html =>
    section(describe(line[i], line[i - 1]), [...remarks(line[i]), ...between(i - 1, i)], { id: line[i].id });
  const fold = (from: number, to: number): Html => {
    const title = joined(`${count(to - from, "step")} to ${line[to].id}, folded`, resultOf(line[to], line[from]));
    return section(title, between(from, to), { open: false, brief: true });
  };

  const start = code(clip(first.code, 30_000));
  const views = [
    section(describe(first), [...remarks(first), start], {
      id: first.id,
      open: line.length === 1,
      brief: line.length > 1,
    }),
  ];
  let shown = 0;
  for (const i of chosenSteps(line, limit)) {
    if (i - shown > 1) views.push(i - shown === 2 ? step(i - 1) : fold(shown, i - 1));
    views.push(step(i));
    shown = i;
  }
  return stack(
    heading(
      line.length === 1
        ? `${last.id} has no parent`
        : `${count(line.length - 1, "step")} from ${first.id} to ${last.id}`,
    ),
    ...views,
  );
}

/** The places in the line of the steps that matter most, in order. */
function chosenSteps(line: readonly Candidate[], limit: number): number[] {
  const rank = (i: number): number => (i === line.length - 1 ? 2 : line[i].origin === "human" ? 1 : 0);
  const gain = (i: number): number => gainOf(line[i], line[i - 1]) ?? 0;
  const steps = line.slice(1).map((_, i) => i + 1);
  return steps
    .sort((a, b) => rank(b) - rank(a) || gain(b) - gain(a))
    .slice(0, limit)
    .sort((a, b) => a - b);
}

function gainOf({ score }: Candidate, parent?: Candidate): number | null {
  return score === null || !parent || parent.score === null ? null : score - parent.score;
}

function resultOf(candidate: Candidate, parent?: Candidate): string {
  if (candidate.score === null) return candidate.status;
  const gain = gainOf(candidate, parent);
  return `${formatNumber(candidate.score)}${gain === null ? "" : ` (${formatGain(gain)})`}`;
}

function describe(candidate: Candidate, parent?: Candidate): string {
  const donors = candidate.parents.slice(1).join(", ");
  return joined(
    resultOf(candidate, parent),
    `generation ${candidate.generation}`,
    makerOf(candidate),
    donors && `with ${shorten(donors, 60)}`,
  );
}

function remarks({ note, reason }: Candidate): Html[] {
  return [note, reason].flatMap((text) => (text ? [paragraph(text)] : []));
}
