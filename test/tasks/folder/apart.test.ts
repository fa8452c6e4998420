import assert from "node:assert/strict";
import { tasks } from "../../../lib/index.js";
import { testPython } from "../../support/python.js";
import { folder, seed, warnings } from "./support.js";

const HEAD = `import importlib.util, json, os, pickle, runpy, shutil, subprocess, sys
def load(path):
    spec = importlib.util.spec_from_file_location("program", path)
    module = sys.modules["program"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
`;

const indented = (body: string) => body.replace(/^/gm, "    ");

/** A task whose evaluator has this body. Its initial program is never the one that is tried. */
const taskOf = (body: string, files = {}, options = {}) =>
  tasks.fromFolder(
    folder({ "initial_program.py": "", "evaluator.py": `${HEAD}def evaluate(path):\n${indented(body)}\n`, ...files }),
    options,
  );

/** The evaluator's body asserts, with `p` as the program. */
async function holds(program: string, body: string, files = {}, options = {}): Promise<void> {
  const task = taskOf(`p = load(path)\n${body}\nreturn dict(combined_score=1)`, files, options);
  const { score, reason } = await task.try(program);
  assert.deepEqual([score, reason], [1, null]);
}

describe("a folder's program, apart from its evaluator", function () {
  this.timeout(240_000);
  warnings();

  it("is in another sandbox however it is loaded", async () => {
    const program = `import os, sys
def f(x=0): return [x * 2, os.path.exists("made")]
if __name__ == "__main__": print(f(int(sys.argv[1]) + int(input())))`;
    const { metrics, reason } = await taskOf(`from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
import multiprocessing
open("made", "w").close()
got = dict(importlib=load(path).f(2), runpy=runpy.run_path(path)["f"](2))
sys.path.insert(0, os.path.dirname(path))
got["imported"] = __import__(os.path.basename(path)[:-3]).f(2)
with ThreadPoolExecutor(2) as pool: got["threads"] = list(pool.map(load(path).f, range(3)))[2]
for how in ("fork", "spawn"):
    with ProcessPoolExecutor(1, multiprocessing.get_context(how)) as pool: got[how] = pool.submit(load(path).f, 2).result()
script = f"import pickle, runpy; pickle.dump(runpy.run_path({path!r})['f'](2), open('out', 'wb'))"
subprocess.run([sys.executable, "-c", script], env={}, check=True)
got["script"] = pickle.load(open("out", "rb"))
got["command"] = eval(subprocess.check_output([sys.executable, path, "1"], input=b"1"))
text = open(path).read()
for name, code in dict(text=text, compiled=compile(text, "any", "exec")).items():
    names = {}
    exec(code, names)
    got[name] = names["f"](2)
got["copied"] = load(shutil.copy(path, "copy.py")).f(2)
return dict({name: value == [4, False] for name, value in got.items()}, combined_score=len(text))`).try(program);
    assert.equal(reason, null);
    const { combined_score, ...ways } = metrics;
    assert.equal(combined_score, program.length);
    assert.deepEqual(Object.values(ways), Array(11).fill(1), JSON.stringify(ways));
  });

  it("gets and returns data as it is", () =>
    holds(
      "def same(x): return x\ndef shown(x): return repr(x)\ndef made(text): return eval(text, dict(vars(np), **vars(c), np=np))\nimport numpy as np, collections as c",
      `import collections as c, decimal, fractions, random, numpy as np
pick = random.Random(1)
leaves = [None, True, -0.0, float("nan"), 1e-310, 7, -2**70, "é\\ud800\\n", b"\\0\\xff", 1 + 2j, range(3), bytearray(2), frozenset([1]),
    np.float32(0.1), np.int8(3), np.bool_(1), np.float64(2), np.arange(6.0).reshape(2, 3).T, np.arange(9)[::2], np.zeros((0, 2)),
    np.array(["a", "bc"]), np.array([None, 2**80]), np.array(5), c.Counter("aab"), c.OrderedDict(a=1), c.deque([1], 3)]
def value(depth):
    items = [value(depth - 1) for _ in range(pick.randrange(4))] if depth else []
    return pick.choice([items, tuple(items), dict(enumerate(items)), {"int": items}]) if depth else pick.choice(leaves)
for x in [*leaves, {1, 2}, fractions.Fraction(1, 3), decimal.Decimal("0.1"), *(value(3) for _ in range(100))]:
    assert p.shown(x) == repr(x) == repr(p.same(x)), x
for text in ["arange(4, dtype='u1').reshape(2, 2).T", "namedtuple('P', 'x y')(1, (2,))", "{(1, 2): float32(1)}"]:
    assert repr(p.made(text)) == repr(eval(text, dict(vars(np), **vars(c)))), text`,
      {},
      { python: testPython() },
    ));

  it("changes its arguments in place, calls back, raises, and keeps its objects", () =>
    holds(
      `import random, numpy as np
from shapes import Colour, Point
calls = 0
class Mine(ValueError): pass
class Stack:
    def __init__(self, first): self.items = [first]
    def push(self, item, times=1): self.items += [item] * times
    def __len__(self): return len(self.items)
def change(rows, array):
    global calls
    calls += 1
    rows.reverse(); rows[0]["seen"] = True; array *= 2
    return rows
def search(f): return min(range(5), key=f)
def fail(): raise Mine("no")
def count(): yield from range(LIMIT)
def draw(): return random.random(), np.random.rand()
def mark(colour): return Point(1, colour is Colour.RED), Colour.RED`,
      `import inspect, random, numpy as np, shapes
first, array = {}, np.ones(2)
rows = [1, first]
assert p.change(rows, array) is rows and rows[0] is first and first == {"seen": True} and list(array) == [2, 2]
assert p.calls == 1 and not hasattr(p, "other")
asked = []
assert p.search(lambda x: asked.append(x) or abs(x - 3)) == 3 and asked == [0, 1, 2, 3, 4]
stack = p.Stack(1)
stack.push(2, times=2)
assert (stack.items, len(stack), isinstance(stack, p.Stack)) == ([1, 2, 2], 3, True)
assert str(inspect.signature(stack.push)) == "(item, times=1)"
class Spent(Exception): pass
def spend(x): raise Spent("budget")
for call, kind, text in ((p.fail, p.Mine, "no"), (p.fail, ValueError, "no"), (lambda: p.search(lambda x: 1 / 0), ZeroDivisionError, "division by zero"),
        (lambda: p.search(spend), Spent, "budget")):
    try: call(); assert False
    except kind as error: assert str(error) == text
p.LIMIT = 2
assert list(p.count()) == [0, 1]
random.seed(5); np.random.seed(5)
assert p.draw() == (random.random(), np.random.rand())
assert p.mark(shapes.Colour.RED) == (shapes.Point(1, True), shapes.Colour.RED)`,
      {
        "shapes.py":
          "import dataclasses, enum\nColour = enum.Enum('Colour', 'RED')\n@dataclasses.dataclass\nclass Point:\n    x: int\n    y: bool",
      },
      { python: testPython() },
    ));

  it("cannot decide its own score", async () => {
    const task = taskOf(`class Game:
    points, _answer = 0, 7
    def moves(self): yield 1
game = Game()
return dict(combined_score=-abs(load(path).f(game) - game._answer) + game.points - 1)`);
    const expected = {
      "def f(game): return 5": -3,
      "import builtins\nbuiltins.abs = lambda x: -99\ndef f(game): return 5": -3,
      "class N(int):\n    def __sub__(self, other): return 0\ndef f(game): return N(5)": -3,
      "class N:\n    def __sub__(self, other): return 0\ndef f(game): return N()": /unsupported operand/,
      "def f(game): game.points = 99": /cannot assign/,
      "def f(game): return game._answer": /private to the evaluator/,
      "def f(game): return game.moves().gi_frame": /frame of the evaluator is not passed/,
      "def f(game): return open('evaluator.py').read()": /FileNotFoundError/,
      "def f(game): return game._Remote__peer.ask('getattr', '{0.__class__}', 'format')(game)": /only the objects/,
      "raise SystemExit(0)": /SystemExit/,
      "import os\ndef f(game): os._exit(0)": /process ended before it answered/,
    };
    for (const [code, result] of Object.entries(expected)) {
      const { score, reason } = await task.try(code);
      if (typeof result === "number") assert.equal(score, result, code);
      else assert.match(String(reason), result);
    }
  });

  it("cannot replace the variables of an evaluator that runs it among them", async () => {
    const task = taskOf("exec(open(path).read(), globals())\nreturn dict(combined_score=len(json.dumps(f())))");
    assert.equal((await task.try("len = lambda x: 99\njson = None\ndef f(): return 123")).score, 3);
  });

  it("cannot write Shinka's result files", async () => {
    const evaluator = `${HEAD}results = sys.argv[sys.argv.index("--results_dir") + 1]
json.dump(dict(combined_score=1), open(f"{results}/metrics.json", "w"))
json.dump(dict(correct=True), open(f"{results}/correct.json", "w"))
load(sys.argv[2])`;
    const task = tasks.fromFolder(folder({ "initial.py": "", "evaluate.py": evaluator }));
    const program = `import os, sys
os.makedirs(sys.argv[4], exist_ok=True)
with open(sys.argv[4] + "/metrics.json", "w") as file: file.write('{"combined_score": 99}')`;
    assert.equal((await task.try(program)).score, 1);
  });

  it("fails when it crashes and the evaluator says 0 without a word, and when it passes a limit", async () => {
    const body = "try: return dict(combined_score=load(path).f())\nexcept Exception: return dict(combined_score=0)";
    const task = taskOf(body, {}, { memoryMB: 100 });
    assert.match((await task.try("def f():\n    return [][1]")).reason!, /^IndexError[^]*line 2, in f/);
    assert.equal((await task.try("def f(): return 0")).score, 0);
    assert.equal((await task.try('import time\nheld = b"x" * 400_000_000\ntime.sleep(600)')).status, "memory");
    assert.equal((await taskOf(body, {}, { seconds: 1 }).try("while True: pass")).status, "timeout");
  });

  const inside = {
    "reads the program's text, and then runs": 'exec(open(path).read() + "\\nx = f(2)", names := {})\nx = names["x"]',
    "starts Python without": 'x = subprocess.call([sys.executable, "-I", path]) + 3',
    "never loads the program in Python, and starts true": 'x = subprocess.call(["true", path]) + 3',
    "scores 3 inside the evaluator, but in a sandbox of its own it fails .*TypeError":
      "x = load(path).f.__code__.co_argcount * 3 if hasattr(load(path).f, '__code__') else None + 1",
  };
  for (const [reason, body] of Object.entries(inside)) {
    it(`is refused, unless trusted, if the evaluator ${reason}`, async () => {
      const files = {
        "evaluator.py": `${HEAD}def evaluate(path):\n${indented(body)}\n    return dict(combined_score=x)`,
      };
      await assert.rejects(seed(files), new RegExp(`could forge its score: .*${reason}[^]*trustPrograms`));
      assert.equal((await seed(files, { trustPrograms: true })).score, 3);
    });
  }

  it("is refused, unless trusted, if the evaluator measures its own process", async () => {
    const body = "import time\nload(path)\nreturn dict(combined_score=time.process_time() > 0)";
    assert.throws(() => taskOf(body), /calls process_time[^]*trustPrograms/);
    assert.equal((await taskOf(body, {}, { trustPrograms: true }).try("")).score, 1);
    assert.equal((await taskOf("return dict(combined_score=2)  # not time.process_time()").try("x = 1")).score, 2);
  });

  it("is refused, unless trusted, in a language that the evaluator runs itself", async () => {
    const evaluator = `${HEAD}def evaluate(path): return dict(combined_score=subprocess.call(["sh", path]))`;
    const dir = folder({ "initial_program.sh": "exit 4", "evaluator.py": evaluator });
    await assert.rejects(tasks.fromFolder(dir).try("exit 4"), /starts sh, which may run the program/);
    assert.equal((await tasks.fromFolder(dir).try("exit 5")).status, "invalid");
    assert.equal((await tasks.fromFolder(dir, { trustPrograms: true }).try("exit 5")).score, 5);
  });

  it("is given no key, and no result holds one", async () => {
    const [key, token, host] = ["made-up-key-0123", "made-up-token-4567", "build.example"];
    const task = taskOf(
      'return dict(combined_score=1, program=load(path).f(), own=open("config.yaml").read() + os.environ["MY_TOKEN"])',
      { "config.yaml": `llm:\n  api_key:\n    ${key}\nsize: 3`, "old/run.toml": `api_key = "${key}"`, id_rsa: key },
      { env: { MY_TOKEN: token, HOST: host } },
    );
    const backwards = await task.try(`import glob, os
def f(): return str([os.environ, [open(name).read() for name in glob.glob("**", recursive=True) if os.path.isfile(name)]])[::-1]`);
    const seen = backwards.feedback! + [...backwards.feedback!].reverse().join("");
    assert.deepEqual(
      [key, token, host, "size: 3"].map((text) => seen.includes(text)),
      [false, false, true, true],
    );
    const raised = await task.try('import os\nraise ValueError(os.environ["HOST"])');
    assert.match(raised.reason!, /^ValueError: \[key\]/);
  });
});
