import assert from "node:assert/strict";
import { scratch } from "../support/scratch.js";
import { killRepeatedly } from "./kills.js";
import { onlyOnLinux } from "../support/skip.js";

describe("SIGKILL at seeded moments", function () {
  this.timeout(300_000);

  it("loses no acknowledged candidate, changes nothing and leaves no process", async function () {
    onlyOnLinux(this);
    const { acknowledged, processes } = await killRepeatedly(scratch(), 5, 1);
    // The checks had something to find.
    assert.ok(acknowledged >= 24 && processes >= 3, JSON.stringify({ acknowledged, processes }));
  });
});
