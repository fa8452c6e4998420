import assert from "node:assert/strict";
import { ForeignSandbox } from "../../../lib/sandbox/native/sandbox.js";
import { testPython } from "../../support/python.js";
import { needs } from "../needs.js";

describe("a Python program forked from a warm interpreter", () => {
  needs("python3", "bwrap");
  const options = { workers: 2, isolation: "bubblewrap" } as const;
  const [warm, cold] = [new ForeignSandbox(options), new ForeignSandbox({ ...options, cold: true })];
  after(() => Promise.all([warm.close(), cold.close()]));

  const using = (sandbox, code, use) => {
    const source = { entry: "main.py", files: { "main.py": code } };
    return sandbox.run({ language: "python", python: testPython(), source }, use);
  };
  const call = (sandbox, code) => using(sandbox, code, (program) => program.call("f"));

  it("finds numpy loaded, and draws the numbers that a cold one draws", async () => {
    const code = `import sys
loaded = "numpy" in sys.modules
import numpy, random
def f(): return [loaded, numpy.random.rand(), random.random(), hash("text")]`;
    const [[wasWarm, ...drawn], [wasCold, ...expected]] = [await call(warm, code), await call(cold, code)];
    assert.deepEqual([wasWarm, wasCold, drawn], [true, false, expected]);
  });

  it("has a cold one's rights, network, variables and descriptors", async () => {
    const code = `import numpy, os, socket
def f():
    status = dict(line.split(":", 1) for line in open("/proc/self/status"))
    writable = [os.access(path, os.W_OK) for path in (".", "/usr", numpy.__file__, "/proc/sys/kernel/hostname", "/tmp")]
    opened = [n for n in range(1024) if os.path.exists(f"/proc/self/fd/{n}") and not os.path.samefile(f"/proc/self/fd/{n}", os.devnull)]
    rights = [status[name].strip() for name in ("CapEff", "CapPrm", "CapAmb", "NoNewPrivs")]
    return [rights, writable, socket.if_nameindex(), open("/proc/self/environ").read().count("="), opened, os.listdir(".")]`;
    const seen = await call(warm, code);
    assert.deepEqual(seen, await call(cold, code));
    assert.deepEqual(seen[1], [false, false, false, false, true]);
  });

  it("meets nothing of a program that ran before it, or that is still running", async () => {
    const first = `import numpy, socket, subprocess
def f():
    global server
    numpy.pi = 3
    for folder in ("/tmp", "/dev/shm"): open(folder + "/left", "w").close()
    server = socket.create_server(("127.0.0.1", 7001))
    subprocess.Popen(["sleep", "600"])`;
    const second = `import glob, numpy, socket
def f():
    socket.create_server(("127.0.0.1", 7001)).close()
    names = [open(path).read().strip() for path in glob.glob("/proc/[0-9]*/comm")]
    return [numpy.pi, glob.glob("/tmp/left") + glob.glob("/dev/shm/left"), "sleep" in names, len(names)]`;
    const clean = [Math.PI, [], false, 2];
    await using(warm, first, async (program) => {
      await program.call("f");
      assert.deepEqual(await call(warm, second), clean);
    });
    assert.deepEqual(await call(warm, second), clean);
  });
});
