// The programs that call a tool's function inside the sandbox. Each reads a request from standard input, and answers
// on descriptor 3, so that whatever the tool prints cannot be taken for its result.

/** Turns standard output into descriptor 3, and sends what is printed to standard error. */
export const ANSWER_ON_3 = ["/bin/sh", "-c", 'exec "$@" 3>&1 1>&2', "tool"];

/** The request is `{ modules, entry, name, args }`, where a module is `{ code, imports }`. */
export const NODE_RUNNER = String.raw`
const fs = require("node:fs");
const { modules, entry, name, args } = JSON.parse(fs.readFileSync(0, "utf8"));
const loaded = new Map();
function load(filename) {
  if (loaded.has(filename)) return loaded.get(filename);
  const { code, imports } = modules[filename];
  const body = require("node:vm").compileFunction(code, ["exports", "require"], { filename });
  loaded.set(filename, {});
  body(loaded.get(filename), (path) => (Object.hasOwn(imports, path) ? load(imports[path]) : require(path)));
  return loaded.get(filename);
}
function plain(_, value) {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error("The result holds " + value + ", which is not JSON.");
  if (value instanceof Map || value instanceof Set) throw new Error("The result holds a Map or Set, which is not JSON.");
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}
(async () => {
  fs.writeFileSync(3, JSON.stringify(await load(entry)[name](...args), plain) ?? "");
  process.exit(0);
})().catch((error) => {
  const frames = String(error?.stack).split("\n").filter((line) => /^\s+at .*scripts\//.test(line));
  fs.writeFileSync(2, [String(error), ...frames].join("\n"));
  process.exit(1);
});`;

/** The request is `{ entry, name, args }`. */
export const PYTHON_RUNNER = String.raw`
import sys
sys.path.pop(0)
import importlib.util, json, os, traceback, types
request = json.load(sys.stdin)
entry = os.path.join(os.environ["SKILL_DIR"], request["entry"])
sys.path.insert(0, os.path.dirname(entry))

def plain(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError("The result holds a %s, which is not JSON." % type(value).__name__)

try:
    spec = importlib.util.spec_from_file_location("tool", entry)
    module = sys.modules["tool"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    result = getattr(module, request["name"])(*request["args"])
    if isinstance(result, types.CoroutineType):
        import asyncio
        result = asyncio.run(result)
    with open(3, "w") as answer:
        answer.write(json.dumps(result, allow_nan=False, default=plain))
except Exception as error:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(sys.path[0])]
    sys.exit("".join(traceback.format_list(frames) + traceback.format_exception_only(type(error), error)))`;

/** Parses the Python files of a tool without running them. The request is `{ files, entry }`. */
export const PYTHON_CHECK = String.raw`
import sys
sys.path.pop(0)
import ast, importlib.util, json
request = json.load(sys.stdin)
own = {part.split(".")[0] for path in request["files"] for part in path.split("/")[1:]}
problems, imports, functions = [], [], []
for path, text in request["files"].items():
    try:
        compile(text, path, "exec")
    except (SyntaxError, ValueError) as error:
        problems.append("%s does not parse: %s" % (path, error))
        continue
    for node in ast.parse(text).body:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and path == request["entry"]:
            functions.append(node.name)
        elif isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imports.append(node.module)
for name in sorted({name.split(".")[0] for name in imports} - own):
    if not importlib.util.find_spec(name):
        problems.append("It imports %s, which this Python does not have." % name)
print(json.dumps({"problems": problems, "functions": functions}))`;
