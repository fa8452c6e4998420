// Samples where a Node.js process spends its time, and reports that on standard error when it exits.
const { writeSync } = require("node:fs");
const { Session } = require("node:inspector");
const { fileURLToPath } = require("node:url");

const root = `${process.cwd()}/`;

function placeOf({ url, lineNumber, functionName }) {
  const path = url.startsWith("file:") ? fileURLToPath(url) : url;
  if (!path.startsWith(root) || path.includes("/node_modules/")) return undefined;
  return `${path.slice(root.length)}:${lineNumber + 1} ${functionName || "(anonymous)"}`;
}

function report({ nodes }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const places = new Map();
  let samples = 0;
  const work = [[nodes[0], []]];
  for (const [{ callFrame, hitCount = 0, children = [] }, above] of work) {
    const place = placeOf(callFrame);
    const stack = place ? [...above.filter((each) => each !== place), place] : above;
    if (place && !places.has(place)) places.set(place, [place, 0, 0]);
    if (stack.length > 0) places.get(stack.at(-1))[1] += hitCount;
    for (const each of stack) places.get(each)[2] += hitCount;
    if (callFrame.functionName !== "(idle)") samples += hitCount;
    for (const id of children) work.push([byId.get(id), stack]);
  }
  writeSync(2, `\nevosage-profile ${JSON.stringify({ samples, places: [...places.values()] })}\n`);
}

const session = new Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.start");
process.on("exit", () => session.post("Profiler.stop", (error, result) => error || report(result.profile)));
