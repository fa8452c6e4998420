import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { inspect } from "node:util";
import { makeFolders } from "../../base/files.js";
import { type Database, openDatabase, statements } from "../../store/database.js";
import { openExisting } from "../../store/read-only.js";
import { guarded, troubleOf } from "../../store/trouble.js";
import type { Candidate } from "../program/candidate.js";
import { printsAs } from "../../base/printing.js";
import { describeCandidate } from "../program/describe.js";
import { Consultations } from "./consultations.js";
import type { EventOf, Happening, RunEvent, TaskRecord } from "./events.js";
import { Exchanges } from "./exchanges.js";
import { HISTORY_FILE, HISTORY_FORMAT } from "./format.js";
import { Measurements } from "./measurements.js";
import { Pending } from "./pending.js";
import { Results } from "./results.js";

/** A candidate as it is stored. Its text is kept apart, under `hash`. */
export interface Entry extends Omit<Candidate, "code" | "files" | "heldOut"> {
  /** Null for a proposal that produced no program. */
  readonly hash: string | null;
  readonly fingerprint: string | null;
  /** Its score less its parent's, where both have one. */
  readonly gain: number | null;
  /** The built-in features. */
  readonly size: number;
  readonly novelty: number;
  /** The meta-prompt that its model was given. */
  readonly advice: string | null;
  /** What its replies cost. */
  readonly usd: number;
  readonly tokens: number;
  /** The numbers of the exchanges that led to it. */
  readonly exchanges: readonly number[];
}

/** An entry without its long texts, for reading a whole run quickly. */
export type Brief = Omit<Entry, "reason" | "feedback" | "note" | "exchanges" | "fingerprint">;

/** Statuses of a program that was turned away before its full evaluation. The same text may get one later. */
export const TURNED_AWAY: readonly string[] = ["screened", "near-duplicate"];

/** Whether a candidate cost an evaluation, if only a cascade's first stage. */
export function wasEvaluated({ hash, duplicateOf, status }: Brief): boolean {
  return hash !== null && duplicateOf === null && status !== "near-duplicate";
}

type Stored<T> = { [Key in keyof T]: T[Key] extends object ? string : T[Key] };

const BRIEF =
  "id, generation, island, parents, origin, proposer, operator, hash, duplicateOf, gain, size, novelty, status, score, metrics, advice, usd, tokens";
const ENTRY = `${BRIEF}, reason, feedback, note, exchanges, fingerprint`;
const INSERT = `INSERT INTO candidates (${ENTRY}) VALUES (${ENTRY.replace(/\w+/g, "@$&")})`;

/** A run's one SQLite file, which is only ever added to. Everything else about a run is derived from it. */
export class History {
  /** The real path of the folder. */
  readonly path: string;
  readonly results: Results;
  readonly measurements: Measurements;
  readonly pending: Pending;
  readonly exchanges: Exchanges;
  readonly consultations: Consultations;
  readonly sql: ReturnType<typeof statements>;
  #task: Pick<TaskRecord, "entry" | "carry" | "addsFiles"> | undefined;

  private constructor(
    readonly dir: string,
    readonly database: Database,
  ) {
    this.path = realpathSync(dir);
    const sql = statements(database);
    this.sql = (text) => {
      if (!database.open) throw new Error(`The run in ${dir} is closed. Open it again to use it.`);
      return sql(text);
    };
    this.results = new Results(this.sql);
    this.measurements = new Measurements(this.sql);
    this.pending = new Pending(this.sql);
    this.exchanges = new Exchanges(this.sql);
    this.consultations = new Consultations(this.sql);
  }

  /** Opens the file in `dir`, making both if needed. It may hold no run yet. */
  static create(dir: string): History {
    guarded(dir, () => makeFolders(resolve(dir)));
    return new History(dir, openDatabase(join(dir, HISTORY_FILE), HISTORY_FORMAT));
  }

