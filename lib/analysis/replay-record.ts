// What a history says of itself, checked without running a program. Nothing here plans the search again, so a run
// stays checkable after prompts, selection or the mutator have changed.
import type { Files } from "../sandbox/program.js";
import { checkEdit } from "../evolution/program/blocks.js";
import { withoutCarried } from "../evolution/program/carry.js";
import type { RunEvent } from "../evolution/history/events.js";
import type { Entry, History } from "../evolution/history/history.js";
import { applyReply } from "../evolution/proposers/prompting/edits.js";
import { applyRewrite } from "../evolution/proposers/prompting/rewrite.js";
import { TUNED, withoutNumbers } from "../evolution/proposers/tuning/options.js";
import { hashFiles, toFiles } from "../evolution/program/source.js";

/** A place where a replay and the record disagree. */
export interface Finding {
  /** A candidate's id, or `baseline <name>`. */
  readonly id: string;
  readonly generation: number;
  /** `score`, `held-out`, `final test`, `program`, `reply` or `record`. An open set. */
  readonly what: string;
  /** A score, the status of a failure, or a few words. */
  readonly recorded: number | string;
  readonly now: number | string;
}

/** A candidate as the history claims it. */
export type Claim = Omit<Entry, "reason" | "feedback" | "note" | "metrics">;

export function finding(
  { id, generation }: Pick<Finding, "id" | "generation">,
  what: string,
  recorded: Finding["recorded"],
  now: Finding["now"],
): Finding {
  return { id, generation, what, recorded, now };
}

const PAGE = 1000;

/** Every candidate by id, in the order recorded. */
export function readClaims(history: History): Map<string, Claim> {
  const range = history.sql("SELECT count(*), min(seq), max(seq) FROM candidates").raw().get() as number[];
  const [total, first, last] = range;
  if (first !== 1 || last !== total) throw new Error("Candidates are missing from the run's history.");
  const claims = new Map<string, Claim>();
  for (let after = 0; after < total; after += PAGE) {
    for (const { reason, feedback, note, metrics, ...claim } of history.entries(after, after + PAGE)) {
      claims.set(claim.id, claim);
    }
  }
  return claims;
}

/** The program stored under a hash, or undefined if it is missing or is not a program. */
export function storedProgram(history: History, hash: string | null | undefined): Files | undefined {
  try {
    const files = history.results.program(hash!);
    toFiles(files, history.entryPath, "The program");
    return typeof files === "object" ? files : undefined;
  } catch {
    return undefined;
  }
}

/** Follows the events in order: each candidate must come with one that can bring it, and after its parents. */
export function checkEvents(events: readonly RunEvent[], claims: readonly Claim[]): Finding[] {
  const findings: Finding[] = [];
  const known = new Set<string>();
  for (const [i, event] of events.entries()) {
    const { kind, generation, upto } = event;
    // A look, a ban or a hint brings no candidate, so only its number shows that it was there.
    const expected = (events[i - 1]?.seq ?? 0) + 1;
    if (event.seq !== expected) {
      findings.push(finding({ id: `event ${expected}`, generation }, "record", "an event", "it has been removed"));
    }
    const brought = claims.slice(known.size, upto);
    const byHand = kind === "edit" || kind === "inject";
    if (upto !== known.size + brought.length || (byHand && brought.length !== 1)) {
      const place = { id: `event ${event.seq}`, generation };
      findings.push(finding(place, "record", `${kind}, up to candidate ${upto}`, "its candidates are not there"));
    }
    for (const claim of brought) {
      if (!mayBring(event, claim)) {
        findings.push(finding(claim, "record", `origin ${claim.origin}`, `brought by the event ${kind}`));
      }
      const stranger = claim.parents.find((id) => !known.has(id));
      if (stranger) findings.push(finding(claim, "record", `parent ${stranger}`, "no such earlier candidate"));
      known.add(claim.id);
    }
    for (const id of "ids" in event ? event.ids.filter((each) => !known.has(each)) : []) {
      findings.push(finding({ id, generation }, "record", kind, "no such earlier candidate"));
    }
  }
  const strays = claims.slice(known.size);
  return [...findings, ...strays.map((claim) => finding(claim, "record", "a candidate", "no event brought it"))];
}

