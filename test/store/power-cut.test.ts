// A power cut keeps what was flushed. So these tests read a process's system calls, and hold that nothing is waiting
// to be flushed when a call returns.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { needs } from "../sandbox/needs.js";
import { scratch } from "../support/scratch.js";
import { programOf } from "../support/tasks.js";

const JOB = `
import * as E from "${new URL("../../dist/index.js", import.meta.url)}";
import fs from "node:fs";
const done = (what) => fs.writeSync(1, "done " + what + "\\n");
const task = E.defineTask({ name: "t", goal: "g", initial: ${JSON.stringify(programOf("x * 1.5"))},
  evaluate: (program) => program.call("f", 2) });
const run = await E.evolve(task, { dir: "runs/a", batch: 20, workers: 1 }); done("evolve");
await run.step(); done("step");
await run.edit(run.candidates()[0].id, (code) => code.replace("1.5", "77")); done("edit");
E.saveTable([{ a: 1 }], "out/table.csv"); done("table");
const reply = { outcome: "complete", message: { role: "assistant", text: "Hello." }, usage: null };
await E.recordModel({ name: "scripted", complete: async () => reply }, "takes.jsonl").complete({ messages: [] }); done("reply");
const memory = await E.openMemory({ path: "memories/memory.db" });
await memory.remember({ text: "Kept." }); done("remember");
await memory.export("out/memory.jsonl"); done("export");
const skills = await E.openSkills("skills");
await skills.add({ name: "same", description: "Same.", code: "export const run = (x) => x;", examples: [{ input: 1, output: 1 }] }); done("add");
process.exit();`;

describe("a power cut", () => {
  needs("strace");

  it("finds all that was acknowledged on the disk, at a few flushes to a generation (scripted model)", () => {
    const [cwd, log] = [realpathSync(scratch()), join(scratch(), "calls")];
    const traced = "trace=write,pwrite64,fsync,fdatasync,/^rename";
    execFileSync("strace", ["-y", "-o", log, "-e", traced, process.execPath, "--input-type=module", "-e", JOB], {
      cwd,
    });
    const [waiting, flushes] = [new Set<string>(), {}];
    let count = 0;
    for (const line of readFileSync(log, "utf8").split("\n")) {
      const [, call, path = ""] = /^(\w+)\(\d+<([^>]*)>/.exec(line) ?? [];
      const step = /"done (\w+)/.exec(line)?.[1];
      if (step) {
        assert.deepEqual([...waiting], [], `after ${step}`);
        [flushes[step], count] = [count, 0];
      } else if (line.startsWith("rename")) {
        const target = [...line.matchAll(/"([^"]*)"/g)].at(-1)![1];
        waiting.add(dirname(target.startsWith("/") ? target : join(cwd, target)));
      } else if (call?.includes("sync")) count += Number(waiting.delete(path));
      else if (path.startsWith(cwd) && !/(-shm|\.holder)$/.test(path)) waiting.add(path);
    }
    assert.equal(Object.values(flushes).filter(Boolean).length, 8);
    assert.ok(flushes["step"] < 10, `${flushes["step"]} flushes`);
  });
});
