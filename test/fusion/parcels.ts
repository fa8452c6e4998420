// A tool whose world has changed: parcels were billed by 6 litres to the kilogram, and now by 5.
import { openSkills } from "../../lib/agent/skills/open.js";
import { Random } from "../../lib/base/random.js";
import { scratch } from "../support/scratch.js";

export const codeOf = (expression) =>
  `export function run(kg: number, litres: number) {\n  // EVOLVE-BLOCK-START\n  return ${expression};\n  // EVOLVE-BLOCK-END\n}\n`;
export const OLD = "Math.ceil(Math.max(kg, litres / 6))";
export const RIGHT = "Math.ceil(Math.max(kg, litres / 5))";

export function parcels(key, count) {
  const random = new Random(key);
  return Array.from({ length: count }, () => {
    const [kg, litres] = [(1 + random.int(120)) / 10, 1 + random.int(140)];
    return { input: { kg, litres }, output: Math.ceil(Math.max(kg, litres / 5)) };
  });
}

export const isOldRight = ({ input: { kg, litres }, output }) => Math.ceil(Math.max(kg, litres / 6)) === output;
export const failures = parcels("seen", 12)
  .filter((parcel) => !isOldRight(parcel))
  .slice(0, 4);

/** Call it in a `describe`. The returned function opens a library with version 1, and with its failures if asked. */
export function libraries() {
  const opened: any[] = [];
  afterEach(() => opened.splice(0).forEach((skills) => skills.close()));
  return async ({ reported = true, ...draft }: any = {}) => {
    const skills = await openSkills(scratch());
    opened.push(skills);
    await skills.add({
      ...{ name: "billed", description: "The billed weight.", code: codeOf(OLD), positional: ["kg", "litres"] },
      examples: [{ input: { kg: 7.2, litres: 10 }, output: 8 }],
      ...draft,
    });
    if (reported) for (const { input, output } of failures) skills.report("billed", { input, expected: output });
    return skills;
  };
}
