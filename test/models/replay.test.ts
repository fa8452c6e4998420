import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ModelError, recordModel, replayModel } from "../../lib/index.js";
import { startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";
import { adding, scripted } from "../support/scripted.js";
import { closeRuns, curveTask, start } from "../support/tasks.js";

const newPath = () => join(scratch(), "new", "replies.jsonl");
const ask = (...texts) => ({ messages: texts.map((text, i) => ({ role: i % 2 ? "assistant" : "user", text })) });
const said = async (model, ...texts) => (await model.complete(ask(...texts))).message.text;
const counting = () => scripted((_, index) => `reply ${index}`);
const outline = (run) => run.candidates().map(({ code, status, score, parents }) => [code, status, score, parents]);

describe("record and replay (scripted)", () => {
  afterEach(closeRuns);

  it("repeats a run with equal prompts, retries and failures, at any concurrency and across a reopening", async () => {
    const path = newPath();
    const live = scripted(
      async (_, index) => {
        await new Promise((resolve) => setTimeout(resolve, 30 - (index % 6) * 5));
        if (index === 2) throw new ModelError("too-long", "too long");
        if (index === 3) throw new ModelError("server", "busy", 0);
        return index % 4 === 1 ? "No idea." : adding(index / 7);
      },
      { price: { input: 1, output: 2 } },
    );
    const prompt = { edit: () => ({ system: "Same.", user: "Same." }) };
    const original = await start(curveTask(), { model: recordModel(live, path), prompt });
    await original.until({ generation: 3 });
    assert.ok(original.candidates().some(({ status }) => status === "model-too-long"));

    const first = await (await start(curveTask(), { model: replayModel(path), prompt, concurrency: 1 })).step();
    await first.close();
    const replayed = await start(curveTask(), { model: replayModel(path), prompt, dir: first.dir });
    await replayed.until({ generation: 3 });
    assert.deepEqual(outline(replayed), outline(original));
    assert.equal(replayed.spent.tokens, original.spent.tokens);
    assert.equal(replayed.candidates()[1].proposer, "replay:scripted");
    await assert.rejects(replayed.step(), /no reply for this prompt \(g4-s\d\)/);
  });

  it("serves equal requests in the order asked, not the order answered, and shows how a new one differs", async () => {
    const path = newPath();
    let release;
    const slow = new Promise((resolve) => (release = resolve));
    const model = recordModel(
      scripted((_, index) => (index === 0 ? slow : "quick")),
      path,
    );
    const pending = said(model, "a\nb");
    await said(model, "a\nb");
    release("slow");
    await pending;
    const replay = replayModel(path);
    assert.deepEqual([await said(replay, "a\nb"), await said(replay, "a\nb")], ["slow", "quick"]);
    await assert.rejects(said(replay, "a\nb"), /answers 2 time/);
    await assert.rejects(said(replay, "a\nc"), /It has "c" where "b" stood/);
  });

  it("serves replies in order whatever is asked, keeping a follow-up for its conversation", async () => {
    const path = newPath();
    const model = recordModel(counting(), path);
    for (const texts of [["a"], ["a", "reply 0", "again"], ["b"], ["c"]]) await said(model, ...texts);
    const replay = replayModel(path, { match: "order" });
    const got = [];
    for (const texts of [["x"], ["y"], ["y", "reply 2", "no"], ["x", "reply 0", "no"]])
      got.push(await said(replay, ...texts));
    assert.deepEqual(got, ["reply 0", "reply 2", "reply 3", "reply 1"]);
    await assert.rejects(said(replay, "z"), /4 of its 4 are used/);
  });

  it("keeps tool calls, and neither the key nor the provider's reasoning", async () => {
    const [path, apiKey] = [newPath(), "made-up-key-123"];
    const toolCalls = [{ id: "c1", name: "add", input: { a: 1 } }];
    const server = await startModelServer([
      { text: `Yours is ${apiKey}.`, thinking: "private plan", toolCalls },
      { status: 401, text: `Bad key ${apiKey}` },
    ]);
    try {
      const model = recordModel({ name: "m", baseURL: server.url, protocol: "anthropic", apiKey }, path);
      await said(model, "a");
      await assert.rejects(said(model, "b"), { kind: "auth" });
    } finally {
      await server.close();
    }
    assert.doesNotMatch(readFileSync(path, "utf8"), /made-up|private plan/);
    const { message } = await replayModel(path).complete(ask("a"));
    assert.deepEqual(message, { role: "assistant", text: "Yours is [key].", toolCalls });
    await assert.rejects(said(replayModel(path), "b"), { kind: "auth", message: /^Replayed: / });
  });

  it("goes on after a line that a kill cut short, and in a file that an editor saved", async () => {
    const path = newPath();
    const live = counting();
    await said(recordModel(live, path), "é");
    appendFileSync(path, '{"at":1,"requ');
    assert.equal(await said(replayModel(path), "é"), "reply 0");
    await said(recordModel(live, path), "b");
    writeFileSync(path, `\ufeff${readFileSync(path, "utf8").trim().replaceAll("\n", "\r\n\r\n")}`, "utf16le");
    await said(recordModel(live, path), "c");
    const replay = replayModel(path);
    assert.deepEqual(await Promise.all([..."cbé"].map((text) => said(replay, text))), [
      "reply 2",
      "reply 1",
      "reply 0",
    ]);
  });

  it("refuses what is not its recording, and leaves the file alone", () => {
    const path = join(scratch(), "replies.jsonl");
    assert.throws(() => replayModel(path), /There is no file/);
    const header = '{"format":"evosage-recording","version":1,"model":"other"}\n';
    for (const [text, message] of [
      ["my notes", /not a recording/],
      [header.replace("1", "2"), /version 2/],
      [`${header}\n{oops\n`, /line 3: it is not JSON/],
      [`${header}{"at":1,"request":{"messages":[]}}\n`, /line 2: expected either/],
      [header, /a recording of other/],
    ] as const) {
      writeFileSync(path, text);
      assert.throws(() => recordModel(counting(), path), message);
      assert.equal(readFileSync(path, "utf8"), text);
    }
  });
});
