import assert from "node:assert/strict";
import { z } from "zod";
import { parseOptions } from "../../lib/base/options.js";
import { checkOptions } from "../../lib/evolution/options.js";

describe("names among options", () => {
  it("are taken in any letter case, at any depth, and the caller's object stays as it was", () => {
    const given: any = Object.freeze({ dir: "Run", selection: "Power-Law", prompt: { operators: ["DIFF"] } });
    const { dir, selection, prompt } = checkOptions(given, "evolve");
    assert.deepEqual([dir, selection, prompt], ["Run", "power-law", { operators: ["diff"] }]);
    assert.deepEqual(given.prompt.operators, ["DIFF"]);
    assert.deepEqual(parseOptions(z.union([z.boolean(), z.array(z.enum(["files"]))]), ["Files"], "x"), ["files"]);
  });

  it("are refused as they were typed, if there is no such name", () => {
    assert.throws(() => checkOptions({ dir: "a", selection: "Best" as any }, "evolve"), /selection: .*got 'Best'/);
  });
});
