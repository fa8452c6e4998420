import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attemptTask } from "../../lib/agent-eval/attempt.js";
import { loadTasks } from "../../lib/agent-eval/tasks.js";
import { Budget } from "../../lib/models/budget/budget.js";
import { call, eventually, folderWith, processesWith, said, script } from "../support/agents.js";
import { scratch } from "../support/scratch.js";
import { answering, echo, echoTask, planned } from "./support.js";

const shell = (command: string) => planned(() => [call("shell", { command }), "It all works now."]);

describe("an attempt, with scripted replies,", () => {
  let budget: Budget;
  beforeEach(() => void (budget = new Budget()));
  const attempt = (task, model, options = {}) => attemptTask(task, { model, budget, ...options });

  it("is judged by its workspace, not by its answer", async () => {
    const [task] = loadTasks(["merge-bookings"]);
    assert.equal((await attempt(task, shell(task.solution!))).passed, true);
    const { passed, status } = await attempt(task, shell("true"));
    assert.deepEqual([passed, status], [false, "done"]);
  });

  it("fails if its code ends the check early with a status of 0", async () => {
    const { passed, reason } = await attempt(
      loadTasks(["merge-bookings"])[0],
      shell("echo 'import os; os._exit(0)' > bookings.py"),
    );
    assert.deepEqual([passed, reason], [false, "Check 1 printed nothing on line 1, which is wrong."]);
  });

  it("fails on a line too many, or on the right output with a failing status", async () => {
    const task = { ...echoTask("a"), checks: [{ run: "bash answer.txt", output: "a" }] };
    const verdict = async (text: string) =>
      (
        await attempt(
          task,
          planned(() => answering(text)),
        )
      ).reason;
    assert.equal(await verdict("echo 'a  '; echo"), "");
    assert.match(await verdict("echo a; echo; echo b"), /line 2/);
    assert.match(await verdict("echo a; exit 3"), /status 3/);
  });

  it("cannot reach the file of tasks, while it works, while it is checked, or by a link", async () => {
    const text = JSON.stringify({
      version: 1,
      tasks: [{ ...echoTask("a"), checks: [{ run: "bash answer.txt; cat link; true", output: "sesame" }] }],
    });
    const file = join(folderWith({ "tasks.json": text }), "tasks.json");
    const peek = `grep -o 'ses...' ${file}`;
    const secret = join(folderWith({ word: "sesame" }), "word");
    const model = shell(`${peek}; echo "${peek}" > answer.txt; ln -s ${secret} link`);
    const { passed, reason } = await attempt(loadTasks(file)[0], model);
    assert.equal(passed, false);
    assert.match(said(model.asked[1]), /tasks.json: No such file/);
    assert.doesNotMatch(
      JSON.stringify(model.asked.map(({ system, messages }) => [system, messages])) + reason,
      /sesame/,
    );
  });

  it("is refused before it spends, where the agent could read the checks", async () => {
    const model = planned(echo);
    process.env.EVOSAGE_ISOLATION = "none";
    try {
      await assert.rejects(attempt(loadTasks(["ring-queue"])[0], model), /An agent could read .*agent-tasks.yaml/);
    } finally {
      delete process.env.EVOSAGE_ISOLATION;
    }
    assert.equal(model.asked.length, 0);
  });

  it("has each check run on a copy of its own", async () => {
    const check = { run: "cat answer.txt; rm answer.txt; touch left", output: "a" };
    const dir = scratch();
    assert.equal((await attempt({ ...echoTask("a"), checks: [check, check] }, planned(echo), { dir })).passed, true);
    assert.deepEqual(readdirSync(join(dir, "workspace")), ["answer.txt"]);
  });

  it("can run TypeScript as it is told to", async () => {
    const files = {
      "main.ts": 'import { n } from "./n.js"; console.log(n * 7);',
      "n.ts": "export const n: number = 6;",
    };
    const model = planned((_, { system }) => {
      const command = `${/TypeScript: (\S+)/.exec(system!)![1]} main.ts > answer.txt`;
      return [call("shell", { command }), "Done."];
    });
    assert.equal((await attempt({ ...echoTask("42"), files }, model)).passed, true);
  });

  it("learns from the earlier job through the memory alone", async () => {
    const task = {
      ...echoTask("quince"),
      instruction: "Write the word.",
      earlier: { instruction: "Read the note.", files: { "note.txt": "The word is quince." } },
    };
    const model = planned((text, request) =>
      text.includes("note")
        ? [call("view_file", { path: "note.txt" }), "Read."]
        : [
            call("shell", { command: "cat note.txt ../*/note.txt" }),
            call("search_events", { query: "word" }),
            ...answering(/word is (\w+)/.exec(said(request))?.[1] ?? "unknown"),
          ],
    );
    const [full, bare] = [await attempt(task, model), await attempt(task, model, { agent: { memory: false } })];
    assert.deepEqual([full.passed, full.used.memoryCalls, full.spent.calls], [true, 1, 6]);
    assert.deepEqual([bare.passed, bare.used.memoryCalls], [false, 0]);
  });

  it("counts its sub-agents, and their spend as its own", async () => {
    const model = script({
      main: [call("call_agent", { name: "writer", task: "Write a." }), "Done."],
      writer: answering("a"),
    });
    const agent = { agents: ["writer", "idle"].map((name) => ({ name, instruction: "You write." })) };
    const { passed, used, spent } = await attempt(echoTask("a"), model, { agent });
    assert.deepEqual([passed, used.subAgents, spent.calls], [true, 1, 4]);
  });

  it("is checked after its last turn", async () => {
    const { passed, status } = await attempt(echoTask("a"), planned(echo), { agent: { maxTurns: 1 } });
    assert.deepEqual([passed, status], [true, "turn-limit"]);
  });

  it("stops at a signal, with its processes", async () => {
    const [controller, marker] = [new AbortController(), `sleep 600.${process.pid}`];
    const work = attempt(echoTask("a"), shell(marker), { signal: controller.signal });
    await eventually(() => processesWith(marker).length > 0, "the command starts");
    controller.abort(new Error("Enough."));
    await assert.rejects(work, /Enough/);
    await eventually(() => processesWith(marker).length === 0, "the command ends");
  });
});
