import assert from "node:assert/strict";
import type { Candidate } from "../../../../lib/evolution/program/candidate.js";
import { buildPrompt as promptFor } from "../../../../lib/evolution/proposers/prompting/prompt.js";
import { modelProposer } from "../../../../lib/evolution/proposers/prompting/proposer.js";
import type { ProposalRequest } from "../../../../lib/evolution/proposers/proposer.js";
import { Random } from "../../../../lib/base/random.js";
import type { ModelReply, ModelRequest } from "../../../../lib/models/model.js";
import { block } from "../../../support/model-server.js";

const program = (body: string, name = "f") =>
  `export function ${name}(x: number) {\n  // EVOLVE-BLOCK-START\n  return ${body};\n  // EVOLVE-BLOCK-END\n}\n`;

function candidate(id: string, code: string, score: number, rest: Partial<Candidate> = {}): Candidate {
  const heldOut = { status: "ok", reason: null, score: 777, metrics: { unseen: 777 }, feedback: "unseen" };
  const outcome = { status: "ok", reason: null, score, metrics: {}, feedback: null, heldOut };
  const origin = { generation: 0, island: 0, parents: [], origin: "initial", proposer: "initial", operator: "initial" };
  return { id, code, files: { "main.ts": code }, note: null, duplicateOf: null, ...origin, ...outcome, ...rest };
}

const parent = candidate("p", program("x * 1.5"), -4.5, { metrics: { y: 4.5 }, feedback: "f(3) = 4.5 ```" });
const inspirations = [candidate("a", program("Math.pow(x, 1.9)"), -1), candidate("b", program("x * 2"), -3)];
const input = (seed = 1) => ({
  goal: "Square x.",
  entry: "main.ts",
  parent,
  inspirations,
  guidance: { boldness: 0.5, hints: [], lessons: null, advice: "" },
  briefing: () => ({
    setting: { language: "typescript", isText: false, seconds: 10, memoryMB: 512, initialScore: -4.5, baselines: {} },
    ...{ seconds: 0.1, tried: [], elsewhere: [], bestScore: -1, plateau: 1 },
  }),
  random: new Random(seed),
});

const buildPrompt = (given) => promptFor(given, "diff");

describe("buildPrompt", () => {
  it("shows the skeleton once, and scored blocks from the worst to the parent", () => {
    const { system, user } = buildPrompt(input());
    assert.match(system, /Square x\.[^]*export function f[^]*START\n… block 1 …\n.*END[^]*<<<<<<< SEARCH/);
    assert.match(
      user,
      /Score: -3[^]*x \* 2[^]*Score: -1[^]*Math\.pow[^]*Score: -4\.5\nMeasurements: y = 4\.5[^]*x \* 1\.5/,
    );
    assert.ok(user.includes("````\nf(3) = 4.5 ```\n````"));
    assert.doesNotMatch(user, /export function/);
  });

  it("does not mention SEARCH blocks to a model that is only asked for rewrites", () => {
    assert.doesNotMatch(Object.values(promptFor(input(), "rewrite", ["rewrite"])).join(), /SEARCH/);
    assert.equal(promptFor(input(), "rewrite").system, promptFor(input(), "diff").system);
  });

  it("shows a program whole if its skeleton differs, or if it has no markers", () => {
    assert.match(buildPrompt({ ...input(), inspirations: [candidate("c", program("x", "g"), 0)] }).user, /function g/);
    const { system, user } = buildPrompt({
      ...input(),
      parent: candidate("p", "export const f = 1;", 0),
      inspirations: [],
    });
    assert.ok(user.includes("export const f = 1;") && !system.includes("EVOLVE-BLOCK"));
  });

  it("holds no held-out result", () => {
    assert.doesNotMatch(JSON.stringify(buildPrompt(input())), /777|unseen/);
  });

  it("varies with the seed alone, and keeps its prefix", () => {
    assert.deepEqual(buildPrompt(input(5)), buildPrompt(input(5)));
    const child = { ...parent, origin: "model" };
    const prompts = Array.from({ length: 30 }, (_, seed) => buildPrompt({ ...input(seed), parent: child }));
    assert.ok(new Set(prompts.map(({ user }) => user)).size >= 4);
    prompts.push(buildPrompt({ ...input(), parent: inspirations[0] }));
    assert.equal(new Set(prompts.map(({ system }) => system)).size, 1);
  });

  it("bounds feedback and earlier programs", () => {
    const huge = "x".repeat(100_000);
    const { user } = buildPrompt({
      ...input(),
      parent: { ...parent, feedback: huge },
      inspirations: [candidate("c", huge, 0), ...inspirations],
    });
    assert.ok(user.length < 6000 && user.includes("Math.pow"));
  });
});

