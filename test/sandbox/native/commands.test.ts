import assert from "node:assert/strict";
import type { ForeignJob } from "../../../lib/sandbox/native/job.js";
import { ForeignSandbox } from "../../../lib/sandbox/native/sandbox.js";
import type { Program } from "../../../lib/sandbox/program.js";
import { needs } from "../needs.js";

describe("a program that is built and run by commands", () => {
  needs("cc");
  const sandbox = new ForeignSandbox({ workers: 2 });
  after(() => sandbox.close());
  const using = <T>(code: string, use: (program: Program) => Promise<T>, more: Partial<ForeignJob> = {}) => {
    const commands = { build: ["cc", "-o", "main", "main.c"], run: ["./main"] };
    return sandbox.run(
      { language: "c", commands, source: { entry: "main.c", files: { "main.c": code } }, ...more },
      use,
    );
  };
  const shell = { commands: { run: ["sh", "main.c"] } };

  it("gets arguments, input and files", async () => {
    const code = `#include <stdio.h>
#include <stdlib.h>
int main(int n, char **args) {
  int a, b;
  scanf("%d", &a), fscanf(fopen("in/b.txt", "r"), "%d", &b);
  printf("%d", a + b + atoi(args[1])), fputs(args[2], stderr);
}`;
    const input = { args: [1, "$(x); y"], input: "20", files: { "in/b.txt": "300" } };
    const { stdout, stderr } = await using(code, (program) => program.run(input));
    assert.deepEqual([stdout, stderr], ["321", "$(x); y"]);
  });

  it("passes bytes through unchanged", async () => {
    const input = Uint8Array.from({ length: 200_000 }, (_, i) => (i + 10) % 256);
    assert.deepEqual((await using("cat", (program) => program.run({ input }), shell)).bytes, input);
  });

  it("is timed from outside", async () => {
    assert.ok((await using("exec >&-; sleep 0.3", (program) => program.run(), shell)).seconds >= 0.3);
  });

  it("is built once, and no run leaves anything for the next", async () => {
    const commands = { build: ["sh", "-c", "od -An -N8 -tx8 /dev/urandom > stamp"], run: ["sh", "main.c"] };
    const code = 'cat stamp; ls "$TMPDIR/left"; touch "$TMPDIR/left"; echo changed >> stamp || true';
    const stamp = (text: string) => using(text, async (program) => (await program.run()).stdout, { commands });
    const first = await stamp(code);
    assert.match(first, /^\s*\w{16}\s*$/);
    assert.equal(await stamp(code), first);
    assert.notEqual(await stamp(`${code} `), first);
  });

  it("fails with the compiler's words, its exit status or its signal", async () => {
    const run = (code: string, more?: Partial<ForeignJob>) => using(code, (program) => program.run(), more);
    await assert.rejects(run("int main() { return x; }"), {
      status: "syntax",
      message: /^it does not build: main.c:1:/,
    });
    await assert.rejects(run("echo no >&2; exit 3", shell), { status: "error", message: "exited with status 3\nno" });
    await assert.rejects(run("int main() { return *(volatile int *)0; }"), { status: "crash", message: /SIGSEGV/ });
    await assert.rejects(run("head -c 9000 /dev/zero", { ...shell, limits: { outputKB: 8 } }), { status: "output" });
  });

  it("has one time limit for all its runs", () => {
    const often = async (program: Program) => {
      for (let i = 0; i < 40; i++) await program.run().catch(() => {});
    };
    const expected = { status: "timeout", message: "ran for more than 0.5 s" };
    return assert.rejects(using("sleep 0.3", often, { ...shell, limits: { seconds: 0.5 } }), expected);
  });

  it("blames no program for a missing compiler or a bad path", async () => {
    const commands = { build: ["no-such-compiler"], run: ["./main"] };
    const missing = using("", (program) => program.run(), { commands });
    await assert.rejects(missing, { name: "Error", message: /needs the program no-such-compiler/ });
    const outside = using("", (program) => program.run({ files: { "../x": "" } }), shell);
    await assert.rejects(outside, /"..\/x" is not a plain relative path/);
    await assert.rejects(
      using("", (program) => program.call("f")),
      /program.call is for TypeScript and Python/,
    );
  });
});
