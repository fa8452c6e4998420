// Each fixture was written by the code that brought its format, and is never written again.
import assert from "node:assert/strict";
import { cpSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scriptedModel } from "../../lib/agent/scripted.js";
import { lentTo } from "../../lib/agent/workspace/copies.js";
import { sha256 } from "../../lib/base/hash.js";
import { findPython } from "../../lib/sandbox/native/runtimes.js";
import { connect } from "../../lib/store/database.js";
import { opener, read } from "../support/agents.js";
import { bash } from "../support/git.js";
import { setVariables } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";

const fixture = (name) => fileURLToPath(new URL(`../fixtures/formats/${name}`, import.meta.url));
const written = JSON.parse(read(fixture("agent-3.json")));

/** Git keeps no modes, and the record of changes does. */
function copyOf(name: string): string {
  const dir = realpathSync(scratch());
  cpSync(fixture(name), dir, { recursive: true });
  bash(dir, "chmod -R go-w .");
  return dir;
}

describe("an agent's stored (scripted model)", () => {
  const open = opener();
  // Copies of a fixture share an account, and other tests expect its first totals.
  let restore;
  before(() => (restore = setVariables({ XDG_STATE_HOME: scratch() })));
  after(() => restore());
  const model = (version: number) => scriptedModel(fixture(`agent-script-${version}.json`));

  it("changes of version 1 give their patch, and are undone around a person's edit", async () => {
    const agent = await open({ dir: copyOf("agent-3"), model: model(3) });
    assert.deepEqual([agent.changes(), agent.diff()], [written.changes, written.diff]);
    assert.deepEqual(JSON.parse(JSON.stringify(agent.events().slice(0, written.events.length))), written.events);
    bash(agent.workspace, "sed -i s/three/THREE/ note.txt");
    assert.deepEqual(await agent.undo(), { undone: ["new.txt", "note.txt", "old.txt"], kept: [] });
    assert.equal(bash(agent.workspace, "cat *.txt"), "one\ntwo\nTHREE\nold\n");
  });

  it("changes of a later version are refused", async () => {
    const dir = copyOf("agent-3");
    const file = connect(join(dir, "changes.db"));
    assert.equal(file.pragma("user_version", { simple: true }), 1);
    file.pragma("user_version = 99");
    file.close();
    await assert.rejects(open({ dir, model: model(3) }), /changes\.db.*99/s);
  });

  it("copy of version 1 borrows what it was lent, unless that was replaced", () => {
    const dir = copyOf("agent-3");
    const [copy, workspace, path] = ["copies/t-1", "workspace", "workspace/packages"].map((name) => join(dir, name));
    const [text, inode] = [read(`${copy}.json`), `${statSync(path, { bigint: true }).ino}`];
    const lentWith = (from: RegExp, to: string) => {
      writeFileSync(`${copy}.json`, text.replace(from, to));
      return lentTo(copy, workspace);
    };
    assert.deepEqual(lentWith(/"\d+"/, `"${inode}"`), [{ path, inode }]);
    assert.deepEqual(lentWith(/"\d+"/, '"0"'), []);
    assert.throws(() => lentWith(/"version":1/, '"version":2'), /upgrade evosage/);
  });

  it("layer of version 1 has its programs, and its setup is not run again", async () => {
    // A layer is named for its place and its Python. The fixture has the parts that hold no path.
    const [dir, { executable, version }] = [copyOf("agent-3"), findPython()];
    const layers = join(dir, "layers");
    const root = join(layers, sha256(JSON.stringify([1, layers, executable, version])).slice(0, 12));
    cpSync(fixture("layer-1"), root, { recursive: true });
    bash(root, "sed -i s/Hello/Kept/ packages/bin/greet");
    const agent = await open({ dir, model: model(3), setup: written.setup });
    await agent.run("Greet.");
    assert.match(agent.calls().findLast(({ name }) => name === "shell")!.result!, /^Kept\./);
  });

  for (const [version, note] of [
    [1, "second"],
    [2, "the agent's"],
  ] as const) {
    it(`folder agent-${version}, which has no record of changes, goes on and undoes what is new`, async () => {
      const agent = await open({ dir: copyOf(`agent-${version}`), model: model(version) });
      assert.deepEqual(agent.changes(), []);
      assert.equal((await agent.run("Go on.")).status, "done");
      assert.deepEqual(await agent.undo(), { undone: ["note.txt"], kept: [] });
      assert.equal(read(agent.workspace, "note.txt"), note);
    });
  }
});
