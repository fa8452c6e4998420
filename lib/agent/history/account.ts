import { randomUUID } from "node:crypto";
import { Budget, type BudgetLimits } from "../../models/budget/budget.js";
import { type Copy, Ledger, type Statement } from "../../models/budget/ledger.js";
import { combine, type Priced, type Spend } from "../../models/budget/spend.js";
import { type Database, type Format, openDatabase } from "../../store/database.js";
import { ledgerFile } from "../../store/ledger.js";

const FORMAT: Format = {
  name: "agent's account",
  applicationId: 0x45564147,
  migrations: [
    `CREATE TABLE account (
       tree TEXT NOT NULL, workspace TEXT, limits TEXT NOT NULL DEFAULT '{}',
       usd REAL NOT NULL DEFAULT 0, tokens REAL NOT NULL DEFAULT 0, calls REAL NOT NULL DEFAULT 0,
       seconds REAL NOT NULL DEFAULT 0
     );`,
    // The id of another's ledger that it spends from.
    "ALTER TABLE account ADD COLUMN ledger TEXT",
  ],
};

/** A folder's identity and its copy of an account: a tree's, an evaluation's, or that of several runs. */
export class Account implements Copy {
  readonly #database: Database;
  #release?: () => void;

  constructor(path: string) {
    this.#database = openDatabase(path, FORMAT);
    this.#database
      .prepare("INSERT INTO account (tree) SELECT ? WHERE NOT EXISTS (SELECT 1 FROM account)")
      .run(randomUUID());
  }

  /** `workspace`, relative to the folder, is null until the tree has events in some memory. */
  identity(): { tree: string; workspace: string | null } {
    return this.#row("tree, workspace");
  }

  begin(workspace: string): void {
    this.#database.prepare("UPDATE account SET workspace = ?").run(workspace);
  }

  /** Opens the folder's budget, or from here on the one that is given, and holds the models to it. */
  budget(models: readonly Priced[], given?: Budget | BudgetLimits): Budget {
    const { id } = this.#row<{ id: string }>("coalesce(ledger, tree) AS id");
    const budget = given instanceof Budget ? given : new Budget(Ledger.open(id, ledgerFile));
    const { ledger } = budget;
    if (given instanceof Budget) budget.admit(models);
    const statements = ledger.id === id ? [this.read()] : [];
    this.#release = ledger.keep(this);
    ledger.catchUp(statements);
    this.#database.prepare("UPDATE account SET ledger = nullif(?, tree)").run(ledger.id);
    if (!(given instanceof Budget)) budget.admit(models, given);
    return budget;
  }

  read(): Statement {
    const { limits, ...spent } = this.#row<Spend & { limits: string }>("usd, tokens, calls, seconds, limits");
    return { spent, limits: JSON.parse(limits) };
  }

  write({ spent, limits }: Statement): void {
    this.#database
      .prepare("UPDATE account SET usd = @usd, tokens = @tokens, calls = @calls, seconds = @seconds, limits = @limits")
      .run({ ...spent, limits: JSON.stringify(limits) });
  }

  /** For a file that counts one part of a budget's spending, and has no budget of its own. */
  add(amount: Spend): void {
    this.write({ spent: combine(this.read().spent, amount, (a, b) => Math.max(0, a + b)), limits: {} });
  }

  close(): void {
    this.#release?.();
    this.#database.close();
  }

  #row<T>(columns: string): T {
    return this.#database.prepare(`SELECT ${columns} FROM account`).get() as T;
  }
}