  /** The history in `dir`, or undefined if no run has begun there. */
  static find(dir: string): History | undefined {
    const path = join(dir, HISTORY_FILE);
    if (!existsSync(path)) return undefined;
    const history = new History(dir, openExisting(path, HISTORY_FORMAT));
    if (history.last("generation")) return history;
    history.close();
    return undefined;
  }

  close(): void {
    this.database.close();
  }

  /** Moves what has been recorded from the write-ahead log into the file, so that a copy of the file alone is whole. */
  checkpoint(): void {
    try {
      this.database.pragma("wal_checkpoint(PASSIVE)");
    } catch (error) {
      // On a full disk it all stays in the log, where it is as safe.
      if (!troubleOf(error)) throw error;
    }
  }

  transaction<T>(work: () => T): T {
    return guarded(this.database.name, () => this.database.transaction(work).immediate());
  }

  /** Adds an event together with the candidates that it brought. */
  append(
    generation: number,
    happening: Happening,
    entries: readonly Entry[] = [],
    at = new Date().toISOString(),
  ): RunEvent {
    return this.transaction(() => {
      for (const entry of entries) {
        const [parents, metrics, exchanges] = [entry.parents, entry.metrics, entry.exchanges].map((x) =>
          JSON.stringify(x),
        );
        this.sql(INSERT).run({ ...entry, parents, metrics, exchanges });
      }
      const { kind, ...data } = happening;
      const upto = this.sql("SELECT coalesce(max(seq), 0) FROM candidates").pluck().get() as number;
      const { lastInsertRowid } = this.sql(
        "INSERT INTO events (generation, upto, at, kind, data) VALUES (?, ?, ?, ?, ?)",
      ).run(generation, upto, at, kind, JSON.stringify(data));
      return { ...happening, seq: Number(lastInsertRowid), generation, upto, at };
    });
  }

  /** Copies the rows of a table that meet a condition from another history. */
  copyRows(source: History, table: string, condition = "true", ...parameters: (string | number)[]): void {
    for (const row of source
      .sql(`SELECT * FROM ${table} WHERE ${condition} ORDER BY rowid`)
      .raw()
      .iterate(...parameters) as Iterable<unknown[]>) {
      this.sql(`INSERT OR IGNORE INTO ${table} VALUES (${row.map(() => "?").join()})`).run(row);
    }
  }

  /** The events up to number `last`, in order. */
  events(last = Infinity): RunEvent[] {
    return this.sql("SELECT * FROM events WHERE seq <= ? ORDER BY seq").all(last).map(toEvent);
  }

  /** The latest event. */
  head(): RunEvent {
    return toEvent(this.sql("SELECT * FROM events ORDER BY seq DESC LIMIT 1").get());
  }

  /** The latest event of a kind. */
  last<Kind extends Happening["kind"]>(kind: Kind): EventOf<Kind> | undefined {
    const row = this.sql("SELECT * FROM events WHERE kind = ? ORDER BY generation DESC, seq DESC LIMIT 1").get(kind);
    return row ? (toEvent(row) as EventOf<Kind>) : undefined;
  }

  /** The event that completed a generation; by default, the latest event. */
  moment(generation?: number): RunEvent {
    if (generation === undefined) return this.head();
    if (typeof generation !== "number") throw new Error(`A generation is a whole number, not ${inspect(generation)}.`);
    const row = this.sql("SELECT * FROM events WHERE kind = 'generation' AND generation = ?").get(generation);
    if (!row) throw new Error(`The run has no generation ${generation}: it has 0 to ${this.head().generation}.`);
    return toEvent(row);
  }

  /** The candidates numbered after + 1 … upto. */
  briefs(after: number, upto: number): Brief[] {
    const query = this.sql(`SELECT ${BRIEF} FROM candidates WHERE seq > ? AND seq <= ? ORDER BY seq`);
    return (query.raw().all(after, upto) as unknown[][]).map(toBrief);
  }

  entries(after: number, upto: number): Entry[] {
    return this.sql(`SELECT ${ENTRY} FROM candidates WHERE seq > ? AND seq <= ? ORDER BY seq`)
      .all(after, upto)
      .map(toEntry);
  }

