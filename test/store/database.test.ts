import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { appendOnly, connect, openDatabase } from "../../lib/store/database.js";
import { acquireLock, LockedError } from "../../lib/store/lock.js";
import { scratch } from "../support/scratch.js";

const v1 = { name: "list", applicationId: 7, migrations: [`CREATE TABLE items (name TEXT); ${appendOnly("items")}`] };
const v2 = { ...v1, migrations: [...v1.migrations, "ALTER TABLE items ADD COLUMN size INTEGER DEFAULT 3"] };

describe("store", () => {
  let path;
  beforeEach(() => (path = join(scratch(), "list.db")));

  it("migrates an older file and keeps its rows", () => {
    openDatabase(path, v1).exec("INSERT INTO items VALUES ('a')").close();
    assert.deepEqual(openDatabase(path, v2).prepare("SELECT * FROM items").all(), [{ name: "a", size: 3 }]);
  });

  it("leaves the file at its old version when a migration fails", () => {
    openDatabase(path, v1).close();
    assert.throws(() => openDatabase(path, { ...v2, migrations: [...v2.migrations, "NONSENSE"] }), /syntax error/);
    assert.equal(openDatabase(path, v1).pragma("table_info(items)").length, 1);
  });

  it("refuses a newer, foreign or garbled file without changing it", () => {
    const makers = [
      [() => openDatabase(path, v2).close(), /format version 2 and this evosage reads up to 1/],
      [() => connect(path).exec("CREATE TABLE other (x)").close(), /another kind/],
      [() => writeFileSync(path, "not SQLite, but long enough to be read as a header"), /not a database/],
    ];
    for (const [make, message] of makers) {
      path = join(scratch(), "list.db");
      make();
      const before = readFileSync(path);
      assert.throws(() => openDatabase(path, v1), message);
      assert.deepEqual(readFileSync(path), before);
    }
  });

  it("refuses to change or remove a row of an append-only table", () => {
    const database = openDatabase(path, v1).exec("INSERT INTO items VALUES ('a')");
    assert.throws(() => database.exec("UPDATE items SET name = 'b'"), /only ever added to/);
    assert.throws(() => database.exec("DELETE FROM items"), /only ever added to/);
  });

  it("gives a lock to one holder at a time, and names that holder", () => {
    const release = acquireLock(path);
    assert.throws(
      () => acquireLock(path),
      (error) => error instanceof LockedError && error.message.includes(`process ${process.pid}`),
    );
    release();
    acquireLock(path)();
  });
});
