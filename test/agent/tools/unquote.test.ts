import assert from "node:assert/strict";
import fc from "fast-check";
import { z } from "zod";
import { createAgent } from "../../../lib/agent/create.js";
import { defineTool, runTool } from "../../../lib/agent/tools/tool.js";
import { startModelServer } from "../../support/model-server.js";
import { scratch } from "../../support/scratch.js";
import { double } from "../skills/support.js";

const received = async (parameters, input) => {
  const tool = defineTool({ name: "echo", description: "Echoes.", parameters, run: (args) => args });
  return JSON.parse(await runTool(tool, input, undefined!));
};

describe("arguments that come as JSON text", () => {
  it("are data where a parameter cannot be text, and stay text where it can", async () => {
    const parameters = z.object({
      count: z.int().nullable(),
      list: z.array(z.string()),
      any: z.unknown(),
      word: z.unknown(),
      either: z.union([z.string(), z.array(z.number())]),
    });
    const input = { count: "3", list: '["1"]', any: '{"a": [1]}', word: "007", either: "[1]" };
    assert.deepEqual(await received(parameters, input), { ...input, count: 3, list: ["1"], any: { a: [1] } });
    await assert.rejects(received(parameters, { ...input, list: "[1" }), /expected array[^]*at list/);
  });

  it("are read by a JSON Schema too, through its references and alternatives", async () => {
    const parameters = {
      oneOf: [{ properties: { page: { $ref: "#/$defs/page" } } }, { properties: { level: { enum: ["1", "2"] } } }],
      $defs: { page: { type: "object" } },
    };
    const input = { page: '{"size": 2}', level: "1", other: "[]" };
    assert.deepEqual(await received(parameters, input), { ...input, page: { size: 2 } });
  });

  it("never change a text parameter, or data that came as data", async () => {
    const parameters = z.object({ text: z.string(), any: z.unknown() });
    const property = fc.asyncProperty(fc.oneof(fc.json(), fc.string()), fc.array(fc.json()), async (text, any) =>
      assert.deepEqual(await received(parameters, { text, any }), { text, any }),
    );
    await fc.assert(property, { seed: 1 });
  });

  it("make a report that the right repair passes, and stay text for a tool of texts", async () => {
    const code = "export const run = (text: string) => String(text.length);";
    const length = { name: "length", description: "Counts.", code, examples: [{ input: "ab", output: "2" }] };
    const calls = [
      ["create_tool", { ...double, code: "export const run = ({ n }) => n * n;" }],
      ["report_tool", { name: "double", input: '{"n": 7}', expected: "14" }],
      ["repair_tool", { name: "double", code: double.code }],
      ["create_tool", length],
      ["call_tool", { name: "length", input: "[1, 2]" }],
    ] as const;
    const server = await startModelServer([
      ...calls.map(([name, input]) => ({ toolCalls: [{ name, input }] })),
      "Done.",
    ]);
    const model = { name: "anthropic:scripted", baseURL: server.url };
    const agent = await createAgent({ model, dir: scratch(), toolkits: false });
    try {
      await agent.run("Mend it.");
      const results = agent.calls().map(({ result }) => result!);
      assert.match(results[2], /version 2\. Examples passed: 2/);
      assert.equal(results[4], '"6"');
    } finally {
      await Promise.all([agent.close(), server.close()]);
    }
  });
});
