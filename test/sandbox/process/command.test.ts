import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { runCommand, startCommand } from "../../../lib/sandbox/process/command.js";
import { osIsolation } from "../../../lib/sandbox/backends/levels.js";
import type { OsIsolation, Profile } from "../../../lib/sandbox/profile.js";
import { findNode, findPython, runtimeAt } from "../../../lib/sandbox/native/runtimes.js";
import { seatbeltOptions } from "../../../lib/sandbox/backends/seatbelt.js";
import { measureTreeWithPs } from "../../../lib/sandbox/process/tree.js";
import { eventually } from "../../support/eventually.js";
import { testPython } from "../../support/python.js";
import { scratch } from "../../support/scratch.js";
import { needs } from "../needs.js";
import { onlyOnLinux } from "../../support/skip.js";

/** A Node program of its own, which has `runCommand`, `startCommand` and `osIsolation`. */
function script(code: string, options: Parameters<typeof spawn>[2] = {}) {
  const url = (name: string) => JSON.stringify(new URL(`../../../lib/sandbox/${name}.ts`, import.meta.url));
  const imports = `import { runCommand, startCommand } from ${url("process/command")}; import { osIsolation } from ${url("backends/levels")};`;
  return spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", imports + code], options);
}

/** A shell loop that adds to a file for at most a minute, in a session of its own where the system has the means. */
const beating = (file: string, apart = true) =>
  `${apart ? "$(command -v setsid)" : ""} sh -c 'for i in $(seq 1200); do echo >> ${file}; sleep 0.05; done' &`;

const stops = (file: string) =>
  eventually(async () => {
    const before = readFileSync(file).length;
    await sleep(500);
    return readFileSync(file).length === before;
  });

const native = process.platform === "darwin" ? "seatbelt" : "bubblewrap";
// The same tests run on Docker or Podman if both the engine and an image that has python3 are named.
const hasEngine = process.env.EVOSAGE_ENGINE && process.env.EVOSAGE_IMAGE;
const levels: OsIsolation[] = [native, "none", ...(hasEngine ? ["container" as const] : [])];

