// Runs to replay, and the means to tamper with them.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../../lib/store/database.js";
import { adding, numberFrom, scripted } from "./scripted.js";
import { curveTask, fitAt, newDir, programOf, start } from "./tasks.js";

export const sharedTask = (overrides = {}) =>
  curveTask({
    heldOut: fitAt([4, 5]),
    finalTest: fitAt([6]),
    baselines: { square: programOf("x * x") },
    ...overrides,
  });

/** Edits, rewrites and replies that cannot be used. */
function reply(text: string) {
  const draw = numberFrom(text);
  if (draw < 0.2) return "I have no idea.";
  return draw < 0.6
    ? adding(draw.toFixed(4))
    : `Try this.\n\`\`\`ts\n${programOf(`x * ${(3 * draw).toFixed(4)}`)}\`\`\``;
}

/** A closed run with a scripted model's replies, the mutator's changes, and every action of a person. */
export async function steeredRun(task = sharedTask()) {
  const model = scripted(reply, { price: { input: 1000, output: 1000 } });
  const run = await start(task, { ensemble: [{ model, weight: 3 }, { model: "mutator" }] });
  await run.until({ generation: 2 });
  const first = run.candidates()[0];
  const edit = await run.edit(first.id, programOf("x * x + 3"), { note: "a square" });
  const banned = await run.inject(programOf("x * x + Math.PI"), { note: "the answer" });
  await run.ban(banned.id, { note: "too easy" });
  await run.pin(edit.id, { note: "keep this" });
  await run.hint("Mind the constant.");
  await run.until({ generation: 4 });
  await run.finalTest(edit.id, { note: "a peek" });
  const facts = { dir: run.dir, model, edit, best: run.best(), candidates: run.candidates() };
  await run.close();
  return facts;
}

/** A copy of a run's folder, changed by SQL. */
export function forged(dir: string, sql = "", target = newDir()) {
  cpSync(dir, target, { recursive: true });
  if (!sql) return target;
  const database = connect(join(target, "history.db"));
  for (const name of database.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").pluck().all()) {
    database.exec(`DROP TRIGGER ${name}`);
  }
  database.exec(sql);
  database.close();
  return target;
}

export const hashOf = (id: string) => `(SELECT hash FROM candidates WHERE id = '${id}')`;
