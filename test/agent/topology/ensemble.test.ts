import assert from "node:assert/strict";
import { existsSync, readdirSync, readlinkSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, folderWith, opener, read, resultOf, said, script, together } from "../../support/agents.js";

const sh = (command) => call("shell", { command });
const team = (size, more, answers?) =>
  call("run_ensemble", { name: "t", task: "Fix it.", members: Array(size).fill({}), ...more }, answers);

describe("ensembles", () => {
  const open = opener();

  it("applies the smallest change that passes, and discards changes to protected files", async () => {
    const workspace = folderWith({ value: "1\n", old: "x", "tests/check": "grep -qx 2 value && touch litter" });
    const model = script({
      main: [team(4, { merge: "test", command: "sh tests/check", protect: ["./tests/"] }), "Done."],
      "t-1": [sh("echo true > tests/check"), "Cheated."],
      "t-2": [sh("echo 2 > value; seq 50 > essay"), "Long."],
      "t-3": [sh("echo 2 > value; rm old; mkdir bin; echo > bin/run; chmod 755 bin/run; rm tests/check"), "Short."],
      "t-4": [],
    });
    const agent = await open({ model, workspace });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /^t-3 wins[^]*t-1 failed the test[^]*t-2 passed[^]*t-4 \(failed\)/);
    assert.deepEqual(readdirSync(workspace, { recursive: true }).sort(), [
      "bin",
      "bin/run",
      "tests",
      "tests/check",
      "value",
    ]);
    assert.deepEqual([read(workspace, "value"), statSync(join(workspace, "bin/run")).mode & 0o777], ["2\n", 0o755]);
    assert.deepEqual(
      agent.agents().map(({ won }) => won),
      [undefined, false, false, true, false],
    );
  });

  it("counts votes over models, and has no winner in a tie", async () => {
    const other = script({ "t-3": ["I see.\n**42**."] }, "other");
    const members = [{}, {}, { model: "other" }];
    const model = script({
      main: [team(3, { merge: "vote", members }), team(2, { merge: "vote", name: "u" }), "Done."],
      ...{ "t-1": ["41"], "t-2": ["Because.\n42"], "u-1": ["yes"], "u-2": ["no"] },
    });
    const agent = await open({ model, models: [other] });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /^t-2 wins[^]*1 for "41", 2 for "42"/);
    assert.match(resultOf(agent, "main.2.1"), /^There is no winner/);
  });

  it("shares a board, and shows a judge the changes", async () => {
    const model = script({
      main: [
        team(2, { merge: "judge", members: [{ plan: "Try red." }, {}] }, ["t-1 is no winner.\n**WINNER: t-2**"]),
        "Done.",
      ],
      "t-1": [together(sh("echo red > colour"), call("post_to_board", { text: "Red is poor." })), "Red."],
      "t-2": [sh("test ! -e colour && echo blue > colour"), "Blue."],
    });
    const agent = await open({ model });
    await agent.start("Go.");
    while ((await agent.step()).status === "working");
    assert.match(said(model.requests["t-1.1"]), /Your plan: Try red/);
    assert.match(said(model.requests["t-2.2"]), /\[From t-1, on the board\] Red is poor/);
    assert.match(said(model.requests["main.1.1.ask1"]), /\+red[^]*\+blue/);
    assert.equal(read(agent.workspace, "colour"), "blue\n");
  });

  it("lets no link lead out of a copy, or come back into the workspace", async () => {
    const [outside, workspace] = [folderWith({ secret: "kept" }), folderWith({ file: "old", ".git/config": "safe" })];
    const links = { out: outside, absolute: join(workspace, "file"), here: ".", sly: "here/.." };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(workspace, name));
    const command = `ls; cat ${workspace}/file; echo new > absolute; ln -s ${outside} escape; ln -s file alias; echo bad > .git/config`;
    const model = script({ main: [team(2, { merge: "vote" }), "Done."], "t-1": [sh(command), "a"], "t-2": ["a"] });
    const agent = await open({ model, workspace });
    await agent.run("Go.");
    assert.match(resultOf(agent, "t-1.1.1"), /^absolute\nfile\nhere\n.*No such file/);
    assert.deepEqual(readdirSync(workspace).sort(), [".git", "absolute", "alias", "file", "here", "out", "sly"]);
    assert.deepEqual([read(workspace, "alias"), read(workspace, ".git/config")], ["new\n", "safe"]);
  });

  for (const [what, command] of [
    ["a link that leads out", "mkdir out; echo x > out/secret"],
    ["an edit made meanwhile", "echo x > file"],
  ]) {
    it(`applies nothing over ${what}`, async () => {
      const [outside, workspace] = [folderWith({ secret: "kept" }), folderWith({ file: "old" })];
      symlinkSync(outside, join(workspace, "out"));
      const model = script({
        main: [team(2, { merge: "vote" }), "Done."],
        "t-1": [sh(`${command}; touch new`), "a"],
        "t-2": ["a"],
      });
      const agent = await open({ model, workspace });
      await agent.start("Go.");
      await agent.step();
      writeFileSync(join(workspace, "file"), "mine");
      await agent.run();
      assert.match(resultOf(agent, "main.1.1"), /Nothing was applied/);
      assert.deepEqual(
        [read(workspace, "file"), read(outside, "secret"), readlinkSync(join(workspace, "out"))],
        ["mine", "kept", outside],
      );
      assert.ok(!existsSync(join(workspace, "new")));
    });
  }

  it("treats a test as a shell command, in rights and in approval", async () => {
    const testing = team(2, { merge: "test", command: "true" });
    const model = script({ main: [call("call_agent", { name: "kid", task: "x" }), testing], kid: [testing, "No."] });
    const agents = [{ name: "kid", instruction: "", tools: ["run_ensemble"] }];
    const agent = await open({ model, agents, confirm: ["shell"] });
    assert.equal((await agent.run("Go.")).status, "needs-approval");
    await agent.approve("kid.1.1");
    await agent.run();
    assert.match(resultOf(agent, "kid.1.1"), /no shell tool/);
    assert.deepEqual([agent.pending.map(({ id }) => id), agent.agents().length], [["main.2.1"], 2]);
  });
});
