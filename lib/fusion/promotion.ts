// Whether a tool's challenger has won on held-out cases by more than luck, however often those cases are looked at.
import { signTest } from "../agent-eval/sign-test.js";
import { appendOnly, type Format, openDatabase } from "../store/database.js";

/** The chance, over all looks at a set of cases, that a version which is no better is promoted. */
const RISK = 0.05;

const FORMAT: Format = {
  name: "record of held-out looks",
  applicationId: 0x65766c6b, // "evlk"
  migrations: [
    `CREATE TABLE looks (tool TEXT NOT NULL, contest TEXT NOT NULL, number INTEGER NOT NULL, cases TEXT NOT NULL,
       PRIMARY KEY (tool, contest));
     ${appendOnly("looks")}`,
  ],
};

/** The current version against its challenger, case by case. */
export interface Contest {
  readonly cases: number;
  /** How many each has right. */
  readonly before: number;
  readonly after: number;
  /** The cases that only the challenger has right, and those that only the current version has. */
  readonly wins: number;
  readonly losses: number;
  /** The chance of a lead this large between equals: a one-sided sign test, in which ties count for neither. */
  readonly p: number;
  /** Which look at these cases this is, from 1. */
  readonly look: number;
  /** The largest `p` that wins at this look. */
  readonly threshold: number;
}

export function contestOf(before: readonly boolean[], after: readonly boolean[], look: number): Contest {
  const count = (marks: readonly boolean[]): number => marks.filter(Boolean).length;
  const wins = count(after.map((right, i) => right && !before[i]));
  const losses = count(before.map((right, i) => right && !after[i]));
  // The thresholds of all looks add up to the risk.
  const threshold = RISK / (look * (look + 1));
  const totals = { cases: before.length, before: count(before), after: count(after) };
  return { ...totals, wins, losses, p: signTest(wins, losses), look, threshold };
}

/**
 * Records a look in a file, and returns its number among the tool's looks that share any case with it. The
 * same contest again keeps its number, as it shows nothing new.
 */
export function recordLook(path: string, tool: string, contest: string, cases: readonly string[]): number {
  const database = openDatabase(path, FORMAT);
  const record = (): number => {
    const looks = database.prepare("SELECT * FROM looks WHERE tool = ?").all(tool) as Look[];
    const same = looks.find((look) => look.contest === contest);
    if (same) return same.number;
    const keys = new Set(cases);
    const number = 1 + looks.filter((look) => JSON.parse(look.cases).some((key: string) => keys.has(key))).length;
    database.prepare("INSERT INTO looks VALUES (?, ?, ?, ?)").run(tool, contest, number, JSON.stringify(cases));
    return number;
  };
  try {
    return database.transaction(record).immediate();
  } finally {
    database.close();
  }
}

interface Look {
  readonly contest: string;
  readonly number: number;
  readonly cases: string;
}
