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

/** A made-up run that every view can read: four candidates to a generation, each by default the last one's child. */
export function recordOf(rows: any[], baselines: Record<string, number> = {}, taskName = "demo"): any {
  const all = rows.map((row, i) => {
    const fields = typeof row === "number" ? { score: row } : row;
    const start = i === 0 && { parents: [], origin: "initial", proposer: "initial", operator: "initial" };
    return candidate({
      ...{ id: `c${i}`, generation: Math.ceil(i / 4), island: i % 2, parents: [`c${i - 1}`], code: `f(${i});\n` },
      ...{
        size: 10 + (i % 9),
        gain: null,
        evaluations: i + 1,
        usd: 0,
        tokens: 0,
        seconds: i,
        cell: [i % 3, i % 2, i % 3],
      },
      ...start,
      ...fields,
    });
  });
  const points = ({ generation = Infinity } = {}) => all.filter((point) => point.generation <= generation);
  const ranked = (asOf?) =>
    points(asOf)
      .filter(({ score, banned }) => score !== null && !banned)
      .sort((a, b) => b.score - a.score);
  const find = (id) => all[Number(id.slice(1))];
  const request = { system: "Improve it.", messages: [{ role: "user", text: "f(0);" }] };
  const exchange = (text, rejection) => ({
    ...{ generation: 2, slot: 0, model: "scripted", outcome: "complete", error: null, request, rejection },
    reply: { message: { role: "assistant", text }, usage: { input: 100, output: 10 } },
  });
  return {
    ...{ taskName, points, candidate: find, generation: all.at(-1).generation, elites: ranked },
    settings: {
      objectives: [],
      features: [
        { name: "size", min: 10, max: 80, bins: 3, log: true },
        { name: "novelty", min: 0, max: 1, bins: 2 },
      ],
    },
    best: (asOf) => ranked(asOf)[0],
    failures: (asOf) => points(asOf).filter(({ score }) => score === null),
    baselines: () => Object.entries(baselines).map(([name, score]) => ({ name, score, heldOut: { score: score - 1 } })),
    islands: (asOf) =>
      [0, 1].map((k) => ({ elites: ranked(asOf).filter(({ island }) => island === k), stall: 0, restarts: [] })),
    exchanges: (id) =>
      find(id).origin === "model" ? [exchange("No idea.", "It has no edit."), exchange(find(id).code, null)] : [],
    pareto(asOf) {
      let shortest = Infinity;
      return ranked(asOf).filter(({ size }) => size < shortest && (shortest = size));
    },
    lineage(id) {
      const line = [find(id)];
      while (line.at(-1).parents.length > 0) line.push(find(line.at(-1).parents[0]));
      return line.reverse();
    },
  };
}
