import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { isUnfinished } from "../../lib/evolution/proposers/prompting/reply.js";
import { ManualModel } from "../../lib/models/manual.js";
import { eventually } from "../support/eventually.js";
import { scratch } from "../support/scratch.js";
import { adding } from "../support/scripted.js";
import { closeRuns, curveTask, programOf, start } from "../support/tasks.js";

describe("the manual model", () => {
  const { warn } = console;
  let told: string[];
  beforeEach(() => {
    told = [];
    console.warn = (line) => told.push(line);
  });
  afterEach(async () => {
    await closeRuns();
    console.warn = warn;
  });

  const open = (options = {}) => start(curveTask(), { model: "manual", batch: 1, ...options });
  const asked = async (run, count = 1) => {
    await eventually(() => run.questions().length === count);
    return run.questions();
  };
  const replyPath = (run, id) => join(run.dir, "manual", `${id}.reply.md`);

  it("shows and saves the prompt, asks again after a bad reply, and costs nothing", async () => {
    const run = await open({ budget: { usd: 0, tokens: 0, calls: 0 } });
    const counts = [0];
    run.on("change", () => run.questions().length !== counts.at(-1) && counts.push(run.questions().length));
    const { system, user } = run.preview();
    const step = run.step();
    const [first] = await asked(run);
    assert.deepEqual(first, { id: first.id, system, messages: [{ role: "user", text: user }] });
    assert.match(inspect(run.questions()), /^\[\s+Question g1-s0-\w+ of [\d,]+ characters.*\s+\]$/);
    const path = join(run.dir, "manual", `${first.id}.prompt.md`);
    assert.equal(readFileSync(path, "utf8"), `${system}\n\n---\n\n${user}\n`);
    assert.ok(told[0].includes(path) && told[0].split("\n").length === 3);

    assert.throws(() => run.answer("../run", "x"), /no question \.\.\/run\. Waiting: g1-s0-/);
    assert.throws(() => run.answer(first.id, " "), /not empty/);
    run.answer(first.id, "I do not know.");
    run.answer(first.id, "I do not know.");
    assert.throws(() => run.answer(first.id, "Or do I?"), /another reply already/);
    const [second] = await asked(run);
    assert.match(told[1], /could not be used/);
    run.answer(second.id, adding(7));
    await step;
    assert.match(run.candidates()[1].code, /return 7 \+ x/);
    assert.deepEqual(counts, [0, 1, 0, 1, 0]);
    assert.deepEqual({ ...run.spent, seconds: 0 }, { usd: 0, tokens: 0, calls: 0, seconds: 0 });
  });

  it("ends the wait at an interrupt, and gives replies saved meanwhile to the right slots of equal prompts", async () => {
    const options = { batch: 3, prompt: { edit: () => ({ system: "Same.", user: "Same." }) } };
    const run = await open(options);
    const step = run.step();
    const [a, b, c] = await asked(run, 3);
    run.answer(a.id, adding(1));
    await eventually(() => run.exchanges().length === 1);
    process.listeners("SIGINT").at(-1)("SIGINT");
    await assert.rejects(step, /Interrupted/);
    assert.deepEqual(run.questions(), []);
    run.answer(c.id, adding(3));
    await run.close();
    writeFileSync(replyPath(run, b.id), adding(2));

    const again = await (await open({ ...options, dir: run.dir })).step();
    assert.deepEqual(
      again.candidates().map(({ code }) => /return (\w)/.exec(code)[1]),
      ["x", "1", "2", "3"],
    );
  });

  it("says so when a hand edit waits for a reply, also after a reopening", async () => {
    const { dir } = await open();
    const run = (await open({ dir })).start({ generation: 1 });
    const hint = run.hint("Before the question.");
    const [{ id }] = await asked(run);
    const injection = run.inject(programOf("x * x"));
    const notices = () => told.filter((line) => /your change waits/.test(line) && line.includes(replyPath(run, id)));
    await eventually(() => notices().length > 0);
    await run.pause();
    await hint;
    assert.equal((await injection).origin, "human");
  });

  it("has no questions with another model", async () => {
    assert.deepEqual((await (await start()).step()).questions(), []);
  });

  describe("reply files", () => {
    const ask = () => {
      const model = new ManualModel(scratch(), { isUnfinished, pollSeconds: 0.01 });
      const reply = model.complete({ messages: [{ role: "user", text: "Well?" }] });
      return { model, reply, stem: join(model.folder, model.questions()[0].id) };
    };

    for (const [ending, bytes] of [
      [".reply.md", Buffer.from("\ufeffé\r\nb")],
      [".Reply.TXT", Buffer.from("\ufeffé\r\nb", "utf16le")],
      [".reply.md.txt", Buffer.from("\ufeffé\rb", "utf16le").swap16()],
    ] as const) {
      it(`reads ${ending} as people save it`, async () => {
        const { reply, stem } = ask();
        writeFileSync(stem + ending, bytes);
        assert.equal((await reply).message.text, "é\nb");
      });
    }

    it("waits on a file that is empty, blank, not text or half-written", async () => {
      const { model, reply, stem } = ask();
      const path = `${stem}.reply.md`;
      for (const blank of ["", "\ufeff \n"]) {
        writeFileSync(path, blank);
        await sleep(60);
      }
      for (const [content, reason] of [
        [Buffer.from([0xe9, 0x20]), /Save it as UTF-8/],
        ["x".repeat(5 << 20), /limit of 4 MB/],
        ["```ts\nreturn", /ends inside/],
        [adding(1).slice(0, 30), /ends inside/],
      ] as const) {
        told.length = 0;
        writeFileSync(path, content);
        await eventually(() => told.length > 0);
        assert.match(told[0], reason);
      }
      assert.equal(model.questions().length, 1);
      appendFileSync(path, adding(1).slice(30));
      assert.equal((await reply).message.text, adding(1));
    });
  });
});
