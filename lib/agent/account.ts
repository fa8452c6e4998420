import { randomUUID } from "node:crypto";
import type { BudgetLimits, Ledger } from "../models/budget.js";
import { NOTHING, type Spend } from "../models/spend.js";
import { type Database, type Format, openDatabase } from "../store/database.js";

const FORMAT: Format = {
  name: "agent's account",
  applicationId: 0x45564147,
  migrations: [
    `CREATE TABLE account (
       tree TEXT NOT NULL, workspace TEXT, limits TEXT NOT NULL DEFAULT '{}',
       usd REAL NOT NULL DEFAULT 0, tokens REAL NOT NULL DEFAULT 0, calls REAL NOT NULL DEFAULT 0,
       seconds REAL NOT NULL DEFAULT 0
     );`,
  ],
};

/** A tree's identity and budget. They stay in its folder, since a budget cannot wait for a memory on a server. */
export class Account implements Ledger {
  readonly #database: Database;

  constructor(readonly id: string) {
    this.#database = openDatabase(id, FORMAT);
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

  limits(): BudgetLimits {
    return JSON.parse(this.#row<{ limits: string }>("limits").limits);
  }

  setLimits(limits: BudgetLimits): void {
    this.#database.prepare("UPDATE account SET limits = ?").run(JSON.stringify(limits));
  }

  total(): Spend {
    return this.#row("usd, tokens, calls, seconds");
  }

  add(amount: Spend): void {
    const sums = Object.keys(NOTHING).map((unit) => `${unit} = max(0, ${unit} + @${unit})`);
    this.#database.prepare(`UPDATE account SET ${sums.join(", ")}`).run(amount);
  }

  exclusively<T>(work: () => T): T {
    return this.#database.transaction(work).immediate();
  }

  close(): void {
    this.#database.close();
  }

  #row<T>(columns: string): T {
    return this.#database.prepare(`SELECT ${columns} FROM account`).get() as T;
  }
}
