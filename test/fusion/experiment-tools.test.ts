import assert from "node:assert/strict";
import { join } from "node:path";
import { openRun } from "../../lib/evolution/evolve.js";
import { experimentTools } from "../../lib/fusion/experiment-tools.js";
import { acquireLock } from "../../lib/store/lock.js";
import { replay } from "../../lib/tasks/restore.js";
import { call, opener, resultOf, script } from "../support/agents.js";
import { scratch } from "../support/scratch.js";
import { scripted } from "../support/scripted.js";
import { closeRuns, curveTask, eventually, programOf, start, tracked, warningsOf } from "../support/tasks.js";

const curve = curveTask({ heldOut: () => 987654, finalTest: () => 123456 });
const name = "first";
const begin = call("start_experiment", { name, task: "curve" });
const step = (generation) => call("step_experiment", { name, generation });
const edit = (old, text) => call("edit_experiment", { name, old, new: text, note: "a guess" });

describe("experimentTools (scripted replies)", function () {
  this.timeout(120_000);
  const open = opener();
  afterEach(closeRuns);
  const setUp = async (turns, options: any = {}, agentOptions = {}) => {
    const dir = options.dir ?? scratch();
    const tools = experimentTools({ tasks: { curve }, dir, batch: 4, workers: 1, ...options });
    const model = script({ main: [...turns, "Done."] });
    const agent = await open({ model, tools, ...agentOptions });
    const result = await agent.run("Experiment.");
    return { agent, model, result, folder: join(dir, "curve", name) };
  };

  it("start, edit, step and inspect a run, as an agent and blind to held-out scores", async () => {
    const turns = [begin, edit("x * 1.5", "x * x"), step(2), call("inspect_experiment", { name })];
    const { agent, folder } = await setUp([...turns, call("final_test", { name, id: "any" })]);
    const run = tracked(await openRun(folder));
    const edited = run.candidates()[1];
    assert.deepEqual([edited.origin, edited.operator, edited.note], ["agent", "edit", "a guess"]);
    assert.equal(edited.code, programOf("x * x"));
    assert.equal(run.candidates()[2].parents[0], edited.id);
    assert.ok(run.candidates().every(({ origin }) => origin !== "human"));
    const shown = JSON.parse(resultOf(agent, "main.4.1"));
    assert.deepEqual([shown.files["main.ts"], shown.run.generation], [run.best().code, 2]);
    assert.equal(run.best().heldOut!.score, 987654);
    assert.doesNotMatch(JSON.stringify(agent.context()), /987654|123456/);
    assert.match(resultOf(agent, "main.5.1"), /no tool final_test/);
    assert.deepEqual((await replay(folder, { task: curve })).differences, []);
  });

  it("show held-out and final scores where allowed, and record the look", async () => {
    const { id } = (await start(curve)).best();
    const { agent, folder } = await setUp([begin, call("final_test", { name, id })], {
      heldOut: true,
      finalTest: true,
    });
    assert.match(resultOf(agent, "main.1.1"), /987654/);
    assert.match(resultOf(agent, "main.2.1"), /123456/);
    assert.equal(
      (
        tracked(await openRun(folder))
          .events()
          .at(-1) as any
      ).note,
      "by the agent main",
    );
  });

  it("hold agent and run to one budget, of which the run keeps a copy", async () => {
    const proposer = scripted();
    let made;
    await warningsOf(
      async () => (made = await setUp([begin, step(10)], { model: proposer }, { budget: { calls: 7 } })),
    );
    assert.deepEqual([made.result.status, made.model.asked.length, proposer.prompts.length], ["budget", 2, 5]);
    assert.equal(made.agent.spent.calls, 7);
    const run = await start(curve, { dir: made.folder, model: proposer });
    assert.deepEqual([run.budget.limits, run.spent.calls], [{ calls: 7 }, 7]);
    await assert.rejects(run.step(), /budget of 7 calls/);
  });

  it("stop the run when the agent is closed, and go on with it when the agent does", async () => {
    let isAsked = false;
    const silent = scripted(() => new Promise(() => (isAsked = true)) as any);
    const [dir, own, model] = [scratch(), scratch(), script({ main: [begin, step(1), "Done."] })];
    const openWith = (proposer) =>
      open({ dir: own, model, tools: experimentTools({ tasks: { curve }, dir, batch: 1, model: proposer }) });
    const first = await openWith(silent);
    const work = first.run("Experiment.");
    await eventually(() => isAsked);
    await first.close();
    assert.equal((await work).status, "interrupted");
    const second = await openWith(scripted());
    assert.equal((await second.run()).status, "done");
    assert.deepEqual([JSON.parse(resultOf(second, "main.2.1")).generation, model.asked.length], [1, 3]);
  });

  it("close a run that opens only after the agent has been closed", async () => {
    let [release, isOpened]: any[] = [];
    const slow = curveTask({ evaluate: () => (release ? 1 : new Promise((resolve) => (release = () => resolve(1)))) });
    const [dir, { budget }] = [scratch(), await start()];
    const tools = experimentTools({ tasks: { curve: slow }, dir, workers: 1 }).map((tool) => ({
      ...tool,
      run: (input, context) => Promise.resolve(tool.run(input, context)).finally(() => (isOpened = true)),
    }));
    const agent = await open({ model: script({ main: [begin] }), tools, budget });
    const work = agent.run("Experiment.");
    await eventually(() => release);
    await Promise.all([agent.close(), work]);
    release();
    await eventually(() => isOpened);
    acquireLock(join(dir, "curve", name, "writer.lock"))();
  });

  it("draw on a run's budget, if that is the agent's", async () => {
    const { budget } = await start(curveTask(), { budget: { calls: 100 } });
    await setUp([begin, step(1)], { model: scripted() }, { budget });
    assert.equal(budget.spent.calls, 3 + 4);
  });

  it("keep to the tasks, limits and markers, and out of the workspace", async () => {
    const { agent } = await setUp(
      [
        call("start_experiment", { name, task: "other" }),
        call("start_experiment", { name: "../up", task: "curve" }),
        step(1),
        begin,
        step(3),
        call("start_experiment", { name: "second", task: "curve" }),
        edit("// EVOLVE-BLOCK-END", "// EVOLVE-BLOCK-END\nlet y;"),
        edit("absent", ""),
      ],
      { maxRuns: 1, maxGenerations: 2 },
    );
    const expected = [
      /Wrong arg/,
      /lowercase/,
      /no experiment first/,
      /elites/,
      /<=2/,
      /limit of 1/,
      /outside its/,
      /0 times/,
    ];
    expected.forEach((pattern, i) => assert.match(agent.calls()[i].result!, pattern));
    const workspace = scratch();
    const inside = await setUp([begin], { dir: join(workspace, "runs") }, { workspace });
    assert.match(resultOf(inside.agent, "main.1.1"), /apart from the agent's workspace/);
    assert.throws(() => experimentTools({ tasks: { curve }, dir: "x", budget: {} } as any), /give it to createAgent/);
  });

  it("do not quote a held-out score when the evaluator has changed", async () => {
    const dir = scratch();
    await setUp([begin], { dir });
    const { agent } = await setUp([step(1)], { dir, tasks: { curve: curveTask({ heldOut: () => 1 }) } });
    assert.equal(resultOf(agent, "main.1.1"), "The task's evaluator has changed, so this experiment cannot go on.");
  });
});
