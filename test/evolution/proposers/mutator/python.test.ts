import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { checkEdit, findBlocks } from "../../../../lib/evolution/program/blocks.js";
import { mutator } from "../../../../lib/evolution/proposers/mutator/mutator.js";
import { python } from "../../../../lib/evolution/proposers/mutator/python/language.js";
import { Random } from "../../../../lib/base/random.js";
import { applyCuts, findCuts } from "../../../../lib/evolution/steering/simplify/cuts.js";
import { testPython } from "../../../support/python.js";
import { AWKWARD, block, PRIORITY } from "./python-programs.js";
import { children, request } from "./support.js";

/** What CPython's `check(code)` returns for each text, or the error that it raises. */
function inPython(check, codes) {
  const script = `import ast, json, sys, warnings
warnings.simplefilter("ignore")
${check}
def attempt(code):
    try: return check(code)
    except Exception as error: return f"{type(error).__name__}: {error} in\\n{code}"
json.dump([attempt(code) for code in json.load(sys.stdin)], sys.stdout)`;
  const options = { input: JSON.stringify(codes), encoding: "utf8", maxBuffer: 1e8 } as const;
  return JSON.parse(execFileSync(join(testPython(), "bin", "python"), ["-c", script], options));
}

const COMPILES = 'def check(code): compile(code, "main.py", "exec")';
const offspring = async (code, count, options = {}) =>
  (await children({ "main.py": code }, count, options)).flatMap(({ files }) => files?.["main.py"] ?? []);
const sitesOf = (code) => python.outline(code, findBlocks(code)).sites;
const variablesAt = (code, text) =>
  sitesOf(code)
    .find(({ expression }) => expression.text === text)!
    .variables()
    .map((variable) => variable.text)
    .sort();

