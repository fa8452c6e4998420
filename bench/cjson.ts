// The toolkits on a real project: from cJSON's CMake build to the overflow that its commit 3ef4e4e mends, with the stack
// and the caller. A script stands in for the model, so this shows what the tools can do, and not what a model would.
//   npm run bench -- cjson <a clone of DaveGamble/cJSON>
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { temporaryFolder } from "../lib/base/temporary.js";
import { createAgent, type Model, type ModelReply } from "../lib/index.js";

const [clone] = process.argv.slice(2);
if (!clone) throw new Error("Give the path of a clone of cJSON.");
const workspace = temporaryFolder("cjson");
execFileSync("git", ["clone", "-q", clone, workspace]);
execFileSync("git", ["checkout", "-q", "3ef4e4e~2"], { cwd: workspace });
const joern = execFileSync(process.execPath, ["scripts/joern.js"], { encoding: "utf8" }).trim();
process.env.PATH = `${joern}:${process.env.PATH}`;

const TARGET = `#include "cJSON.h"
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  cJSON_Delete(cJSON_ParseWithLength((const char *)data, size));
  return 0;
}
`;
const target = { build: "cmake -B build -DENABLE_CJSON_TEST=Off && cmake --build build", sources: ["target.c"] };

type Call = readonly [tool: string, input: object];
const toolkit = (name: string, input: object): Call => ["call_tool", { name, input }];

function* investigation(): Generator<Call, void, string> {
  yield ["write_file", { path: "target.c", text: TARGET }];
  const crash = yield toolkit("fuzzing", { ...target, dictionary: "fuzzing/json.dict", seconds: 120 });
  assert.match(crash, /heap-buffer-overflow[^]*in parse_string cJSON\.c:\d+/);
  const stack = yield toolkit("gdb", {
    ...JSON.parse(/call gdb with (.*)/.exec(crash)![1]),
    commands: ["run", "backtrace 20"],
  });
  assert.match(stack, /in parse_string \(.*\) at cJSON\.c:\d+\n#\d+ .* in parse_object /);
  const state = yield toolkit("gdb", {
    commands: ["frame function parse_string", "print input_buffer->offset - input_buffer->length"],
  });
  assert.match(state, /\$1 = 0$/);
  const path = "cJSON.c";
  assert.match(
    yield toolkit("static-analysis", { query: "callers", name: "parse_string", path }),
    /parse_object -> parse_string/,
  );
  const chain = yield toolkit("static-analysis", {
    query: "path",
    from: "cJSON_ParseWithLength",
    name: "parse_object",
    path,
  });
  assert.match(chain, /^cJSON\.c:\d+: cJSON_ParseWithLength -> cJSON_ParseWithLengthOpts/);
  const flow = { query: "flow", from: "cJSON_ParseWithLength", name: "parse_string", argument: 2, path };
  assert.match(yield toolkit("static-analysis", flow), /cJSON\.c:\d+: parse_string: static cJSON_bool parse_string/);
  assert.match(
    yield toolkit("coverage", target),
    /of the corpus's \d+ inputs[^]*parse_\w+ \(cJSON\.c:\d+\): \d+ of \d+ regions ran/,
  );
  assert.doesNotMatch(yield toolkit("static-analysis", { query: "definitions", path }), /CJSON_/);
}

const steps = investigation();
const model: Model = {
  name: "script",
  price: { input: 0, output: 0 },
  async complete({ messages }): Promise<ModelReply> {
    const result = messages.at(-1)!.text;
    console.log(`${result.slice(0, 2500)}\n`);
    const { value } = steps.next(result);
    if (!value) return { outcome: "complete", usage: null, message: { role: "assistant", text: "Found." } };
    console.log(`>>> ${JSON.stringify(value)}`);
    const toolCalls = [{ id: `call-${messages.length}`, name: value[0], input: value[1] }];
    return { outcome: "tool-calls", usage: null, message: { role: "assistant", text: "", toolCalls } };
  },
};
const agent = await createAgent({ model, workspace, dir: temporaryFolder("agent"), maxResult: 30_000 });
try {
  assert.equal((await agent.run("Find the crash.")).text, "Found.");
} finally {
  await agent.close();
}
