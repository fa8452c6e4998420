import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../../lib/store/database.js";
import { scratch } from "../support/scratch.js";

describe("a new file", () => {
  it("can be created by two processes at the same moment", async () => {
    const [folder, files] = [scratch(), 100];
    const openers = [1, 2].map(() => fork(new URL("opener.js", import.meta.url), { execArgv: [] }));
    const exits = openers.map(async (opener) => (await once(opener, "exit"))[0]);
    await Promise.all(openers.map((opener) => once(opener, "message")));
    const start = Date.now() + 50;
    for (const opener of openers) opener.send({ folder, start, files });
    assert.deepEqual(await Promise.all(exits), [0, 0]);
    const marks = readdirSync(folder)
      .filter((name) => name.endsWith(".db"))
      .map((name) => connect(join(folder, name)).prepare("SELECT count(*) FROM marks").pluck().get());
    assert.deepEqual(marks, Array(files).fill(2));
  });
});
