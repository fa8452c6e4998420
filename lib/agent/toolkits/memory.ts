import { z } from "zod";
import type { Memory } from "../../memory/memory.js";
import type { Model } from "../../models/model.js";
import type { AgentDefinition } from "../history/events.js";
import { clip } from "../../base/text.js";
import { defineTool, type Tool, type ToolContext } from "../tools/tool.js";

const READING = ["search_memory", "validate_memory"];

/** OpenSage's memory agent, which here may also write. It has no tool for files or commands. */
export const MEMORY_AGENT: AgentDefinition = {
  name: "memory",
  description: "Searches and tends the memory. Ask it what is known, or tell it what to keep.",
  instruction:
    "You look after the memory that agents share. Asked what is known, search facts and past events in several " +
    "wordings, and answer with sources and dates, or say that nothing is known. Asked to keep something, search " +
    "first, then store short facts that stand on their own, superseding what they correct.",
  tools: [...READING, "search_events", "update_memory", "compress_memory"],
  network: false,
  mounts: [],
};

export function memoryTools(memory: Memory): Tool[] {
  const operations = memory.operations().map(({ name, description, schema, run }) =>
    defineTool({
      ...{ name, description, repeatable: READING.includes(name), writes: !READING.includes(name) },
      // An operation checks its own input.
      parameters: z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Record<string, unknown>,
      run: (input, context) =>
        // An agent words its own facts, so no model is paid to extract them again.
        run(input, { model: name === "update_memory" ? null : modelOf(context), signal: context.signal }),
    }),
  );
  const events = defineTool({
    name: "search_events",
    description: "Finds what agents said and what tools returned, in this task and in earlier ones, best first.",
    parameters: z.object({ query: z.string().min(1) }),
    repeatable: true,
    async run({ query }) {
      const hits = await memory.traces.search(query);
      return hits.map(({ id, run, kind, at, text }) => ({ id, run, kind, at, text: clip(text, 600) }));
    },
  });
  return [...operations, events];
}

/** The caller's model. `ask` records and pays for its calls. */
function modelOf(context: ToolContext): Model {
  return {
    name: `the model of ${context.agentId}`,
    unmetered: true,
    async complete({ system, messages }) {
      const text = await context.ask(messages.map(({ text }) => text).join("\n\n"), { system });
      return { outcome: "complete", message: { role: "assistant", text }, usage: null };
    },
  };
}