for (const isolation of levels) {
  describe(`a command (${isolation})`, () => {
    needs("python3");
    const sh = (code: string, profile: Partial<Profile> = {}, input?: string) =>
      runCommand(["sh", "-c", code], { mounts: [], isolation, ...profile }, { input });
    const python = (code: string, profile: Partial<Profile> = {}) => {
      const runtime = runtimeAt(isolation);
      return runCommand([runtime.executable, "-c", code], { ...runtime, isolation, ...profile });
    };
    const writable = () => {
      const path = realpathSync(scratch());
      return { mounts: [{ path, write: true }], cwd: path, isolation };
    };

    it("gets its input and only its own environment, and reports how it ended", async () => {
      process.env.NOT_FOR_COMMANDS = "x";
      const result = await sh('cat; echo "$A$NOT_FOR_COMMANDS" >&2; exit 3', { env: { A: "it's $1" } }, "in");
      delete process.env.NOT_FOR_COMMANDS;
      const { status, exitCode, stdout, stderr } = result;
      assert.deepEqual([status, exitCode, stdout, stderr], ["error", 3, "in", "it's $1\n"]);
      const crash = await sh("kill -s SEGV $$");
      assert.deepEqual([crash.status, crash.signal], ["crash", "SIGSEGV"]);
    });

    it("has a temporary folder that no other command sees", async () => {
      assert.equal((await sh('echo a > "$TMPDIR/left" && cat "$HOME/left"')).stdout, "a\n");
      assert.equal((await sh('cat "$TMPDIR/left"')).status, "error");
    });

    it("is held to its time, output and file limits", async () => {
      assert.equal((await sh("sleep 50", { limits: { seconds: 0.3 } })).status, "timeout");
      assert.equal((await sh("while :; do :; done", { limits: { activeSeconds: 0.3 } })).status, "timeout");
      const loud = await sh("head -c 5000000 /dev/zero", { limits: { outputKB: 2 } });
      assert.deepEqual([loud.status, loud.stdout.length], ["output", 2048]);
      const profile = writable();
      assert.equal(
        (await sh("head -c 5000000 /dev/zero > big", { ...profile, limits: { fileMB: 1 } })).status,
        "output",
      );
      assert.equal(readFileSync(join(profile.cwd, "big")).length, 2 ** 20);
    });

    it("counts the memory of all its processes together, and what they share once", async () => {
      const forks = (before: string, after: string) => `import os, time
${before}
for _ in range(4):
    if not os.fork(): ${after}; time.sleep(1.5); os._exit(0)
if any(os.wait()[1] for _ in range(4)): os.kill(os.getpid(), 9)`;
      const hold = "x = b'x' * 60_000_000";
      const apart = forks("", hold).replace("1.5", "20");
      assert.equal((await python(apart, { limits: { memoryMB: 150 } })).status, "memory");
      if (process.platform !== "linux") return;
      assert.equal((await python(forks(hold, "pass"), { limits: { memoryMB: 150 } })).status, "ok");
    });

    it("cannot keep more processes than its limit", async () => {
      const code = (count: number, seconds: number) => `for i in $(seq ${count}); do sleep ${seconds} & done; wait`;
      const { status } = await sh(code(40, 20), { limits: { processes: 6 } });
      // An engine refuses the fork, and the other levels end the command.
      assert.equal(status, isolation === "container" ? "error" : "memory");
      assert.equal((await sh(code(4, 0.3), { limits: { processes: 6 } })).status, "ok");
    });

    it("ends with all its descendants when it is interrupted", async () => {
      const profile = writable();
      const file = join(profile.cwd, "beat");
      const stopper = new AbortController();
      const command = startCommand(["sh", "-c", `${beating(file)} wait`], profile, stopper.signal);
      await eventually(() => existsSync(file));
      stopper.abort(new Error("stop"));
      await assert.rejects(command.done, /stop/);
      await stops(file);
    });

    it("does not outlive a parent that is killed", async () => {
      const profile = writable();
      const file = join(profile.cwd, "beat");
      const argv = ["sh", "-c", `${beating(file, isolation === "bubblewrap" || isolation === "container")} wait`];
      const parent = script(`startCommand(${JSON.stringify(argv)}, ${JSON.stringify(profile)});`);
      await eventually(() => existsSync(file)).finally(() => parent.kill("SIGKILL"));
      await stops(file);
    });

    if (isolation === "none") return;

    it("sees only its mounts, and writes only where it may", async () => {
      const [{ cwd }, hidden] = [writable(), scratch()];
      mkdirSync(join(cwd, "in"));
      for (const folder of [join(cwd, "in"), hidden]) writeFileSync(join(folder, "a"), "text");
      const mounts = [{ path: join(cwd, "in") }, { path: cwd, write: true }];
      const code = `cat in/a ${hidden}/a > out; echo x > in/a; echo x > /usr/evosage-test && echo wrote`;
      assert.equal((await sh(code, { mounts, cwd })).stdout, "");
      for (const name of ["out", "in/a"]) assert.equal(readFileSync(join(cwd, name), "utf8"), "text");
    });

    it("reaches a server on this machine only if it is given the network", async () => {
      const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
      await once(server, "listening");
      const code = `import socket; socket.create_connection(("127.0.0.1", ${(server.address() as AddressInfo).port}))`;
      try {
        assert.match((await python(code)).stderr, /ConnectionRefusedError|PermissionError/);
        if (isolation !== "container") assert.equal((await python(code, { network: true })).status, "ok");
      } finally {
        server.close();
      }
    });
  });
}