describe("modelProposer, with scripted replies", () => {
  async function propose(replies: string[], outcome: ModelReply["outcome"] = "complete", attempts?: number) {
    const asked: ModelRequest[] = [];
    const rejected: string[] = [];
    const complete = async (request: ModelRequest): Promise<ModelReply> => {
      const text = replies[Math.min(asked.push(request), replies.length) - 1];
      return { outcome, usage: null, message: { role: "assistant", text, native: { model: "m", content: "own" } } };
    };
    const request: ProposalRequest = {
      ...input(),
      generation: 1,
      slot: 0,
      stall: 0,
      operators: {},
      signal: new AbortController().signal,
      isKnown: (files) => files["main.ts"] === program("x * 2"),
      ask: (model, request) => model.complete(request),
      reject: (reason) => void rejected.push(reason),
    };
    const proposal: any = await modelProposer({ name: "m", complete }, { attempts, operators: ["diff"] }).propose(
      request,
    );
    return { proposal, asked, rejected };
  }

  it("returns the child, the model's description, and the program that it borrowed from", async () => {
    const { proposal } = await propose([`Use a power.\n${block("x * 1.5", "Math.pow(x, 1.9)")}`]);
    const files = { "main.ts": program("Math.pow(x, 1.9)") };
    assert.deepEqual(proposal, {
      operator: "diff",
      files,
      note: "Use a power.",
      donors: ["a"],
      repair: proposal.repair,
    });
  });

  it("records each rejection, and sends it back in the same conversation", async () => {
    const replies = [block("x * 1.6;", "x"), block("1.5", "(2"), block("1.5", "2"), block("1.5", "x")];
    const { proposal, asked, rejected } = await propose(replies, "complete", 4);
    assert.equal(proposal.files["main.ts"], program("x * x"));
    [/not found[^]*x \* 1\.5/, /does not parse[^]*x \* \(2/, /already known/].forEach((reason, index) => {
      const [before, after] = [asked[index].messages, asked[index + 1].messages];
      assert.match(rejected[index], reason);
      assert.deepEqual(after.slice(0, -2), before);
      assert.deepEqual(after.at(-2), {
        role: "assistant",
        text: replies[index],
        native: { model: "m", content: "own" },
      });
      assert.ok(after.at(-1)!.text.includes(rejected[index]));
    });
  });

  it("gives up after three replies", async () => {
    for (const [reply, status] of [
      ["No idea.", "bad-edit"],
      [block("1.5", "(2"), "syntax"],
    ]) {
      const { proposal, asked, rejected } = await propose([reply]);
      assert.deepEqual([proposal.status, proposal.reason, asked.length, rejected.length], [status, rejected[2], 3, 3]);
    }
  });

  it("lets a known program through at the last attempt, to be recorded as a duplicate", async () => {
    const { proposal, rejected } = await propose([block("1.5", "2")]);
    assert.deepEqual([proposal.files["main.ts"], rejected.length], [program("x * 2"), 2]);
  });

  it("never applies a reply that was refused, cut off or malformed", async () => {
    for (const outcome of ["refused", "cut-off", "malformed"] as const) {
      const { proposal, asked } = await propose([block("1.5", "x")], outcome);
      assert.deepEqual([proposal.status, proposal.files, asked.length], [outcome, undefined, 1]);
    }
  });
});
