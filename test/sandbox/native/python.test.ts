import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import type { ForeignJob } from "../../../lib/sandbox/native/job.js";
import { ForeignSandbox } from "../../../lib/sandbox/native/sandbox.js";
import { type Program, ProgramError } from "../../../lib/sandbox/program.js";
import { testPython } from "../../support/python.js";
import { scratch } from "../../support/scratch.js";
import { gone, groupsOf, processes } from "../levels.js";
import { needs } from "../needs.js";

describe("a Python program", () => {
  needs("python3");
  const sandbox = new ForeignSandbox({ workers: 2 });
  after(() => sandbox.close());

  type More = Partial<Omit<ForeignJob, "harness">> & { harness?: string; signal?: AbortSignal };
  const source = (entry: string, code: string | Record<string, string>) => ({
    entry,
    files: typeof code === "string" ? { [entry]: code } : code,
  });
  const using = <T>(code: string | Record<string, string>, use: (program: Program) => Promise<T>, more: More = {}) => {
    const harness = more.harness === undefined ? undefined : source("harness.py", more.harness);
    const job = { language: "python", python: testPython(), source: source("main.py", code), ...more, harness };
    return sandbox.run(job, use, more.signal);
  };
  const call = (code: string | Record<string, string>, more?: More, ...args: unknown[]) =>
    using(code, (program) => program.call<any>("f", ...args), more);
  const fail = (code: string | Record<string, string>, more?: More) =>
    call(code, more).then(
      () => assert.fail("The program did not fail."),
      (error) => (error instanceof ProgramError ? `${error.status}: ${error.message}` : Promise.reject(error)),
    );

  it("gives back any JSON value unchanged", () =>
    using("def f(x): return x", async (program) => {
      const values = fc.sample(fc.jsonValue({ stringUnit: "binary" }), { seed: 1, numRuns: 200 });
      const odd = [NaN, -Infinity, -0, 2n ** 80n, -(2n ** 64n), { $: "number", v: "1" }, "\ud800\n", new Set([1, "a"])];
      // Past 2^53 a whole number is an int in Python, and so comes back as a bigint.
      const loose = (x: unknown) => JSON.stringify(x, (_, v) => (typeof v === "bigint" ? Number(v) : v));
      for (const value of values) assert.equal(loose(await program.call("f", value)), loose(value));
      assert.deepEqual(await program.call("f", odd), odd);
    }));

  it("gets typed arrays as numpy arrays, and rows of them as a matrix", async () => {
    const code =
      "def f(v, m, ragged, plain): return [str(v.dtype), m.shape, m @ v, type(ragged).__name__, repr(plain)]";
    const rows = [Float64Array.of(1, 2), Float64Array.of(3, 4), Float64Array.of(5, 6)];
    const result = await call(
      code,
      {},
      Int16Array.of(10, -1),
      rows,
      [rows[0], Float64Array.of(1)],
      [1, 2.5, undefined],
    );
    assert.deepEqual(result, ["int16", [3, 2], [8, 26, 44], "list", "[1, 2.5, None]"]);
  });

  it("returns numpy's values, tuples and dictionaries as plain data", async () => {
    const code = `import dataclasses, numpy as np
@dataclasses.dataclass
class P: x: int
def f(): return (np.eye(2).T[::-1], np.array([np.nan, np.inf]), np.array([1, 2**63 - 1]), np.array([-2**63]),
  np.float32(0.5), np.bool_(1), np.array([1j]), {(1, 2): 3}, b"ab", P(1), None, np.array(["a"]))`;
    assert.deepEqual(await call(code), [
      ...[[Array.of(0, 1), Array.of(1, 0)], [NaN, Infinity], [1, 2n ** 63n - 1n], [-(2n ** 63n)], 0.5, true],
      ...[[{ re: 0, im: 1 }], new Map([[[1, 2], 3]]), Uint8Array.of(97, 98), { x: 1 }, null, ["a"]],
    ]);
  });

  it("imports its own files, keeps state between calls, and does not run its main block", async () => {
    const files = {
      "main.py": "from pkg.count import step\ndef f(): return step()\nif __name__ == '__main__': raise SystemExit",
      "pkg/count.py": "n = 0\ndef step():\n    global n\n    n += 1\n    return n",
      "struct.py": "raise Exception('not the standard one')",
    };
    const twice = (program: Program) => Promise.all([program.call("f"), program.call("f")]);
    assert.deepEqual(await using(files, twice), [1, 2]);
    assert.deepEqual(await using(files, twice), [1, 2]);
  });

  it("may print and read its input without harming the channel", async () => {
    const code = "import os, sys\nprint('x')\ndef f():\n    os.write(1, b'\\0\\0\\0\\0')\n    return sys.stdin.read()";
    assert.equal(await call(code), "");
    assert.equal(
      await call("import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\ndef f(): return 1"),
      1,
    );
  });

  it("draws the same random numbers each time, with BLAS on one thread", async () => {
    const code = `import os, random, numpy as np
def f(): return [random.random(), np.random.rand(), hash("a") % 1000, os.environ["OPENBLAS_NUM_THREADS"]]`;
    const first = await call(code);
    assert.deepEqual([first[0], first[1], first[3]], [0.8444218515250481, 0.5488135039273248, "1"]);
    assert.deepEqual(await call(code), first);
  });

  it("imports its own module before Python's of that name, and a folder of data hides neither", async () => {
    const files = { "random.py": "OWN = 1", "json/__init__.py": "OWN = 2", "struct/data.txt": "" };
    const main = (result: string) => `import json, random, struct\ndef f(): return ${result}`;
    assert.deepEqual(
      await call({ ...files, "main.py": main("[random.OWN, json.OWN, struct.calcsize('<I')]") }),
      [1, 2, 4],
    );
    assert.match(await fail({ ...files, "main.py": main("1 / 0") }), /^error: ZeroDivisionError.*main.py:2/);
  });

  it("fails with its own traceback", async () => {
    const reason = await fail({
      "main.py": "import g\ndef f():\n    return g.g(0)",
      "g.py": "def g(x):\n    return 1 / x",
    });
    assert.match(reason, /^error: ZeroDivisionError: division by zero \(g\.py:2\)\nTraceback/);
    assert.match(reason, /File "main.py", line 3, in f\n {4}return g\.g\(0\)/);
    assert.doesNotMatch(reason, /evosage-program|<string>/);
    assert.match(await fail("x = 1\ndef f(:"), /^syntax: SyntaxError: .* \(main\.py:2\)/);
    assert.match(await fail("import no_such_package"), /^error: ModuleNotFoundError[^]*the task's `python`/);
    const noted = "def f():\n    error = ValueError('cause')\n    error.__notes__ = ['aside']\n    raise error";
    assert.match(await fail(noted), /^error: ValueError: cause/);
    assert.equal(await fail("g = 1"), "error: the program has no function f");
    assert.match(await fail("import sys\ndef f(): sys.exit(3)"), /^error: SystemExit: 3/);
    assert.match(await fail("def f(): return f"), /^invalid: .* it holds a function, which is not plain data/);
    assert.match(await fail("def f():\n    x = []\n    x.append(x)\n    return x"), /^invalid: .*circular/);
  });

  it("goes on after an error that the evaluator catches, but not after a limit", async () => {
    const code = "def f(x): return 1 // x\ndef spin():\n    while True: pass";
    assert.equal(await using(code, (program) => program.call("f", 0).catch(() => program.call("f", 1))), 1);
    const hiding = using(code, (program) => program.call("spin").catch(() => 0), { limits: { seconds: 0.5 } });
    await assert.rejects(hiding, { status: "timeout", message: "ran for more than 0.5 s" });
  });

  it("is held to its limits", async () => {
    assert.match(await fail("import time\ndef f(): time.sleep(50)", { limits: { seconds: 0.5 } }), /^timeout/);
    const hog = "import time\ndef f():\n    x = b'x' * 200_000_000\n    time.sleep(5)";
    assert.equal(await fail(hog, { limits: { memoryMB: 64 } }), "memory: used more than 64 MB");
    assert.equal(
      await fail("def f(): print('x' * 2000)", { limits: { outputKB: 1 } }),
      "output: printed more than 1 KB",
    );
    assert.match(await fail("import os\ndef f(): os.abort()"), /^crash: was ended by SIGABRT/);
    assert.match(await fail("import os\ndef f(): os._exit(0)"), /^error: exited before it answered/);
    assert.match(await fail("import os\ndef f(): os.write(4, b'\\xff' * 9)"), /^crash: it broke the channel/);
  });

  it("is not charged for its evaluator's time", async () => {
    const slow = async (program: Program) => {
      await program.call("f");
      await new Promise((resolve) => setTimeout(resolve, 1500));
      const answer = program.call("f");
      // Once the call has been sent, this thread is too busy to read the answer.
      for (let i = 0; i < 50; i++) await Promise.resolve();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
      return answer;
    };
    assert.equal(await using("def f(): return 1", slow, { limits: { seconds: 1 } }), 1);
  });

  it("reads only the task's mounts, and cannot change its own files", async () => {
    const [shown, hidden] = [scratch(), scratch()].map((folder) => join(folder, "data.txt"));
    for (const path of [shown, hidden]) writeFileSync(path, "42");
    const code = "def f(path, mode): return open(path, mode).read()";
    await using(
      code,
      async (program) => {
        assert.equal(await program.call("f", shown, "r"), "42");
        await assert.rejects(program.call("f", hidden, "r"), /FileNotFoundError|PermissionError/);
        await assert.rejects(program.call("f", "main.py", "r+"), /Read-only|PermissionError/);
      },
      { mounts: [shown] },
    );
  });

  it("costs nothing until it is called", async () => {
    const before = groupsOf();
    const seen = await using("def f(:", async ({ code }) => [code, groupsOf()], { python: "/no/such/python" });
    assert.deepEqual(seen, ["def f(:", before]);
  });

  it("blames no program for a missing interpreter", () =>
    assert.rejects(
      using("", (program) => program.call("f").catch(() => 0), { python: "/no/such/python" }),
      { name: "Error", message: /There is no Python at "\/no\/such\/python"/ },
    ));

  for (const cold of [false, true]) {
    it(`is run again if its process is killed from outside, and ends with an interrupt (cold: ${cold})`, async () => {
      const own = new ForeignSandbox({ cold });
      const name = `p${process.pid}`;
      const code = `def f():\n    with open("/proc/self/comm", "w") as file: file.write("${name}")\n    return 7`;
      const job = { language: "python", python: testPython(), source: source("main.py", code) };
      const groups = () => processes().flatMap(({ command, group }) => (command === name ? group : []));
      let tries = 0;
      const killedOnce = async (program: Program) => {
        await program.call("f");
        if (++tries === 1) {
          const [group] = groups();
          process.kill(-group, "SIGKILL");
          await gone([group]);
        }
        return program.call("f");
      };
      const stopper = new AbortController();
      let running: number[] = [];
      const interrupted = async (program: Program) => {
        await program.call("f");
        running = groups();
        stopper.abort(new Error("stop"));
        await new Promise(() => {});
      };
      try {
        assert.deepEqual([await own.run(job, killedOnce), tries], [7, 2]);
        await assert.rejects(own.run(job, interrupted, stopper.signal), /stop/);
        await gone(running);
      } finally {
        await own.close();
      }
    });
  }

  describe("with a harness", () => {
    it("is called with Python's own values, and the harness with the program", async () => {
      const harness = `import numpy as np
def f(program, n):
    grid, pair, z = program.g(np.arange(6, dtype="f4").reshape(2, 3), scale=float(n))
    return [str(grid.dtype), grid, repr(pair), z == 2j]`;
      const result = await call("def g(a, scale): return a.T * scale, (scale, b'x'), 2j", { harness }, 2);
      assert.deepEqual(result, ["float32", [Array.of(0, 6), Array.of(2, 8), Array.of(4, 10)], "(2.0, b'x')", true]);
    });

    it("shares neither memory, built-ins nor files with it", async () => {
      const harness = "LATER = {'later items': [3, 4]}\ndef f(program): return [program.g(), sum([1, 2])]";
      const code = `import builtins, gc, os
def g():
    builtins.sum = lambda items: 0
    return [any(type(x) is dict and "later " + "items" in x for x in gc.get_objects()), os.listdir(".")]`;
      assert.deepEqual(await call(code, { harness }), [[false, ["main.py"]], 3]);
    });

    it("keeps the program's failure its own, and the harness's the task's", async () => {
      const harness = "def f(program): return program.g()";
      assert.match(await fail("def g(): return 1 / 0", { harness }), /^error: ZeroDivisionError.*\(main\.py:1\)/);
      assert.match(await fail("def g(): return g", { harness }), /^invalid/);
      assert.equal(await call("def f(): return 5", { harness: "from os import getpid as f" }), 5);
      await assert.rejects(call("", { harness: "def (" }), { name: "Error", message: /harness does not load/ });
    });
  });
});
