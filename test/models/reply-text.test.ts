import assert from "node:assert/strict";
import fc from "fast-check";
import { findJson, withoutReasoning } from "../../lib/models/reply-text.js";

describe("reasoning in a reply's text", () => {
  it("is left out, however it is marked", () => {
    const replies = [
      "<think>a {draft}</think>Yes.",
      "\n<THINKING>\n```\ndraft\n```\n</THINKING>\nYes.",
      "[THINK]draft[/THINK]Yes.",
      "```\ndraft\n```\n</think>\r\nYes.",
      "It must be so.</think>Yes.",
    ];
    for (const reply of replies) assert.equal(withoutReasoning(reply).trim(), "Yes.", reply);
  });

  it("runs to the end if it is never closed", () => {
    assert.equal(withoutReasoning("<think>\n```\ndraft\n```"), "");
    assert.equal(withoutReasoning("Well.\n<think>\n```\ndraft\n```"), "Well.\n");
  });

  it("is not seen in code or prose that mentions the tags", () => {
    const replies = ["```\nAnswer so:\n<think>\nwhy\n</think>\n```", 'Use text.split("</think>").', "No <think> here."];
    for (const reply of replies) assert.equal(withoutReasoning(reply), reply);
  });
});

describe("JSON in a reply", () => {
  it("is the last object with a wanted key, at any depth", () => {
    assert.deepEqual(findJson('Like {"a": 0}: {"all": {"a": 1}}, not {"b": 2} or {a}.', ["a"]), { a: 1 });
    assert.equal(findJson('<think>{"a": 1}', ["a"]), undefined);
    assert.equal(findJson('{"a": [{"b": 1}, ', ["a"]), undefined);
  });

  it("is found whatever it holds, among remarks with braces and quotation marks", () => {
    const remark = fc.string({ unit: fc.constantFrom("{", "}", '"', "\\", " ", "\n", "x", ":") });
    const property = fc.property(remark, fc.jsonValue(), remark, (before, value, after) => {
      const json = JSON.stringify({ facts: value }, null, 1);
      assert.deepEqual(findJson(`<think>{"facts": 0}</think>${before}${json}${after}`, ["facts"]), JSON.parse(json));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
