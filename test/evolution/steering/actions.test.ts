import assert from "node:assert/strict";
import { closeRuns, curveTask, programOf, start } from "../../support/tasks.js";

const childrenOf = (run, id, generation) =>
  run.candidates().filter((each) => each.parents[0] === id && each.generation === generation);

describe("steering by hand", () => {
  afterEach(closeRuns);

  it("records an edit with its parent and note, and lets it breed though it is worse", async () => {
    const run = await (await start()).until({ generation: 2 });
    const parent = run.best();
    const child = await run.edit(parent.id, programOf("x - 1000"), { note: "worse on purpose" });
    const { origin, parents, note, generation } = child;
    assert.deepEqual(
      { origin, parents, note, generation },
      { origin: "human", parents: [parent.id], note: "worse on purpose", generation: 2 },
    );
    assert.ok(child.score < -3000);
    assert.ok(childrenOf(await run.step(), child.id, 3).length > 0);
  });

  it("gives every edit a child, even more edits than a batch has slots", async () => {
    const run = await start(curveTask(), { batch: 2 });
    const added = await Promise.all([1, 2, 3].map((k) => run.inject(programOf(`x - ${k}00`))));
    await run.step();
    assert.deepEqual(
      added.map(({ id }) => childrenOf(run, id, 1).length),
      [1, 1, 1],
    );
  });

  it("returns the same candidate for a repeated edit or injection, and refuses one that changes nothing", async () => {
    const run = await start();
    const { id, code } = run.best();
    const act = async () => [await run.edit(id, (text) => text.replace("1.5", "x")), await run.inject(programOf("7"))];
    const first = await act();
    await run.step();
    assert.deepEqual(await act(), first);
    assert.equal(run.candidates().filter(({ origin }) => origin === "human").length, 2);
    await assert.rejects(
      run.edit(id, (text) => text.replace("absent", "x")),
      /changes nothing/,
    );
    await assert.rejects(run.edit(id, code.replaceAll("\n", "\r\n")), /changes nothing/);
    await assert.rejects(
      run.edit(id, () => {}),
      /as a string, but gave undefined/,
    );
    await assert.rejects(run.edit("nope", "x"), /no candidate "nope"/);
  });

  it("keeps the best of a generation as it was before later edits", async () => {
    const run = await (await start()).step();
    const before = run.best();
    const exact = await run.inject(programOf("x * x + Math.PI"));
    assert.deepEqual([run.best().id, run.best({ generation: 1 }).id], [exact.id, before.id]);
  });

  it("records a broken edit, which does not breed", async () => {
    const run = await start();
    const broken = await run.edit(run.best().id, programOf("x +"));
    assert.deepEqual([broken.status, broken.score], ["syntax", null]);
    assert.equal(childrenOf(await run.step(), broken.id, 1).length, 0);
    await assert.rejects(run.pin(broken.id), /failed \(syntax\)/);
  });

  it("breeds a pinned program in every generation until it is unpinned", async () => {
    const run = await start(curveTask(), { batch: 8, features: [] });
    const poor = await run.inject(programOf("x - 1000"));
    await run.step();
    await run.pin(poor.id);
    await run.until({ generation: 3 });
    assert.ok(run.elites().some(({ id }) => id === poor.id));
    await run.unpin(poor.id);
    await run.step();
    assert.deepEqual(
      [2, 3, 4].map((generation) => childrenOf(run, poor.id, generation).length),
      [2, 2, 0],
    );
  });

  it("takes a banned program out of the search, brings back those it displaced, and can undo that", async () => {
    const run = await (await start()).until({ generation: 2 });
    const before = run.elites();
    const cheat = await run.inject(programOf("x * x + Math.PI"));
    await run.step();
    await run.ban(cheat.id, { descendants: true });
    await run.ban(cheat.id);
    assert.equal(run.events().filter(({ kind }) => kind === "ban").length, 1);
    assert.ok(run.best().score >= before[0].score);
    assert.ok(run.elites().every(({ id, parents }) => id !== cheat.id && !parents.includes(cheat.id)));
    await run.step();
    assert.ok(run.candidates().every(({ generation, parents }) => generation < 4 || !parents.includes(cheat.id)));
    await run.unban(cheat.id);
    assert.equal(run.best().score, 0);
  });

  it("refuses to ban the last working program", async () => {
    const run = await start();
    await assert.rejects(run.ban(run.best().id), /no working program/);
  });
});