  has(id: string): boolean {
    return this.sql("SELECT 1 FROM candidates WHERE id = ?").get(id) !== undefined;
  }

  entry(id: string): Entry {
    if (typeof id !== "string")
      throw new Error(`Expected a candidate's id, such as run.best().id, but got ${typeof id}.`);
    const row = this.sql(`SELECT ${ENTRY} FROM candidates WHERE id = ?`).get(id);
    if (!row) throw new Error(`The run has no candidate ${JSON.stringify(id.slice(0, 40))}.`);
    return toEntry(row);
  }

  /** Whether any of the first `upto` candidates has this text. */
  knows(hash: string, upto: number): boolean {
    return this.sql("SELECT 1 FROM candidates WHERE hash = ? AND seq <= ?").get(hash, upto) !== undefined;
  }

  /** The id of the first candidate with this fingerprint, among the first `upto`. */
  similar(fingerprint: string, upto: number): string | undefined {
    const first = this.sql("SELECT id FROM candidates WHERE fingerprint = ? AND seq <= ? ORDER BY seq LIMIT 1");
    return first.pluck().get(fingerprint, upto) as string | undefined;
  }

  /** The id of the first candidate with this text that was not turned away, among the first `upto`. */
  original(hash: string, upto = Infinity): string | undefined {
    const first = this.sql(
      "SELECT id FROM candidates WHERE hash = ? AND seq <= ? AND status NOT IN (?, ?) ORDER BY seq LIMIT 1",
    );
    return first.pluck().get(hash, upto, ...TURNED_AWAY) as string | undefined;
  }

  /** The id of the first candidate that has a score. */
  firstWorking(): string {
    return this.sql("SELECT id FROM candidates WHERE score IS NOT NULL ORDER BY seq LIMIT 1").pluck().get() as string;
  }

  /** The candidates of one origin with this text. */
  madeBy(origin: string, hash: string): Entry[] {
    return this.sql(`SELECT ${ENTRY} FROM candidates WHERE hash = ? AND origin = ?`).all(hash, origin).map(toEntry);
  }

  /** The identifier of the run. Each fork has its own. */
  get runId(): string {
    return (this.last("forked") ?? this.last("created")!).run;
  }

  /** The paths that every program of the run shares. */
  get task(): Pick<TaskRecord, "entry" | "carry" | "addsFiles"> {
    return (this.#task ??= this.last("task")!.task);
  }

  /** The path of the entry file. */
  get entryPath(): string {
    return this.task.entry;
  }

  candidate(entry: Entry | string): Candidate {
    const stored = typeof entry === "string" ? this.entry(entry) : entry;
    const { hash, fingerprint, gain, size, novelty, advice, usd, tokens, exchanges, ...fields } = stored;
    const files = hash === null ? {} : this.results.program(hash);
    const heldOut = hash === null ? null : this.results.get(hash, "heldOut");
    return printsAs({ ...fields, heldOut, code: files[this.entryPath] ?? "", files }, describeCandidate);
  }
}

function toEvent(row: unknown): RunEvent {
  const { data, ...columns } = row as RunEvent & { data: string };
  return { ...columns, ...JSON.parse(data) };
}

/** A row in the order of `BRIEF`. Reopening a run reads them all, and the driver is slow to name columns itself. */
// prettier-ignore
function toBrief([
  id, generation, island, parents, origin, proposer, operator, hash, duplicateOf, gain, size, novelty, status, score,
  metrics, advice, usd, tokens,
]: unknown[]): Brief {
  return {
    id, generation, island, parents: JSON.parse(parents as string), origin, proposer, operator, hash, duplicateOf, gain,
    size, novelty, status, score, metrics: JSON.parse(metrics as string), advice, usd, tokens,
  } as Brief;
}

function toEntry(row: unknown): Entry {
  const stored = row as Stored<Entry>;
  const [parents, metrics, exchanges] = [stored.parents, stored.metrics, stored.exchanges].map((x) => JSON.parse(x));
  return { ...stored, parents, metrics, exchanges };
}
