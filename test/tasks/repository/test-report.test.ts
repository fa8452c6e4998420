import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describeLosses, readTests } from "../../../lib/tasks/repository/test-report.js";
import { scratch } from "../../support/scratch.js";
import { write } from "./support.js";

const mocha = fileURLToPath(new URL("../../../node_modules/mocha/bin/mocha.js", import.meta.url));
const JS = 'it("good", () => {}); it("bad", () => { throw new Error("why"); }); it.skip("skipped", () => {});';
const PYTHON = `import logging, unittest
class T(unittest.TestCase):
    def test_good(self): logging.warning("between its name and its verdict")
    def test_bad(self): self.fail("why")
    @unittest.skip("")
    def test_skipped(self): pass
`;

describe("the names of tests", () => {
  for (const [runner, files, [command, ...args]] of [
    ["mocha", { "a.cjs": JS }, [process.execPath, mocha, "a.cjs"]],
    ["node --test", { "a.cjs": `const { it } = require("node:test"); ${JS}` }, [process.execPath, "--test", "a.cjs"]],
    ["unittest", { "test_a.py": PYTHON }, ["python3", "-m", "unittest", "-v"]],
  ] as const) {
    it(`are read from what ${runner} prints`, () => {
      const cwd = scratch();
      write(cwd, files);
      const { stdout, stderr } = spawnSync(command, args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH } });
      const { passed, failed } = readTests(`${stdout}\n${stderr}`);
      assert.deepEqual(
        [...passed.keys()].map((name) => /good/.test(name)),
        [true],
      );
      assert.ok([...failed].some((name) => /bad/.test(name)));
    });
  }

  it("come back in every runner's form, whatever the times, colours and line ends, and each loss is named", () => {
    const forms = [
      [(name) => `PASSED a.py::${name}`, (name) => `FAILED a.py::${name} - assert 1 == 2`],
      [(name) => `test ${name} ... ok`, (name) => `test ${name} ... FAILED`],
      [(name, n) => `ok ${n} - ${name}`, (name, n) => `not ok ${n} - ${name}`],
      [(name, n) => `  \x1b[32m✓\x1b[0m ${name} (${n} ms)`, (name) => `  ✕ ${name}`],
      [(name, n) => `--- PASS: ${name} (0.${n}s)`, (name) => `--- FAIL: ${name} (0.00s)`],
    ];
    const names = fc.uniqueArray(fc.stringMatching(/^t_[a-z_]{1,12}$/), { minLength: 1, maxLength: 8 });
    const property = fc.property(
      fc.constantFrom(...forms),
      names,
      fc.nat(),
      fc.constantFrom("\n", "\r\n"),
      ([good, bad], all, n, end) => {
        const broken = all[n % all.length];
        const { passed } = readTests(all.map((name) => good(name, n)).join(end));
        assert.equal(passed.size, all.length);
        assert.equal(describeLosses(passed, all.map((name) => good(name, n + 1)).join(end)), null);
        const losses = describeLosses(passed, all.map((name) => (name === broken ? bad : good)(name, n)).join(end));
        assert.match(losses!, new RegExp(`^the test (a.py::)?${broken} fails`));
      },
    );
    fc.assert(property, { seed: 1 });
  });
});
