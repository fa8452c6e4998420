import { transform } from "sucrase";
import { mutator } from "../../../../lib/evolution/proposers/mutator/mutator.js";
import { Random } from "../../../../lib/base/random.js";

export const block = (code) => `// EVOLVE-BLOCK-START\n${code}\n// EVOLVE-BLOCK-END\n`;

const filesOf = (code) => (typeof code === "string" ? { "main.ts": code } : code);

/** A request with only what the mutator reads. */
export const request = (parent, seed, { inspirations = [], ...rest }: any = {}): any => ({
  parent: { id: "parent", files: filesOf(parent) },
  inspirations: inspirations.map((code, i) => ({ id: `donor${i}`, files: filesOf(code) })),
  random: new Random(seed),
  stall: 0,
  isFlat: false,
  operators: {},
  isKnown: () => false,
  ...rest,
});

/** Proposals from one parent, each with its entry file as `code`. */
export async function children(parent, count, { levels, ...rest }: any = {}): Promise<any[]> {
  const proposer = mutator({ levels });
  const proposals: any[] = [];
  for (let seed = 0; seed < count; seed++) proposals.push(await proposer.propose(request(parent, seed, rest)));
  return proposals.map((proposal) => ({ ...proposal, code: proposal.files?.["main.ts"] }));
}

/** The exports of one of these tests' own programs, or of its offspring. */
export function load(code): any {
  const exports = {};
  new Function("exports", transform(code, { transforms: ["typescript", "imports"] }).code)(exports);
  return exports;
}

/** The best program of a small search that keeps the five with the least loss. */
export async function search(initial, loss, steps, seed) {
  const proposer = mutator();
  const seen = new Set([initial]);
  const operators = {};
  let pool = [{ code: initial, loss: loss(load(initial)) }];
  for (let step = 0, stall = 0; step < steps && pool[0].loss > 0; step++, stall++) {
    const parent = new Random(seed, step, "parent").weighted(pool, (_, rank) => (rank + 1) ** -2);
    const proposal: any = await proposer.propose(
      request(parent.code, `${seed} ${step}`, {
        inspirations: pool.filter((other) => other !== parent).map(({ code }) => code),
        isKnown: (files) => seen.has(files["main.ts"]),
        stall,
        operators,
      }),
    );
    if (!proposal.files) continue;
    const code = proposal.files["main.ts"];
    seen.add(code);
    const child = { code, loss: loss(load(code)) };
    const { tries, gains } = operators[proposal.operator] ?? { tries: 0, gains: 0 };
    operators[proposal.operator] = { tries: tries + 1, gains: gains + Number(child.loss < parent.loss) };
    if (!Number.isFinite(child.loss)) continue;
    if (child.loss < pool[0].loss) stall = 0;
    pool = [child, ...pool].sort((a, b) => a.loss - b.loss || a.code.length - b.code.length).slice(0, 5);
  }
  return pool[0];
}
