import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { loadGame } from "../../../lib/solver/load.js";
import { parseNfg } from "../../../lib/solver/formats/nfg.js";
import { findRule } from "../../../lib/solver/rules.js";
import { scratch } from "../../support/scratch.js";
import { assertClose, startSolver } from "../support.js";

const HEAD = 'NFG 1 R "" { "A" "B" }';

describe("the .nfg reader", () => {
  it("gives the value of a game in either form, by its path or by OpenSpiel's string", async () => {
    // For the rows (3, -1) and (-2, 1/2) the value is (3 * 1/2 - 2) / (3 + 1/2 + 1 + 2).
    const payoffs = `${HEAD} { 2 2 }\r\n3 -3 -2 2 -1 1 1/2 -.5\r\n`;
    const outcomes = `\uFEFF${HEAD} { { "up" "down" } { "" "" } } "A remark"
      { { "" 0.5, -0.5 } { "win" 3, -3 } { "" -2, 2 } { "" -1, 1 } } 2 3 4 1`;
    const path = join(scratch(), "A (1).NFG");
    for (const [text, source] of [
      [payoffs, path],
      [outcomes, `turn_based_simultaneous_game(game=nfg_game(filename=${path}))`],
    ]) {
      writeFileSync(path, text);
      const solved = await (await startSolver(await loadGame(source), findRule("cfr+").module))(2000);
      assertClose(solved.values[0], -1 / 13, 1e-2);
    }
    assert.deepEqual((await loadGame(path)).actionNames, ["up", "down", "#1", "#2"]);
  });

  it("puts each payoff in its cell, with the first player's choice varying fastest", () => {
    const counts = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 4 });
    const property = fc.property(counts, fc.boolean(), (counts, withOutcomes) => {
      let profiles: number[][] = [[]];
      for (const count of counts) profiles = [...Array(count).keys()].flatMap((k) => profiles.map((p) => [...p, k]));
      // Each player earns their own choice, so the first cell is the outcome 0.
      const listed = profiles.slice(1).toReversed();
      const body = withOutcomes
        ? `{ ${listed.map((p) => `{ "" ${p} }`).join("\n")} } ${profiles.map((p) => listed.indexOf(p) + 1).join(" ")}`
        : profiles.flat().join(" ");
      const game = parseNfg(`NFG 1 D "" { ${'"" '.repeat(counts.length)}} { ${counts.join(" ")} } ${body}`, "a.nfg");
      for (const profile of profiles) assert.deepEqual(game.expand(profile), { payoffs: profile });
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it("names each fault", () => {
    const faults: [string, RegExp][] = [
      ["{ 1 2 }\n1 2 3", /line 2: expected a payoff for cell 2 of 2, but the file ends/],
      ["{ 1 1 }\n0,5 -0,5", /line 2: expected the end of the file, as all 1 cells/],
      ["{ 2 }", /strategies for 1 of 2 players/],
      ["{ 2 0 }", /player 2 has no strategies/],
      ['{ 1 1 } { { "" 1 2 } }\n2', /line 2: there is no outcome 2/],
      ['{ 1 1 } { { "" 1 } } 1', /1 payoffs for 2 players/],
      ["{ 99999999999 99999999999 }", /too large/],
    ];
    for (const [rest, message] of faults) assert.throws(() => parseNfg(`${HEAD} ${rest}`, "a.nfg"), message);
  });
});
