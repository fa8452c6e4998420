import assert from "node:assert/strict";
import { openSkills } from "../../../lib/agent/skills/open.js";
import { scratch } from "../../support/scratch.js";

const F = "(x: number) => x * K";
const WAYS = [
  `export const K = 7, run = ${F};`,
  `export let { a: K, b: [L] } = { a: 7, b: [0] };\nexport async function times(x: number) { return x * K + L; }`,
  `const K = 7; export const { run } = { run: ${F} };`,
  `const K = 7, times = ${F}; interface T {}\nexport { K, times, type T };`,
  `const K = 7; export const times = (${F}) satisfies Function;`,
  `export const K = [7].length * 7, N = Math.PI, times = ${F};`,
  `const K = 7, tools = { times: ${F} }; export const times = tools.times;`,
  `\ufeffconst K = 7;\r\nexport const times = ${F};\r\nexport default times;`,
  "export function run(x: number): number;\nexport function run(x: any) { return x * 7; }\nexport enum E { A }",
  'export * from "./other.js";',
  'export { times as run } from "./other.js";',
];

describe("a tool's file", () => {
  it("may export its function in any ordinary way", async () => {
    const skills = await openSkills(scratch());
    const files = { "scripts/other.ts": `export const K = 7, times = ${F};` };
    for (const [i, code] of WAYS.entries()) {
      const tool = { name: `way-${i}`, description: "Times seven.", code, files, examples: [{ input: 6, output: 42 }] };
      await assert.doesNotReject(skills.add(tool), code);
    }
    const none = { name: "none", description: "Nothing.", examples: [{ input: 1, output: 1 }] };
    await assert.rejects(skills.add({ ...none, code: "export const run = 1;" }), /must export a function/);
    await assert.rejects(skills.add({ ...none, code: "export const run = () => import.meta.url;" }), /import\.meta/);
    skills.close();
  });
});