describe("the mutator, on Python", function () {
  this.timeout(240_000);

  it("writes only what CPython compiles, within the markers and with every comment, down whole lineages", async () => {
    const proposer = mutator();
    const levels = new Set();
    const lineage = fc.asyncProperty(fc.constantFrom(...AWKWARD), fc.nat(), async (initial, seed) => {
      const family = [{ "main.py": initial }];
      for (let step = 0; step < 60; step++) {
        const random = new Random(seed, step);
        const parent = random.pick(family.slice(-3));
        const context = { inspirations: [random.pick(family)], stall: 20 * step, isFlat: step % 2 === 1 };
        const { files, operator }: any = await proposer.propose(request(parent, `${seed} ${step}`, context));
        assert.equal(checkEdit(parent, files), null);
        assert.deepEqual(new Set(files["main.py"].match(/#.*/g)), new Set(initial.match(/#.*/g)));
        levels.add(operator);
        family.push(files);
      }
      const last = family.at(-1)!;
      const shorter = findCuts(last).map((cut) => applyCuts(last, [cut]));
      const codes = [...family, ...shorter].map((files) => files["main.py"]);
      assert.deepEqual(inPython(COMPILES, codes).filter(Boolean).slice(0, 1), []);
    });
    await fc.assert(lineage, { seed: 6, numRuns: 12, endOnFailure: true });
    assert.deepEqual([...levels].sort(), ["constants", "crossover", "operators", "structure"]);
  });

  it("treats arrays element by element", async () => {
    const codes = await offspring(PRIORITY, 300, { stall: 300 });
    const shapes = `import numpy as np
def check(code):
    names = {}
    exec(code, names)
    np.broadcast_to(names["priority"](2.0, np.array([2.2, 3.0, 7.0])), (3,))`;
    const faults = inPython(shapes, codes).filter((fault) => fault && !fault.startsWith("ZeroDivision"));
    assert.deepEqual(faults, []);
    for (const name of ["np.maximum", "np.where(scores", "value = "]) assert.ok(codes.join().includes(name), name);
  });

  it("uses no name that the file lacks, or that has no value yet", async () => {
    const code = block(`def f(x, y):
    a = x * 1.5
    if a > 100:
        b = a * 2
        a = a + b
    for i in range(0):
        a = a + i
    c = a - y
    return c * 2`);
    const runs = 'def check(code):\n    names = {}\n    exec(code, names)\n    names["f"](2.0, 1.0)';
    const faults = inPython(runs, await offspring(code, 300, { stall: 300 }));
    assert.deepEqual(
      faults.filter((fault) => /^(Name|UnboundLocal)Error/.test(fault)),
      [],
    );
    assert.deepEqual(variablesAt(code, "a - y"), ["a", "x", "y"]);
    assert.deepEqual(variablesAt(code, "a + i"), ["a", "i", "x", "y"]);
  });

  it("offers fields and elements, and whole arrays only beside an array", () => {
    const code = block(`import numpy as np
def f(self, n):
    radii = np.ones(n)
    for i in range(n):
        radii[i] = radii[i] * self.rate
    return radii * 2.0`);
    assert.deepEqual(variablesAt(code, "radii[i] * self.rate"), ["i", "radii[i]", "self.rate"]);
    assert.deepEqual(variablesAt(code, "radii * 2.0"), ["radii", "self.rate"]);
    const rows = block("import numpy as np\ndef f(i):\n    c = np.zeros((9, 2))\n    x, y = c[i]\n    return x * y");
    assert.deepEqual(variablesAt(rows, "x * y"), ["x", "y"]);
  });

  it("leaves indices, sizes, axes and messages alone", () => {
    const code = block(`import numpy as np
def f(xs):
    table = np.zeros((4, 5))
    print("at", 6)
    return np.sum(table[7:], axis=1) + xs[8] * 9`);
    assert.deepEqual(
      sitesOf(code).flatMap(({ expression }) => expression.value ?? []),
      [9],
    );
  });

  it("keeps floats as floats, and whole arguments whole", async () => {
    const codes = await offspring(block("TABLE = [1.0, 2.0]\nsolve(maxiter=100)"), 100, { levels: ["constants"] });
    const types =
      "def check(code): return [type(n.value).__name__ for n in ast.walk(ast.parse(code)) if isinstance(n, ast.Constant)]";
    assert.deepEqual(new Set(inPython(types, codes).map(String)), new Set(["float,float,int"]));
    assert.ok(codes.some((code) => !code.includes("=100)")));
  });

  it("says which line it cannot read, and refuses deep nesting", async () => {
    const [broken] = await children({ "main.py": "x = 1\ndef f(:\n" }, 1);
    assert.match(broken.reason, /main.py: line 2 cannot be read as Python/);
    const [deep] = await children({ "main.py": `x = ${"(".repeat(250)}1${")".repeat(250)}` }, 1);
    assert.match(deep.reason, /nested too deeply|cannot be read/);
  });
});

describe("the mutator, on other languages", () => {
  const C = `#include <x86.h>
double outside = 7.5;
// EVOLVE-BLOCK-START
#define TILE 32
/* 3 passes */ float f(int x2) { puts("4"); return 2.0f * x2 / 3 + 1e-3 + 0x10 + '5' + 010; } // 6
// EVOLVE-BLOCK-END
`;
  const RUST = "fn f(p: (f64, f64)) -> f64 { for _ in 0..10usize {} p.0 * 1_000.0 + 2f64 }\n";

  it("changes only numbers within the markers, and each keeps its type", async () => {
    const float = "-?\\d+(?:\\.\\d+(?:e[-+]\\d+)?|e[-+]?\\d+)";
    const expected = {
      "main.c": [C, { "32": "\\d+", "2.0": float, "/ 3": "/ \\d+", "1e-3": float }],
      "main.rs": [
        RUST,
        { "0..": "\\d+\\.\\.", "10u": "\\d+u", "1_000.0": `(?:1_000.0|${float})`, "2f": `(?:2|${float})f` },
      ],
    };
    for (const [path, [code, numbers]] of Object.entries<any>(expected)) {
      const escape = (text) => text.replace(/[.*+(){}]/g, "\\$&");
      const slots = Object.keys(numbers).sort((a, b) => code.indexOf(a) - code.indexOf(b));
      const around = code.split(new RegExp(slots.map(escape).join("|"))).map(escape);
      const shape = new RegExp(
        `^${around.map((text, i) => text + (slots[i] ? `(${numbers[slots[i]]})` : "")).join("")}$`,
      );
      const changed = new Set();
      for (const { files } of await children({ [path]: code }, 300)) {
        assert.match(files[path], shape);
        slots.forEach((slot, i) => shape.exec(files[path])![i + 1] !== slot && changed.add(slot));
      }
      assert.equal(changed.size, 4);
    }
  });

  it("leaves the data beside TypeScript or Python alone", async () => {
    for (const { files } of await children({ "main.py": "x = 1.5", "data.json": "[2.5]" }, 20)) {
      assert.equal(files["data.json"], "[2.5]");
    }
  });
});
