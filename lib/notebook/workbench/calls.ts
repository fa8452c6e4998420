import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { interruptible } from "../../base/interrupt.js";
import { completeProgram } from "../../evolution/define-task.js";
import { applyChange, familyOf } from "../../evolution/steering/actions.js";
import type { Run } from "../../evolution/run.js";
import { forkBeside } from "./fork.js";
import { banReport, generationReport } from "./reports.js";
import { detailOf, listOf, LISTS, statusOf } from "./state.js";
import { CHARTS, drawChart, drawSheet, SHEETS } from "./views.js";

/** The longest note, in characters. */
const MAX_NOTE = 4000;

const id = z.string().max(200);
const note = z.string().max(MAX_NOTE).optional();
const files = z.record(z.string(), z.string());
const pixels = z.int().min(100).max(4000);

/** A function that checks its input, and whose type tells the page what to send. */
function call<Shape extends z.ZodRawShape, Result>(shape: Shape, act: (input: z.infer<z.ZodObject<Shape>>) => Result) {
  const schema = z.strictObject(shape);
  return (input: z.infer<z.ZodObject<Shape>>): Result => act(parseOptions(schema, input, "The request") as never);
}

/** All that a page can do. Each action is recorded as the same from a cell would be. */
const define = (run: Run, scoring: { stop: AbortController }) => ({
  status: call({}, () => statusOf(run)),
  list: call({ name: z.enum(LISTS) }, ({ name }) => listOf(run, name)),
  candidate: call({ id }, ({ id }) => detailOf(run, id)),
  chart: call({ name: z.enum(CHARTS), width: pixels, height: pixels, id: id.optional() }, ({ name, id, ...size }) =>
    drawChart(run, name, size, id ?? run.best().id),
  ),
  sheet: call({ name: z.enum(SHEETS), id }, ({ name, id }) => drawSheet(run, name, id)),
  questions: call({}, () => run.questions()),
  generation: call({}, () => generationReport(run)),
  family: call({ id }, ({ id }) => familyOf(run.history, id, true).size),

  step: call({}, async () => void (await run.step())),
  start: call({ generation: z.int().min(1).optional() }, (goal) => void run.start(goal.generation ? goal : undefined)),
  pause: call({}, async () => void (await run.pause())),
  try: call({ id, files }, ({ id, files }) => {
    const program = completeProgram(run.task, { ...run.candidate(id).files, ...files }, "The code");
    // The run's own sandbox, so that its budget pays for what the evaluator asks of a model.
    const [{ executor }, stop] = [run.context, scoring.stop.signal];
    return interruptible((signal) => executor.evaluate(run.task, program, "train", AbortSignal.any([signal, stop])));
  }),
  edit: call({ id, files, note }, async ({ id, files, note = null }) => {
    const [parent, { upto }] = [run.candidate(id), run.population().head];
    const edit = { files: applyChange(parent, files, run.task.entry), parent: id, island: parent.island, note };
    const child = await run.contribute({ by: "human", ...edit }, scoring.stop.signal);
    const isNew = run.history.briefs(upto, run.population().head.upto).some(({ id }) => id === child.id);
    return { ...detailOf(run, child.id), isNew };
  }),
  stop: call({}, () => {
    scoring.stop.abort(new Error("Stopped. Nothing was recorded, and your edit is kept."));
    scoring.stop = new AbortController();
  }),
  pin: call({ id, note }, ({ id, note }) => run.pin(id, { note })),
  unpin: call({ id, note }, ({ id, note }) => run.unpin(id, { note })),
  ban: call({ id, note, descendants: z.boolean().optional() }, ({ id, ...options }) =>
    banReport(run, "ban", id, options),
  ),
  unban: call({ id, note, descendants: z.boolean().optional() }, ({ id, ...options }) =>
    banReport(run, "unban", id, options),
  ),
  hint: call({ text: z.string() }, ({ text }) => run.hint(text)),
  unhint: call({ text: z.string() }, ({ text }) => run.unhint(text)),
  answer: call({ id, text: z.string() }, ({ id, text }) => run.answer(id, text)),
  fork: call(
    { name: z.string(), generation: z.int().min(0).optional(), seed: z.int().optional() },
    ({ name, ...options }) => forkBeside(run, name, options),
  ),
});

export type Calls = ReturnType<typeof define>;

export function callsOf(run: Run): Calls {
  return define(run, { stop: new AbortController() });
}
