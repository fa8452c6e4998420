import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { openSkills, type Skills } from "../../../lib/agent/skills/open.js";
import { Sandbox } from "../../../lib/sandbox/typescript/sandbox.js";
import { connect } from "../../../lib/store/database.js";
import { folder } from "../toolkits/support.js";
import { double, tally } from "./support.js";

const OPEN = new URL("../../../dist/agent/skills/open.js", import.meta.url).href;

/** Runs `body` in another process, with the library open as `skills`. */
async function elsewhere(dir, body, env = process.env) {
  const script = `const skills = await (await import("${OPEN}")).openSkills(${JSON.stringify(dir)}); ${body}`;
  return (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], { env })).stdout.trim();
}

describe("the skill library", () => {
  let skills: Skills;
  beforeEach(async () => (skills = await openSkills(folder())));
  afterEach(() => skills.close());
  const refuses = (changes, message) => assert.rejects(skills.add({ ...double, ...changes }), message);

  it("calls TypeScript, Python and shell with JSON, whatever they print", async () => {
    const examples = [{ input: ["a"], output: ["a"] }];
    const drafts = [
      {
        language: "typescript",
        code: 'import { same } from "./same.js";\nexport const echo = async (x) => (console.log("{"), same(x));',
        files: { "scripts/same.ts": "export const same = <T>(x: T) => x;" },
      },
      {
        language: "python",
        code: "from same import same\ndef echo(x):\n  print('{')\n  return same(x)",
        files: { "scripts/same.py": "def same(x): return x" },
      },
      { language: "shell", code: "echo '{' >&2\r\ncat\r\n" },
    ] as const;
    const input = { text: "é😀 $(id) '\"\n", list: [1.5, null, true], long: "x".repeat(1e6) };
    for (const draft of drafts) {
      await skills.add({ name: draft.language, description: "Echoes.", examples, ...draft });
      assert.deepEqual(await skills.call(draft.language, input), input);
    }
  });

  it("takes a candidate's text as it is, and gives it back for program.call", async () => {
    const code =
      "// EVOLVE-BLOCK-START\nexport function fit(item: number, room = 10) { return room - item; }\n// EVOLVE-BLOCK-END";
    const origin = { by: "evolution", candidate: "g3-s0" };
    const draft = {
      name: "fit",
      description: "Fits.",
      code,
      positional: ["item", "room"],
      examples: [{ input: { item: 3 }, output: 7 }],
    };
    const { tool, origin: kept } = await skills.add(draft, { origin });
    assert.deepEqual(kept, origin);
    const sandbox = new Sandbox({ workers: 1 });
    const source = { entry: tool!.entry, files: { [tool!.entry]: tool!.code } };
    const direct = await sandbox
      .run({ source }, (program) => program.call(tool!.function!, 4, 6))
      .finally(() => sandbox.close());
    assert.deepEqual([direct, await skills.call("fit", { item: 4, room: 6 })], [2, 2]);
  });

  it("refuses by static checks, and says what to repair", async () => {
    await refuses({ name: "Double It" }, /name: Use lower-case letters/);
    await refuses({ files: { "../x": "" } }, /relative path/);
    await refuses({ examples: [] }, /at least one example/);
    await refuses({ examples: [{ input: 1 }] }, /examples\[0\]: Give either output or error/);
    await refuses(
      { examples: [{ input: { n: "2" }, output: 4 }] },
      /does not fit the parameters: n: .*expected number/,
    );
    await refuses({ examples: [{ input: { n: NaN }, output: 4 }] }, /must be JSON, but holds NaN/);
    await refuses({ parameters: { type: "thing" } }, /not a JSON Schema/);
    await refuses({ code: "export function run( {\n" }, /main\.ts does not parse/);
    await refuses(
      { code: "export const a = () => 1, b = () => 2;" },
      /must export a function called run\. It has a, b/,
    );
    await refuses({ code: 'import pad from "left-pad"; export const run = () => pad();' }, /imports "left-pad"/);
    await refuses({ code: 'import net from "node:net"; export const run = () => net;' }, /profile has no network/);
    await refuses({ language: "python", code: "def run(x)\n  pass" }, /main\.py does not parse.*line 1/);
    await refuses({ language: "python", code: "import no_such_module\ndef run(x): pass" }, /imports no_such_module/);
    await refuses({ language: "shell", code: "if true; then" }, /main\.sh does not parse/);
    assert.deepEqual(skills.list(), []);
  });

  it("refuses by examples, and says how each went wrong", async () => {
    const examples = [{ input: { n: 1 }, output: { a: [1, 2] } }];
    await refuses(
      { examples, code: "export const run = () => ({ a: [1, 3] });" },
      /\{"n":1\}, result\.a\[1\] should be 2, but is 3/,
    );
    await refuses({ examples, code: "export const run = () => ({ a: [1, 2], b: 0 });" }, /result\.b should be nothing/);
    await refuses({ code: "export function run() {\n  throw new Error('no');\n}" }, /Error: no\n.*scripts\/main\.ts:2/);
    await refuses(
      { language: "python", code: "def run(x):\n  return 1 / 0" },
      /"scripts\/main\.py", line 2[^]*ZeroDivisionError/,
    );
    await refuses({ code: "export const run = () => 0 / 0;" }, /holds NaN/);
    await refuses({ code: "export const run = () => {};" }, /gave no result/);
    await refuses({ language: "shell", code: "echo four" }, /one JSON value.*"four\\n"/);
    await refuses({ language: "shell", code: "sleep 600", profile: { seconds: 0.2 } }, /ran for more than 0.2 s/);
    await refuses(
      {
        language: "python",
        code: "def run(x):\n  a = []\n  while True: a.append('x' * 10**6)",
        profile: { memoryMB: 32 },
      },
      /more than 32 MB/,
    );
    await refuses(
      { examples: [...double.examples, { input: { n: 0 }, error: "zero" }] },
      /should fail with "zero", but gave 0/,
    );
    await skills.add({
      ...double,
      examples: [
        { input: { n: 0.1 + 0.05 }, output: 0.3 },
        { input: {}, error: "expected number" },
      ],
    });
  });

  it("holds a new version to the earlier examples until they are withdrawn, and calls the current one", async () => {
    await skills.add(double);
    const triple = {
      ...double,
      code: "export const run = ({ n }) => 3 * n;",
      examples: [{ input: { n: 1 }, output: 3 }],
    };
    await assert.rejects(skills.add(triple), /\{"n":2\}, result should be 4, but is 6/);
    await assert.rejects(
      skills.add({ ...triple, examples: [{ input: { n: 2 }, output: 6 }] }),
      /expect 4 and 6.*withdraw/,
    );
    assert.equal(await skills.call("double", { n: 5 }), 10);
    assert.equal((await skills.add(triple, { withdraw: [{ n: 2 }] })).version, 2);
    assert.equal((await skills.add(double)).version, 1, "a cell that is run again");
    assert.equal(await skills.call("double", { n: 5 }), 15);
    assert.equal(readFileSync(join(skills.dir, "double/scripts/main.ts"), "utf8"), triple.code);
    skills.use("double", 1);
    assert.equal(await skills.call("double", { n: 5 }), 10);
    assert.deepEqual(
      skills.usage("double").map(({ version, input }) => [version, input]),
      [1, 2, 1].map((v) => [v, { n: 5 }]),
    );
    const database = connect(join(skills.dir, ".evosage/library.db"));
    assert.throws(() => database.exec("UPDATE versions SET files = '[]'"), /only ever added to/);
    database.pragma("user_version = 99");
    database.close();
    await assert.rejects(openSkills(skills.dir), /upgrade evosage/);
  });

  it("records failures with their input, and holds the next version to their right answers", async () => {
    await skills.add({
      ...double,
      code: "export function run({ n }) { if (n < 0) throw new Error('minus'); return n * n; }",
    });
    await assert.rejects(skills.call("double", { n: -1 }), /double \(version 1\) failed: Error: minus/);
    await assert.rejects(skills.call("double", { m: 1 }), /does not fit/);
    const reports = [0, 1].map(() => skills.report("double", { input: { n: 3 }, expected: 6 }));
    assert.equal(reports[0], reports[1]);
    skills.expect(skills.failures("double")[0].id, -2);
    assert.deepEqual(
      skills.failures("double").map(({ status, input, expected }) => [status, input, expected]),
      [
        ["error", { n: -1 }, -2],
        ["arguments", { m: 1 }, undefined],
        ["wrong", { n: 3 }, 6],
      ],
    );
    const next = (code) => skills.add({ ...skills.draft("double"), code });
    await assert.rejects(next("export const run = ({ n }) => 2 * Math.abs(n);"), /should be -2, but is 2/);
    assert.equal((await next(double.code)).tool!.examples.length, 3);
  });

  it("keeps state from call to call, undoes a failed call, and restores snapshots", async () => {
    await skills.add(tally);
    assert.equal(await skills.call("tally", 5), 5);
    const snapshot = await skills.snapshot("tally");
    await assert.rejects(skills.call("tally", -1), /exited with status 1/);
    assert.deepEqual(await Promise.all([1, 1, 1].map((n) => skills.call("tally", n))), [6, 7, 8]);
    await skills.restore("tally", snapshot);
    assert.equal(await skills.call("tally", 0), 5);
    await skills.restore("tally", 0);
    assert.equal(await skills.call("tally", 0), 0);
    await assert.rejects(skills.restore("tally", 7), /snapshots 0 to 1, not 7/);
  });

  it("gives an example a scratch workspace, and a call the real one", async () => {
    const workspace = folder();
    writeFileSync(join(workspace, "a"), "7");
    const examples = [{ input: {}, files: { a: "1" }, output: 1 }];
    const draft = {
      name: "take",
      description: "Empties a.",
      language: "shell",
      code: "cat a; : > a",
      examples,
      profile: { workspace: "write" },
    } as const;
    await skills.add(draft);
    await assert.rejects(skills.call("take"), /needs a workspace/);
    const other = await openSkills(skills.dir, { workspace });
    await other.add({ ...draft, description: "Takes a." });
    assert.deepEqual([await other.call("take"), readFileSync(join(workspace, "a"), "utf8")], [7, ""]);
    other.close();
  });

  it("searches by stems, with names first, and takes any text as a query", async () => {
    const add = (name, description) =>
      skills.add({ name, description, language: "shell", code: "echo 1", examples: [{ input: 1, output: 1 }] });
    await add("parse-date", "Reads a day.");
    await add("mail", "Sends a letter, with a date.");
    await add("sum", "Adds numbers.");
    const found = (query) => skills.search(query).map(({ name }) => name);
    assert.deepEqual(found("parsing dates"), ["parse-date", "mail"]);
    assert.deepEqual([found('" OR * NEAR( number'), found("the"), found("").length], [["sum"], [], 3]);
    assert.throws(() => skills.get("date"), /The nearest: parse-date, mail/);
  });

  it("loses no version, example or state to two processes at once", async () => {
    await skills.add(tally);
    const work = (n) => `for (const k of [${n}, ${n + 1}]) {
      await skills.add({ ...${JSON.stringify(tally)}, examples: [{ input: k, output: k }] });
      for (let i = 0; i < 5; i++) await skills.call("tally", 1);
    }`;
    await Promise.all([10, 20].map((n) => elsewhere(skills.dir, work(n))));
    assert.deepEqual(
      skills.versions("tally").map(({ tool }) => tool!.examples.length),
      [1, 2, 3, 4, 5],
    );
    assert.equal(await skills.call("tally", 0), 20);
  });

  it("runs a pure TypeScript tool where there is no bubblewrap, and refuses the rest with a hint", async () => {
    await Promise.all([skills.add(double), skills.add(tally)]);
    const body = `console.log(await skills.call("double", { n: 4 }), await skills.call("tally", 1).catch(String))`;
    assert.match(await elsewhere(skills.dir, body, { PATH: folder() }), /^8 .*apt install bubblewrap/);
    assert.deepEqual(skills.failures("tally"), []);
    const unwalled = await openSkills(skills.dir, { isolation: "none" });
    assert.deepEqual([await unwalled.call("tally", 3), await unwalled.call("double", { n: 1 })], [3, 2]);
    unwalled.close();
  });
});
