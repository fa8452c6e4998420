// Writes facts and events until it has written `count`, and prints the ids of each pair once both are acknowledged.
import { writeSync } from "node:fs";
import { openMemory } from "../../dist/memory/memory.js";

const [options, name, count] = process.argv.slice(2);
await new Promise((resolve) => process.once("message", resolve).send("loaded"));
const memory = await openMemory(JSON.parse(options));
const run = await memory.traces.start({ name: "shared", id: "shared" });
for (let i = 0; i < Number(count); i++) {
  const fact = await memory.remember({ text: `${name} wrote ${i}`, about: [{ type: "step", name: `step ${i}` }] });
  const event = await memory.traces.append(run.id, { kind: name, text: String(i) });
  writeSync(1, `${fact} ${event.id}\n`);
}
await memory.close();
process.disconnect();
