import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

/** Compares a view with its stored picture. UPDATE_SNAPSHOTS=1 stores it anew. */
export function assertSnapshot(name: string, view: { markup: string }) {
  const path = new URL(`snapshots/${name}`, import.meta.url);
  if (process.env.UPDATE_SNAPSHOTS) writeFileSync(path, `${view.markup}\n`);
  assert.equal(`${view.markup}\n`, readFileSync(path, "utf8"));
}

export function candidate(fields: object = {}): any {
  const { code = "export const f = (x: number) => x * 1.5; // a guess\n" } = fields as any;
  return {
    ...{ id: "c1", generation: 1, island: 0, parents: ["c0"], origin: "mutator", proposer: "mutator" },
    ...{ operator: "constants", status: "ok", reason: null, score: 1.23456789, metrics: { y: 4.5 }, feedback: null },
    ...{ code, files: { "main.ts": code }, note: null, duplicateOf: null, heldOut: null },
    ...fields,
  };
}

/** A made-up run with these scores, five to a generation. An object gives more of a point's fields. */
export function runOf(scores: (number | null | object)[], baselines: Record<string, number> = {}, task = "demo"): any {
  const points = () =>
    scores.map((score, i) => ({
      ...{
        id: `c${i}`,
        generation: Math.ceil(i / 5),
        evaluations: i + 1,
        origin: "mutator",
        proposer: "mutator",
        operator: "constants",
      },
      ...(typeof score === "object" && score ? score : { score }),
    }));
  return {
    generation: Math.ceil((scores.length - 1) / 5),
    points,
    taskName: task,
    summary: () => ({ task }),
    elites: () => [candidate()],
    baselines: () => Object.entries(baselines).map(([name, score]) => ({ name, score })),
  };
}

export function solution(rule: string, rate: number): any {
  const curve = [1, 10, 100, 200].map((iteration) => ({ iteration, exploitability: 0.5 / iteration ** rate }));
  return {
    game: "kuhn_poker",
    rule,
    curve,
    exploitability: curve[3].exploitability,
    nashConv: 2 * curve[3].exploitability,
  };
}