describe("the operating system's sandbox", () => {
  needs("python3");

  it("lets a command serve itself on localhost, and names no other host", async function () {
    onlyOnLinux(this);
    const code = `import socket
server = socket.create_server(("localhost", 0))
socket.create_connection(("localhost", server.getsockname()[1])).sendall(b"hello")
print(server.accept()[0].recv(5).decode(), *open("/etc/hosts").read().split())`;
    const runtime = runtimeAt("bubblewrap");
    const result = await runCommand([runtime.executable, "-c", code], { ...runtime, isolation: "bubblewrap" });
    assert.deepEqual([result.stderr, result.stdout], ["", "hello 127.0.0.1 localhost\n"]);
  });

  it("holds its limits while the caller's thread is busy", async () => {
    const cwd = realpathSync(scratch());
    await runCommand(["sleep", "0.3"], { mounts: [], limits: { seconds: 0.1 } });
    const profile = { mounts: [{ path: cwd, write: true }], cwd, limits: { seconds: 0.2 }, isolation: "none" } as const;
    const command = startCommand(["sh", "-c", "sleep 2; touch late"], profile);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500);
    assert.deepEqual([(await command.done).status, existsSync(join(cwd, "late"))], ["timeout", false]);
  });

  it("gives more pipes when asked, and none of the descriptors that its parent was left", async () => {
    const command = startCommand(["sh", "-c", 'read -r x <&3; echo "$x$x" >&4'], { mounts: [], pipes: 2 });
    command.pipes[0].end("ab\n").resume();
    assert.equal(await text(command.pipes[1]), "abab\n");

    const file = join(scratch(), "private");
    writeFileSync(file, "secret");
    const fd = openSync(file, "r");
    const { executable, ...profile } = findPython();
    const argv = [executable, "-c", "import os\ntry: print(os.read(40, 9))\nexcept OSError: print(b'')"];
    const code = `console.log((await runCommand(${JSON.stringify(argv)}, ${JSON.stringify(profile)})).stdout)`;
    const child = script(code, { stdio: ["ignore", "pipe", ...Array(38).fill("ignore"), fd] });
    closeSync(fd);
    assert.equal((await text(child.stdout!)).trim(), "b''");
  });

  it("runs this Node, and a virtual environment with its packages", async () => {
    const [node, python] = [findNode(), findPython(testPython())];
    assert.equal((await runCommand([node.executable, "-p", "process.version"], node)).stdout, `${process.version}\n`);
    const code = "import scipy.linalg; print(scipy.linalg.det([[2, 0], [0, 3]]))";
    assert.equal((await runCommand(["python3", "-c", code], python)).stdout, "6.0\n");
    assert.throws(() => findPython(scratch()), /There is no Python at/);
    assert.throws(() => findPython("/usr/bin/true"), /does not run as Python/);
  });

  it("refuses a profile that it cannot honour", () => {
    const start = (profile: Partial<Profile>) => () => startCommand(["true"], { mounts: [], ...profile });
    assert.throws(start({ mounts: [{ path: "data" }] }), /must be absolute/);
    assert.throws(start({ mounts: [{ path: join(scratch(), "x") }] }), /does not exist/);
    assert.throws(start({ env: { A: "x\0--bind" } }), /plain name and text/);
    assert.throws(start({ limits: { seconds: NaN } }), /limits.seconds must be a positive number/);
    assert.throws(start({ mounts: [{ path: scratch(), at: "/in" }], isolation: "none" }), /Only bubblewrap and/);
    assert.throws(() => osIsolation("process"), /isolation is one of/);
  });

  it("refuses with the way to get one where there is none, unless told to go without", async function () {
    onlyOnLinux(this);
    const code = `try { osIsolation(); } catch (error) { console.log(error.message); }
      console.log((await runCommand(["true"], { mounts: [], isolation: "none" })).status);`;
    const output = await text(script(code, { env: { PATH: scratch() } }).stdout!);
    assert.match(output, /need an operating-system sandbox.*apt install bubblewrap.*isolation: "none"\.\nok\n$/);
  });

  it("finds a process's descendants with ps, as it must on macOS", async () => {
    const child = spawn("sh", ["-c", "sleep 30 & sleep 30 & wait"], { detached: true });
    await eventually(() => measureTreeWithPs(child.pid!).pids.length === 3).finally(() =>
      process.kill(-child.pid!, "SIGKILL"),
    );
  });

  it("keeps paths out of the text of macOS's rules", () => {
    const path = join(realpathSync(scratch()), 'a")) (allow default');
    mkdirSync(path);
    const [, rules, ...parameters] = seatbeltOptions([{ path }]);
    assert.doesNotMatch(rules, /allow default|network|\(allow file-write\*/);
    assert.deepEqual(parameters, ["-D", `PATH0=${path}`]);
  });
});

describe("native tools in the sandbox", () => {
  needs("clang", "gdb");

  it("runs a sanitizer under a small memory limit, and a debugger", async function () {
    onlyOnLinux(this);
    const cwd = scratch();
    writeFileSync(join(cwd, "a.c"), "#include <stdlib.h>\nint main(void) { char *p = malloc(1); return p[1]; }");
    const run = (...argv: string[]) => runCommand(argv, { mounts: [{ path: cwd, write: true }], cwd, limits });
    const limits = { memoryMB: 400 };
    assert.equal((await run("clang", "-g", "-fsanitize=address", "a.c")).stderr, "");
    assert.match((await run("./a.out")).stderr, /heap-buffer-overflow/);
    assert.match((await run("gdb", "-batch", "-ex", "break main", "-ex", "run", "a.out")).stdout, /Breakpoint 1, main/);
  });
});
