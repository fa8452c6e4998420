import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "../../../lib/memory/memory.js";
import { which } from "../../../lib/sandbox/which.js";
import { setVariables } from "../../support/model-server.js";
import { equip, folder } from "./support.js";
import { skip } from "../../support/skip.js";

/** A word that a fuzzer cannot work out from its hash. */
const WORD = "sesame";
const HASH = [...WORD].reduce((hash, sign) => Math.imul(hash, 31) + sign.charCodeAt(0), 0);

describe("toolkits, with the real programs in the sandbox", function () {
  this.timeout(300_000);
  let kit: ReturnType<typeof equip>;
  beforeEach(() => (kit = equip({ fixtures: true })));
  afterEach(() => kit.end().then(() => kit.toolset.close()));

  const needs = (test, ...programs) =>
    process.env.CI || programs.every((name) => which(name)) || skip(test, `it needs ${programs.join(", ")}`);
  const mend = () =>
    kit.use("replace_in_file", { path: "record.c", old: "length > size - 2", new: "length > size - 2 || length > 8" });

  it("are found by what they are for, and explain their input", async () => {
    assert.match(await kit.use("search_tools", { query: "segmentation faults" }), /^gdb \(toolkit\)/);
    assert.match(await kit.use("search_tools", { query: "buffer overflow" }), /^fuzzing \(toolkit\)/);
    assert.match(await kit.use("read_tool", { name: "pdb" }), /uncaught exception[^]*"script":/);
    await assert.rejects(kit.call("gdb", {}), /either program or sources/);
    const fewer = equip({ toolkits: ["pdb"] });
    assert.match(await fewer.use("search_tools"), /^pdb[^\n]*$/);
    await assert.rejects(fewer.call("gdb", {}), /no skill "gdb"/);
    await fewer.toolset.close();
  });

  for (const [engine, driver] of [
    ["libfuzzer", "target.c"],
    ["afl", "target.c"],
    ["afl", "reader.c"],
  ]) {
    it(`${engine} finds the overflow through ${driver}, and none once it is mended`, async function () {
      needs(this, "clang", ...(engine === "afl" ? ["afl-fuzz"] : []));
      writeFileSync(join(kit.workspace, "valid"), "R\x03abc, and then some more bytes");
      const job = { engine, sources: ["record.c", driver], corpus: engine === "afl" ? ["valid"] : [], seconds: 200 };
      const report = await kit.call("fuzzing", job);
      assert.match(report, /stack-buffer-overflow[^]*in parse_record record\.c:17/);
      const crash = readFileSync(join(kit.workspace, /saved as (\S+):/.exec(report)![1]));
      assert.ok(crash[0] === 82 && crash[1] > 8 && crash.length >= crash[1] + 2, crash.toString("hex"));
      await mend();
      assert.match(
        await kit.call("fuzzing", { ...job, runs: driver === "reader.c" ? 200 : 20_000 }),
        /^No crash was found\. \S/,
      );
    });
  }

  it("AFL++ reports a starting input that crashes already", async function () {
    needs(this, "clang", "afl-fuzz");
    writeFileSync(join(kit.workspace, "long"), "R\x0b0123456789a");
    const report = await kit.call("fuzzing", { engine: "afl", sources: ["record.c", "target.c"], corpus: ["long"] });
    assert.match(report, /^It fails on 13 bytes[^]*stack-buffer-overflow/);
  });

  it("llvm-cov shows the branch that cannot be taken, and the graph keeps the last measurement", async function () {
    needs(this, "clang", "llvm-cov");
    const memory = await openMemory({ path: ":memory:" });
    const job = { sources: ["price.c"], runs: ["1", "50", "500"].map((count) => ({ args: [count] })) };
    const report = await kit.call("coverage", job, { memory });
    assert.deepEqual(report.match(/never ran.*/g), ["never ran, line 7: if (count >= 100) return 20;"]);
    assert.match(report, /refund \(price\.c:11\): never called/);
    const stored = async () =>
      (await memory.search("discount coverage")).filter(({ text }) => text.includes("discount"));
    const [{ relation, data }] = (await stored()) as any;
    assert.deepEqual(
      [relation.from.name, relation.type, relation.to.name],
      ["price.c", "contains", "price.c:discount"],
    );
    assert.deepEqual([data.calls, data.missed], [3, [7]]);
    await kit.use("replace_in_file", { path: "price.c", old: "count >= 10)", new: "count >= 10 && count < 100)" });
    assert.doesNotMatch(await kit.call("coverage", job, { memory }), /never ran/);
    assert.deepEqual(
      (await stored()).map(({ data }: any) => data.missed),
      [[]],
    );
    await assert.rejects(
      kit.call("coverage", { sources: ["list.c"], runs: [{ stdin: "1" }] }),
      /SIGSEGV, so it is not counted/,
    );
    await memory.close();
  });

  it("llvm-cov adds up a template's instances, and counts an input that ends with an error status", async function () {
    needs(this, "clang", "llvm-cov");
    const text =
      "template <class T> T most(T a, T b) {\n  if (a > b) return a;\n  return b;\n}\nint main() { return -int(most(1, 0) * most(0.5, 1.0)); }\n";
    writeFileSync(join(kit.workspace, "t.cc"), text);
    const report = await kit.call("coverage", { sources: ["t.cc"], corpus: ["t.cc"] });
    assert.match(report, /^1 of the corpus's 1 inputs.*\n(\d+) of \1 regions ran/);
  });

  it("GDB stops at the null pointer, and at a breakpoint", async function () {
    needs(this, "clang", "gdb");
    assert.match(
      await kit.call("gdb", { sources: ["list.c"], stdin: "1" }),
      /SIGSEGV[^]*nth \(node=0x0, n=1\) at list\.c:11/,
    );
    const commands = ["break nth", "run", "print node->next->value"];
    assert.match(
      await kit.call("gdb", { sources: ["list.c"], stdin: "0", commands }),
      /\(gdb\) print node->next->value\n\$1 = 20/,
    );
    writeFileSync(join(kit.workspace, "bad.c"), "int main(void) { return x; }");
    await assert.rejects(
      kit.call("gdb", { sources: ["bad.c"] }),
      /bad\.c:1:\d+: error: use of undeclared identifier 'x'/,
    );
    await assert.rejects(kit.call("gdb", { sources: ["../list.c"] }), /outside the workspace/);
  });

  it("GDB keeps its session, also when a program has to be interrupted, until the task ends", async function () {
    needs(this, "clang", "gdb");
    writeFileSync(join(kit.workspace, "spin.c"), "int main(void) {\n  volatile int n = 41;\n  for (;;) {}\n}\n");
    assert.match(await kit.call("gdb", { sources: ["spin.c"], commands: ["break 3", "run"] }), /Breakpoint 1, main/);
    assert.match(
      await kit.call("gdb", { commands: ["delete", "continue"], seconds: 0.3 }),
      /SIGINT[^]*was interrupted/,
    );
    assert.equal(await kit.call("gdb", { commands: ["print n + 1"] }), "(gdb) print n + 1\n$1 = 42");
    await assert.rejects(kit.call("gdb", { commands: ["print n"] }, { agentId: "other" }), /to start a session/);
    await kit.end();
    await assert.rejects(kit.call("gdb", { commands: ["print n"] }), /to start a session/);
  });

  it("PDB keeps its session", async () => {
    await kit.call("pdb", { script: "median.py", stdin: "4 2", commands: ["continue"] });
    assert.equal(await kit.call("pdb", { commands: ["p ordered"] }), "(Pdb) p ordered\n[2, 4]");
  });

  it("go from a CMake build to a crash, its stack, and the coverage of the kept corpus", async function () {
    needs(this, "clang", "cmake", "gdb", "llvm-cov");
    const cmake = "cmake_minimum_required(VERSION 3.10)\nproject(r C)\nadd_library(record SHARED record.c)\n";
    writeFileSync(join(kit.workspace, "CMakeLists.txt"), cmake);
    const target = { build: "cmake -B build && cmake --build build", sources: ["target.c"] };
    const report = await kit.call("fuzzing", { ...target, seconds: 200 });
    assert.match(report, /stack-buffer-overflow[^]*in parse_record record\.c:17/);
    const stack = await kit.call("gdb", JSON.parse(/call gdb with (.*)/.exec(report)![1]));
    assert.match(stack, /SIGABRT[^]*in parse_record \(.*\) at record\.c:17/);
    assert.match(await kit.call("coverage", target), /^[1-9]\d* of the corpus's[^]*regions ran, in 3 functions/);
    assert.ok(!existsSync(join(kit.workspace, "build")));
  });

  it("instrument a Makefile that names its own compiler, though it has been built, and take a built fuzzer", async function () {
    needs(this, "clang", "make", "afl-fuzz", "gdb");
    const makefile =
      "CC = gcc\nCFLAGS = -O2\nreader: reader.o librecord.a\nlibrecord.a: record.c\n\t$(CC) -c $<; ar rc $@ record.o\n";
    writeFileSync(join(kit.workspace, "Makefile"), makefile);
    writeFileSync(join(kit.workspace, "long"), "R\x0b0123456789a");
    await kit.use("shell", { command: "make" });
    const report = await kit.call("fuzzing", { engine: "afl", build: "make", program: "reader", corpus: ["long"] });
    assert.match(await kit.call("gdb", JSON.parse(/call gdb with (.*)/.exec(report)![1])), /at record\.c:17/);
    await assert.rejects(kit.call("gdb", { build: "make", program: "writer" }), /no executable writer after the build/);

    const guarded = `#include <string.h>\nint LLVMFuzzerTestOneInput(const char *d, size_t n) {\n  unsigned h = 0;\n  for (size_t i = 0; i < n; i++) h = h * 31 + d[i];\n  return *(int *)(h * 2654435761u == ${Math.imul(HASH, 2654435761) >>> 0}u ? 0 : &(int){ 0 });\n}\n`;
    writeFileSync(join(kit.workspace, "guarded.c"), guarded);
    writeFileSync(join(kit.workspace, "words"), `"${WORD}"\n`);
    await kit.use("shell", { command: "clang -g -fsanitize=fuzzer guarded.c -o built" });
    const job = { program: "built", runs: 20_000 };
    assert.match(await kit.call("fuzzing", job), /^No crash was found[^]*kept corpus has \d+ inputs/);
    assert.match(await kit.call("fuzzing", { ...job, dictionary: "words" }), new RegExp(`^It fails on .*${WORD}`));
  });

  it("PDB shows the index that is out of range, and steps", async () => {
    const report = await kit.call("pdb", { script: "median.py", stdin: "4 2" });
    assert.match(report, /IndexError[^]*median\.py\(9\)median\(\)[^]*'middle': 1, 'ordered': \[2, 4\]/);
    const commands = ["break median", "continue", "next", "p ordered", "continue"];
    assert.match(
      await kit.call("pdb", { script: "median.py", stdin: "3 1 2", commands }),
      /p ordered\n\[1, 2, 3\]\n.*continue\n2\n\[The session has ended/,
    );
  });

  describe("static analysis", () => {
    const ask = (query, name, more = {}) => kit.call("static-analysis", { query, name, ...more });
    // In each, `total` passes the arguments of `clamp` the wrong way round. Comments and strings are not calls.
    const planted = {
      "a.c": `int clamp(int x, int top);\nstatic int *unused(void) { return 0; } // clamp(1, 2)\nint clamp(int x, int top) {\n  return x > top ? top : x;\n}\nint total(struct s *p) { puts("clamp(0)"); return p->add(clamp(100, p->sum)); }\nint main() { total(0); }\n`,
      "a.py": `# clamp(1, 2)\nclass Cart:\n  @staticmethod\n  def clamp(x, top):\n    return min(x, top)\n  def total(self): puts("clamp(0)"); return self.add(Cart.clamp(100, self.sum))\ndef main(): Cart().total()\n`,
      "a.ts": `// clamp(1, 2)\ninterface T { clamp(x: number): void }\nexport const clamp = (x: number, top: number) =>\n  Math.min(x, top);\nclass Cart {\n  total() { puts("clamp(0)"); return [1].map(() => this.add?.(clamp(100, this.sum))); }\n}\nfunction main() { new Cart().total(); }\n`,
    };
    const defined = { "a.c": "3-5", "a.py": "4-5", "a.ts": "3-4" };

    for (const [path, text] of Object.entries(planted)) {
      it(`finds the wrong call in ${path}, however it was saved`, async () => {
        for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
          writeFileSync(join(kit.workspace, path), saved);
          assert.match(
            await ask("callers", "clamp", { path }),
            new RegExp(`^${path}:6: total -> clamp: .*clamp\\(100, .*$`),
          );
          assert.match(
            await ask("definitions", "clamp", { path }),
            new RegExp(`^${path}:${defined[path]}: clamp\n\\d\t.*clamp`),
          );
          const callees = (await ask("callees", "total", { path })).match(/(?<=total -> )\w+/g)!;
          assert.deepEqual(callees.filter((name) => name !== "map").sort(), ["add", "clamp", "puts"]);
          assert.deepEqual((await ask("path", "clamp", { path })).match(/\w+ -> \w+/g), [
            "main -> total",
            "total -> clamp",
          ]);
        }
      });
    }

    it("follows calls across files, and names a file that does not parse", async () => {
      assert.match(
        await ask("path", "memcpy"),
        /^reader\.c:8: main -> parse_record.*\nrecord\.c:17: parse_record -> memcpy.*$/,
      );
      writeFileSync(join(kit.workspace, "broken.ts"), "function (");
      assert.match(await ask("callers", "nothing"), /^Nothing was found[^]*did not parse.*broken\.ts/);
    });

    it("keeps the names of functions behind export macros", async () => {
      const text = `API(char *) one(void) { return 0; }\nAPI(int)\ntwo(int x) { return one(); }\nZEXTERN int ZEXPORT three(void) {\n  return two(MAX(1, 2));\n}\nstatic void * CDECL four(size_t n) { three(); }\nPyAPI_FUNC(int) five(void) {\n  FOR_EACH(x)\n    four(1);\n}\nnamespace n {\n  API(int) six(void) { return 6; }\n}\n`;
      writeFileSync(join(kit.workspace, "m.c"), text);
      const path = "m.c";
      assert.equal(
        await ask("definitions", undefined, { path }),
        "m.c:1-1: one\nm.c:2-3: two\nm.c:4-6: three\nm.c:7-7: four\nm.c:8-11: five\nm.c:13-13: six",
      );
      assert.deepEqual((await ask("path", "one", { path, from: "four" })).match(/(?<=-> )\w+/g), [
        "three",
        "two",
        "one",
      ]);
    });

    it("follows data with Joern, and leaves out a call that it does not reach", async function () {
      needs(this, "java", "mvn");
      const joern = execFileSync(process.execPath, ["scripts/joern.js"], { encoding: "utf8" }).trim();
      const restore = setVariables({ PATH: `${joern}:${process.env.PATH}` });
      const text = `void sink(int size) {}\nvoid pass(int n) {\n  int twice = 2 * n;\n  sink(7);\n  sink(twice);\n}\nvoid entry(int given) { pass(given); }\n`;
      writeFileSync(join(kit.workspace, "f.c"), text);
      try {
        const flow = await ask("flow", "sink", { path: "f.c", from: "entry" });
        assert.deepEqual(flow.match(/(?<=^f\.c:)\d+/gm), ["7", "2", "3", "5", "1"]);
      } finally {
        restore();
      }
    });
  });

  it("say how to install a program that is missing", async () => {
    const restore = setVariables({ PATH: folder() });
    try {
      const sources = ["record.c", "target.c"];
      await assert.rejects(kit.call("gdb", { sources }), /gdb is not installed.*apt install gdb/);
      await assert.rejects(kit.call("fuzzing", { sources }), /apt install clang/);
      await assert.rejects(kit.call("fuzzing", { sources, engine: "afl" }), /apt install afl\+\+/);
      await assert.rejects(kit.call("coverage", { sources }), /apt install llvm/);
      await assert.rejects(kit.call("static-analysis", { query: "flow", name: "nth" }), /npm run joern/);
    } finally {
      restore();
    }
  });
});