function mayBring({ kind, generation }: RunEvent, { origin, parents, ...claim }: Claim): boolean {
  if (claim.generation !== generation) return false;
  if (kind === "inject") return origin === "human" && parents.length === 0;
  if (kind === "edit") return (origin === "human" || origin === "agent") && parents.length === 1;
  if (kind === "tune") return origin === "tuner" && parents.length === 1;
  if (kind === "simplify") return origin === "simplifier" && parents.length === 1;
  return kind === "generation" && origin !== "human" && (origin !== "initial" || generation === 0);
}

/** Checks a candidate's program against its hash and its parent, and derives a model's program from the reply. */
export function checkProgram(
  history: History,
  claims: ReadonlyMap<string, Claim>,
  claim: Claim,
  files: Files,
): Finding[] {
  const findings: Finding[] = [];
  const hash = hashFiles(files);
  if (hash !== claim.hash) findings.push(finding(claim, "program", `hash ${claim.hash}`, `hash ${hash}`));
  if (claim.duplicateOf !== null && claims.get(claim.duplicateOf)?.hash !== claim.hash) {
    findings.push(finding(claim, "record", `a duplicate of ${claim.duplicateOf}`, "another program"));
  }
  if (!["model", "mutator", "agent"].includes(claim.origin)) return findings;
  const stored = storedProgram(history, claims.get(claim.parents[0])?.hash);
  const [parent, child] = [stored && withoutCarried(history.task, stored), withoutCarried(history.task, files)];
  const fault = parent ? checkEdit(parent, child, history.task.addsFiles) : "it has no parent with a program";
  if (fault) findings.push(finding(claim, "program", "a change within its parent's markers", fault));
  else if (claim.origin === "model") findings.push(...checkReply(history, claim, parent!, child));
  return findings;
}

function checkReply(history: History, claim: Claim, parent: Files, files: Files): Finding[] {
  // A slot also holds the replies that were turned down, and a judge's.
  const exchanges = history.exchanges.list(claim.id).filter(({ reply }) => reply !== null);
  const derived = exchanges.map(({ reply }) => derive(parent, history.task, reply?.message?.text));
  // A repair changes the program of the reply before it.
  const repaired = exchanges.slice(1).map(({ reply }, i) => {
    const crashed = derived[i];
    return typeof crashed === "string" ? crashed : derive(crashed, history.task, reply?.message?.text);
  });
  const essence = (each: Files): string => hashFiles(claim.operator.endsWith(TUNED) ? withoutNumbers(each) : each);
  const isSame = (each: Files | string): boolean => typeof each !== "string" && essence(each) === essence(files);
  if ([...derived, ...repaired].some(isSame)) return [];
  const used = derived[exchanges.findIndex(({ rejection }) => rejection === null)] ?? "no reply is recorded";
  if (typeof used === "string") return [finding(claim, "reply", "a program from a reply", used)];
  return [finding(claim, "reply", ...firstDifference(files, used))];
}

/** The program that a reply makes of a parent, or why it makes none. */
function derive(parent: Files, { entry, addsFiles }: History["task"], reply: unknown): Files | string {
  if (typeof reply !== "string") return "the reply has no text";
  const edited = applyReply(parent, reply, addsFiles);
  const result = "fault" in edited && edited.fault === "no-edit" ? applyRewrite(parent, entry, reply) : edited;
  return "fault" in result ? `the reply does not apply (${result.fault})` : result.files;
}

function firstDifference(recorded: Files, now: Files): [string, string] {
  const path = Object.keys(recorded).find((each) => recorded[each] !== now[each])!;
  const [before, after] = [recorded, now].map((files) => (files[path] ?? "").split("\n"));
  const differing = before.findIndex((line, i) => line !== after[i]);
  const at = differing < 0 ? before.length : differing;
  const quote = (lines: string[]): string => `${path}:${at + 1}: ${(lines[at] ?? "").trim().slice(0, 200)}`;
  return [quote(before), quote(after)];
}
